"""The node that lays images out as one labelled sheet."""

import math
from typing import Any

from comfy_api.latest import io

from ...errors import EpigError
from .lists import paired
from .managed import Progress


class LabelledGrid(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_LabelledGrid",
            display_name="Labelled Grid (EPIG)",
            category="EPIG",
            description="Lays a list or batch of images out as one contact sheet, each above its label.",
            search_aliases=["emotion", "mood", "contact sheet", "xy plot", "caption", "compare"],
            is_input_list=True,
            inputs=[
                io.Image.Input(
                    "images", tooltip="A batch, with a cell for each image; or a list, with one for each batch."
                ),
                io.Int.Input("columns", default=0, min=0, max=256, tooltip="Cells in a row. 0 makes a square."),
                io.Int.Input(
                    "cell_size", default=256, min=32, max=2048, step=8, tooltip="Each image's longer side, in pixels."
                ),
                io.String.Input(
                    "labels",
                    optional=True,
                    force_input=True,
                    tooltip="A list with a label for each batch or each image, or one text with a line for each.",
                ),
            ],
            outputs=[io.Image.Output("grid", tooltip="The sheet. Save Image with Prompt stores each cell's prompt.")],
        )

    @classmethod
    def execute(
        cls, images: list[Any], columns: list[int], cell_size: list[int], labels: list[str] | None = None
    ) -> io.NodeOutput:
        from ...core.scoring.images import as_batch, pictures
        from ...core.scoring.sheet import contact_sheet

        sizes = [len(batch) for batch in images]
        captions = _captions(labels or [""], sizes)
        # In a list, a batch is one cell, so that an N×N sweep keeps its shape. Odd batches without a label each flow.
        are_cells = len(sizes) > 1 and (len(set(sizes)) == 1 or len(labels or ()) == len(sizes))
        cells = sizes if are_cells else [1] * sum(sizes)
        across = columns[0] or math.ceil(math.sqrt(len(cells)))
        frames = Progress(sum(sizes)).over(pictures(images))
        return io.NodeOutput(as_batch(contact_sheet(frames, captions, across, cell_size[0], cells)))


def _captions(labels: list[str], sizes: list[int]) -> list[str]:
    """A label for every image, from one for each image, for each batch, or for all."""
    if len(labels) == 1 and len(lines := labels[0].strip().splitlines()) > 1 and sum(sizes) > 1:
        labels = lines
    if len(labels) == sum(sizes):
        return labels
    if len(labels) not in (1, len(sizes)):
        raise EpigError(
            f"There are {len(labels)} labels for {sum(sizes)} images in {len(sizes)} batches. "
            "Give one label for each image, or one for each batch."
        )
    return [label for size, label in paired(images=sizes, labels=labels) for _ in range(size)]
