"""Runs a plan's graph inside the node that asks for it.

Node expansion would leave every latent and image in the host's cache until the prompt ends: 3 MB an image
at 512 px. Calling the same nodes directly holds one image at a time.
"""

import io
import json
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import comfy.model_management
import comfy.utils
from comfy.cli_args import args
from comfy_execution.utils import CurrentNodeContext
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from server import PromptServer

import nodes as host_nodes

from ...core.comfy.graph import Graph, Workflow, ancestry, is_link
from ...core.runs.pictures import picture
from ...core.runs.plan import Job
from ...core.runs.store import Picture, Store


def render_pending(workflow: Workflow, loaded: Mapping[tuple[Any, ...], Any], store: Store, node_id: str) -> None:
    """Render what the folder lacks. `loaded` holds the loader's outputs, by link."""
    server = PromptServer.instance
    pending, total = store.pending(), len(store.plan.jobs)
    bar = comfy.utils.ProgressBar(total, node_id=node_id)
    runner = _Runner(loaded)
    started = time.monotonic()
    for made, job in enumerate(pending):
        done = total - len(pending) + made
        bar.update_absolute(done)
        text = f"Image {done + 1} of {total}"
        if made:
            left = (time.monotonic() - started) / made * (total - done)
            text += f", about {timedelta(seconds=round(left))} left"
        server.send_progress_text(text, node_id)
        # Under another id, the sampler's steps do not overwrite the bar of the whole run.
        with CurrentNodeContext(server.last_prompt_id, f"{node_id}.image"):
            store.save(job, [_render(runner, workflow, job)])
    bar.update_absolute(total)
    server.send_progress_text(f"All {total} images are saved", node_id)


def _render(runner: "_Runner", workflow: Workflow, job: Job) -> Picture:
    graph = workflow.fill(job.values)
    [(preview, scorer)] = workflow.outputs
    assert scorer is not None
    [pixels] = runner.value(graph, graph[preview]["inputs"]["images"])
    [score] = runner.result(graph, scorer).ui["scores"]
    image = Image.fromarray((255.0 * pixels.cpu().numpy()).clip(0, 255).astype("uint8"))
    metadata, file = PngInfo(), io.BytesIO()
    if not args.disable_metadata:
        metadata.add_text("prompt", json.dumps(graph))
    image.save(file, "PNG", pnginfo=metadata, compress_level=4)
    return picture(file.getvalue(), ".png", job, score)


class _Runner:
    """Calls a graph's nodes. Each keeps its last result, so seeds of one prompt share its encoding."""

    def __init__(self, loaded: Mapping[tuple[Any, ...], Any]) -> None:
        self._loaded = loaded
        self._last: dict[str, tuple[list[Any], Any]] = {}

    def value(self, graph: Graph, given: Any) -> Any:
        if not is_link(given):
            return given
        if tuple(given) in self._loaded:
            return self._loaded[tuple(given)]
        return self.result(graph, given[0])[given[1]]

    def result(self, graph: Graph, node_id: str) -> Any:
        signature = [graph[id_] for id_ in ancestry(graph.__getitem__, [node_id])]
        if node_id not in self._last or self._last[node_id][0] != signature:
            inputs = {name: self.value(graph, given) for name, given in graph[node_id]["inputs"].items()}
            comfy.model_management.throw_exception_if_processing_interrupted()
            node = host_nodes.NODE_CLASS_MAPPINGS[graph[node_id]["class_type"]]
            if getattr(node, "INPUT_IS_LIST", False):
                inputs = {name: [value] for name, value in inputs.items()}
            self._last[node_id] = signature, getattr(node(), node.FUNCTION)(**inputs)
        return self._last[node_id][1]
