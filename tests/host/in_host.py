"""Loads the pack into ComfyUI's own modules, with no server listening. Run it in a process of its own.

As a script it prints, as JSON, the time that loading took, the modules it imported and the nodes it registered.
"""

import asyncio
import importlib
import json
import sys
import tempfile
import time

from server import ROOT, host_dir


def load_pack():
    """The seconds that loading took, the top-level modules that it imported, and the pack's node classes."""
    del sys.modules["server"]  # the host has a module of this name
    sys.path.insert(0, str(host_dir()))
    from comfy.cli_args import args

    args.cpu = True
    importlib.import_module("utils.install_util")  # before comfy/utils.py can shadow that package

    with tempfile.TemporaryDirectory() as base:
        args.base_directory = base
        import server

        import nodes

        loop = asyncio.new_event_loop()
        server.PromptServer(loop)
        loop.run_until_complete(nodes.load_custom_node(str(host_dir() / "comfy_extras/nodes_primitive.py")))
        before, start = set(sys.modules), time.perf_counter()
        if not loop.run_until_complete(nodes.load_custom_node(str(ROOT))):
            raise RuntimeError("The pack did not load.")
        seconds = time.perf_counter() - start
    imported = sorted({name.partition(".")[0] for name in set(sys.modules) - before})
    return seconds, imported, {name: node for name, node in nodes.NODE_CLASS_MAPPINGS.items() if "EPIG_" in name}


if __name__ == "__main__":
    seconds, imported, classes = load_pack()
    try:
        classes["EPIG_PromptDecomposer"].execute(prompt="a cat")
        error = None
    except ValueError as raised:
        error = str(raised)
    print(json.dumps({"seconds": seconds, "imported": imported, "nodes": list(classes), "error": error}))
