"""The `epig` entry in a PNG's text, by which a picture names its own final prompt."""

from collections.abc import Sequence
from typing import Any

KEY = "epig"
SAVER_KEY = "epig_node"  # a second entry: the id of the node that saved it, by which the page finds the prompt's card
FORMAT = 2  # always has png_entry's keys. In format 1, only a run's pictures had `seed`.


def png_entry(enriched: str | None, seed: int | None = None) -> dict[str, Any]:
    """None stands for what the writer does not know."""
    return {"format": FORMAT, "enriched": enriched, "seed": seed}


def sheet_entry(prompts: Sequence[str]) -> dict[str, Any]:
    """A sheet has no one prompt, so it lists its cells' under `prompts`, in reading order."""
    return png_entry(None) | {"prompts": list(prompts)}
