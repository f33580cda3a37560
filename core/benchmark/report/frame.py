"""A run's saved rows as one table, with each picture's errors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...emotion import axis_error

AXES = ("valence", "arousal")
SCORERS = {"paper": "The paper's scorer", "calibrated": "The calibrated scorer"}
METHODS = {
    "standard": "Standard",
    "naive": "Naive",
    "llm": "LLM expansion",
    "epig": "EPIG",
    "visual": "Visual",
}
PAIRING = ["prompt", "emotion", "seed"]  # two methods' rows are a pair if these are equal

_LABELS = ["id", "part", "prompt", "emotion", "method", "k", "seed", "text", "animate", "image"]
_TARGETS = [f"target_{axis}" for axis in AXES]
_SCORES = ["clip_score", *(f"{scorer}_{axis}" for scorer in SCORERS for axis in AXES)]


def label(method: str) -> str:
    return METHODS.get(method, method)


def to_frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """The rows in their own order. An absent score is NaN, and a case listed twice counts once."""
    # Python objects keep 64-bit seeds exact.
    frame = pd.DataFrame(list(rows), columns=[*_LABELS, *_TARGETS, *_SCORES], dtype=object)
    frame = frame.drop_duplicates(["part", "method", "k", *PAIRING], ignore_index=True)
    for name in (*_TARGETS, *_SCORES):
        frame[name] = pd.to_numeric(frame[name], errors="coerce").astype(float)
    frame[_SCORES] = frame[_SCORES].where(np.isfinite(frame[_SCORES]))
    frame["animate"] = frame["animate"].eq(True)
    for scorer in SCORERS:
        for axis in AXES:
            errors = map(axis_error, frame[f"{scorer}_{axis}"], frame[f"target_{axis}"])
            frame[f"{scorer}_{axis}_error"] = np.fromiter(errors, float)
    return frame


def by_method(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each method's rows, the baselines first."""
    present = set(frame["method"])
    names = [name for name in METHODS if name in present] + sorted(present - set(METHODS))
    return {name: frame[frame["method"] == name] for name in names}


def count_unchanged(rows: pd.DataFrame) -> tuple[int, int]:
    """Of one method's cases of prompt and emotion: those whose text is the plain prompt, and all."""
    cases = rows.drop_duplicates(["prompt", "emotion"])
    return int((cases["text"] == cases["prompt"]).sum()), len(cases)
