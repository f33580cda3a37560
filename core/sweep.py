"""Series of targets: a path between two emotions, or a grid over the plane."""

import math

from ..errors import EpigError
from .emotion import EmotionLike, Target, as_target, mix, named_emotions

MAX_STEPS = 32
GRID_MARGIN = 0.1


def _fractions(steps: int) -> list[float]:
    if not 2 <= steps <= MAX_STEPS:
        raise EpigError(f"A sweep cannot have {steps} steps. Choose from 2 to {MAX_STEPS}.")
    return [step / (steps - 1) for step in range(steps)]


def _between(start: Target, end: Target, share: float) -> Target:
    if share in (0, 1):
        return end if share else start
    if start.parts and end.parts:
        sides = ((start, 1 - share), (end, share))
        return mix((name, part * weight) for side, weight in sides for name, part in side.parts)
    pairs = zip((start.valence, start.arousal, start.dominance), (end.valence, end.arousal, end.dominance), strict=True)
    return as_target([round(a + (b - a) * share, 10) for a, b in pairs if a is not None and b is not None])


def path(start: EmotionLike, end: EmotionLike, steps: int) -> list[Target]:
    """Evenly spaced targets from `start` to `end`, both included. Between names they are mixes."""
    return [_between(as_target(start), as_target(end), share) for share in _fractions(steps)]


def grid(steps: int) -> list[Target]:
    """`steps` × `steps` targets in reading order: arousal falls by row, and valence rises along it."""
    levels = [round(GRID_MARGIN + share * (1 - 2 * GRID_MARGIN), 10) for share in _fractions(steps)]
    return [Target(valence, arousal) for arousal in reversed(levels) for valence in levels]


def caption(target: Target) -> str:
    """The target's label, with the nearest named emotion if it is only coordinates."""
    if target.parts:
        return target.label
    point = (target.valence, target.arousal)
    nearest = min(named_emotions().values(), key=lambda named: math.dist(point, (named.valence, named.arousal)))
    return f"near {nearest.label} ({target.label})"
