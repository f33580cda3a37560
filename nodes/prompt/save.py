"""Saving images together with the prompt that made them."""

from types import SimpleNamespace
from typing import Any

from comfy_api.latest import io, ui

from ...core.png_entry import KEY, SAVER_KEY, png_entry
from .inputs import ALIASES


class SaveImage(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_SaveImage",
            display_name="Save Image with Prompt (EPIG)",
            category="EPIG",
            description="Saves images as Save Image does, and also stores the final prompt in each PNG.",
            search_aliases=[*ALIASES, "save", "metadata"],
            is_output_node=True,
            hidden=[io.Hidden.unique_id],
            inputs=[
                io.Image.Input("images", tooltip="The images to save."),
                io.String.Input("enriched", force_input=True, tooltip="The final prompt that made them."),
                io.String.Input(
                    "filename_prefix",
                    default="EPIG",
                    tooltip="The start of each file's name. It may hold folders, %date:yyyy-MM-dd% or %KSampler.seed%.",
                ),
            ],
        )

    @classmethod
    def execute(cls, images: Any, enriched: str, filename_prefix: str) -> io.NodeOutput:
        # The graph in a PNG holds only the typed prompt. The host's helper also writes each extra entry, as JSON.
        extra = {**(cls.hidden.extra_pnginfo or {}), KEY: png_entry(enriched), SAVER_KEY: cls.hidden.unique_id}
        metadata = SimpleNamespace(hidden=SimpleNamespace(prompt=cls.hidden.prompt, extra_pnginfo=extra))
        return io.NodeOutput(ui=ui.ImageSaveHelper.get_save_images_ui(images, filename_prefix, metadata))
