"""Saving images together with the prompt that made them."""

from types import SimpleNamespace
from typing import Any

from comfy_api.latest import io, ui

from ...core.png_entry import KEY, SAVER_KEY, png_entry, sheet_entry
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
            is_input_list=True,
            hidden=[io.Hidden.unique_id],
            inputs=[
                io.Image.Input("images", tooltip="The images to save."),
                io.String.Input(
                    "enriched", force_input=True, tooltip="The final prompt that made them; for a sheet, every cell's."
                ),
                io.String.Input(
                    "filename_prefix",
                    default="EPIG",
                    tooltip="The start of each file's name. It may hold folders, %date:yyyy-MM-dd% or %KSampler.seed%.",
                ),
            ],
        )

    @classmethod
    def execute(cls, images: list[Any], enriched: list[str], filename_prefix: list[str]) -> io.NodeOutput:
        batches = _with_entries(images, enriched)
        saved = []
        for number in range(max(len(batches), len(filename_prefix))):
            # As on any node, the shorter list repeats its last item.
            batch, entry = batches[min(number, len(batches) - 1)]
            prefix = filename_prefix[min(number, len(filename_prefix) - 1)]
            # The graph in a PNG holds only the typed prompt. The host's helper also writes each extra entry, as JSON.
            extra = {**(cls.hidden.extra_pnginfo or {}), KEY: entry, SAVER_KEY: cls.hidden.unique_id}
            metadata = SimpleNamespace(hidden=SimpleNamespace(prompt=cls.hidden.prompt, extra_pnginfo=extra))
            saved += ui.ImageSaveHelper.save_images(batch, prefix, io.FolderType.output, metadata)
        return io.NodeOutput(ui=ui.SavedImages(saved))


def _with_entries(batches: list[Any], prompts: list[str]) -> list[tuple[Any, dict[str, Any]]]:
    """Each batch with what its PNGs say. Prompts that cannot be paired with pictures are all kept in each."""
    if len(prompts) == 1:
        return [(batch, png_entry(prompts[0])) for batch in batches]
    for parts in (batches, [image[None] for batch in batches for image in batch]):
        if len(parts) == len(prompts):
            return [(part, png_entry(prompt)) for part, prompt in zip(parts, prompts, strict=True)]
    return [(batch, sheet_entry(prompts)) for batch in batches]
