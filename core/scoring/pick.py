"""Choosing the images of a batch that come nearest to a target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import EpigError
from ..emotion import Target
from .score import Score, aimed_at


@dataclass(frozen=True)
class Pick:
    index: int  # in the batch
    distance: float  # from the target, in the valence–arousal plane
    combined: float  # distance − clip_weight × CLIPScore; lower is better
    score: Score


def rank(scores: Sequence[Score], clip_weight: float = 1.0, target: Target | None = None) -> list[Pick]:
    """Every image, best first. `target` overrules the scores' own."""
    if not 0 <= clip_weight < math.inf:
        raise EpigError(f"The weight of CLIPScore is {clip_weight}. Give a finite number of 0 or more.")
    picks = []
    for index, each in enumerate(scores):
        each = aimed_at(each, target)
        if each.valence_error is None or each.arousal_error is None:
            raise EpigError("There is no target to pick by. Connect one to the picker or to the scorer.")
        distance = math.hypot(each.valence_error, each.arousal_error)
        picks.append(Pick(index, distance, distance - clip_weight * (each.clip_score or 0), each))
    return sorted(picks, key=lambda one: one.combined)


def pick(
    scores: Sequence[Score], count: int = 1, clip_weight: float = 1.0, target: Target | None = None
) -> tuple[Pick, ...]:
    """The first `count` of `rank`."""
    if count < 1:
        raise EpigError(f"Cannot pick {count} images. Set the count to 1 or more.")
    return tuple(rank(scores, clip_weight, target)[:count])
