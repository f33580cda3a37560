"""Figure 3: a prompt's pictures at one seed, with methods across and emotions down."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ...pages.page import thumbnail
from .frame import by_method
from .paper import PUBLISHED

# The page carries its pictures, so these bound its size.
MAX_PROMPTS = 10
MAX_EMOTIONS = 8
_LEAD_SIZE, _OTHER_SIZE = 320, 160


@dataclass(frozen=True)
class Tile:
    row: dict[str, Any]
    jpeg: bytes | None


@dataclass(frozen=True)
class Grid:
    prompt: str
    seed: int
    methods: list[str]
    tiles: dict[str, dict[str, Tile]]  # by emotion, then method


def grids(folder: Path, frame: pd.DataFrame) -> list[Grid]:
    """A grid for each prompt, led by the fullest one that is most like the paper's."""
    shown = frame[frame["emotion"].isin(frame["emotion"].unique()[:MAX_EMOTIONS])]
    methods = list(by_method(frame))
    found: list[Grid] = []
    for prompt, seed in _cases(shown):
        rows = shown[(shown["prompt"] == prompt) & (shown["seed"] == seed)]
        size = _OTHER_SIZE if found else _LEAD_SIZE
        images = rows["image"].dropna().unique()
        with ThreadPoolExecutor() as pool:  # decoding is most of a report's time, and frees the interpreter
            jpegs = dict(zip(images, pool.map(partial(thumbnail, folder, size=size), images), strict=True))
        tiles: dict[str, dict[str, Tile]] = {}
        for row in rows.to_dict("records"):
            tiles.setdefault(row["emotion"], {})[row["method"]] = Tile(row, jpegs.get(row["image"]))
        found.append(Grid(prompt, seed, methods, tiles))
    return found


def _cases(frame: pd.DataFrame) -> list[tuple[str, int]]:
    """Each prompt with one seed. Those with most pictures lead, then the paper's own, then the animate ones."""
    cases = frame.groupby(["prompt", "seed"], sort=False)["animate"].agg(pictures="size", animate="any")
    cases["in_paper"] = cases.index.get_level_values("prompt") == PUBLISHED["figure3"]
    ranked = cases.sort_values(["pictures", "in_paper", "animate"], ascending=False, kind="stable")
    return list(ranked.groupby("prompt", sort=False).head(1).index[:MAX_PROMPTS])
