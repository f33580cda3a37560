"""Score a candidate for the subject, with the weights that tools/fit_subjects.py writes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import repeat

from .cues import DATA

WEIGHTS = DATA / "weights.tsv"


@cache
def _weights() -> dict[str, float]:
    rows = (line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines())
    return {feature: float(weight) for feature, weight in rows}


def score(features: Iterable[str]) -> float:
    """The log odds that a candidate with these features is the right one."""
    return sum(map(_weights().get, features, repeat(0.0)))
