"""The ComfyUI adapters. Nothing outside this folder imports the host."""

from comfy_api.latest import ComfyExtension

from . import batch, files, prompt, routes, scoring


class Extension(ComfyExtension):
    async def on_load(self) -> None:
        files.register()
        routes.register()
        batch.register()

    async def get_node_list(self) -> list[type]:
        return [*prompt.NODES, *scoring.NODES, *batch.NODES]
