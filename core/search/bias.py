"""What a run learns of its checkpoint, so that later searches start with the lean that earlier ones came to need.

A checkpoint may make everything too pleasant, and may fall short of every strong feeling. So on each axis the lean is
a straight line in the target. It is learnt from first tries alone. Later ones are made only after a miss, so they
would overstate the bias, and raising the budget would change every later search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ..emotion import Target
from .search import Search
from .steering import Point, bounded, corrected

DOUBT = 2  # it starts as if so many searches had needed no lean,
DOUBT_SPREAD = 0.1  # at targets with this variance on each axis
FURTHEST_AT_FIRST = 0.2  # Where no words reach the target, the lean would grow until every row began at an extreme.
LARGEST_WAVE = 64
_Job = TypeVar("_Job")


@dataclass
class _Line:
    """Ridge regression of a lean on a target's distance from neutral, as running sums."""

    count: float = DOUBT
    x: float = 0
    xx: float = DOUBT * DOUBT_SPREAD
    y: float = 0
    xy: float = 0

    def add(self, x: float, y: float) -> None:
        self.count += 1
        self.x += x
        self.xx += x * x
        self.y += y
        self.xy += x * y

    def at(self, x: float) -> float:
        slope = (self.count * self.xy - self.x * self.y) / (self.count * self.xx - self.x * self.x)
        return (self.y - slope * self.x) / self.count + slope * x


@dataclass
class Bias:
    _valence: _Line = field(default_factory=_Line)
    _arousal: _Line = field(default_factory=_Line)

    def learn(self, search: Search) -> None:
        if search.tries and search.intensity:  # At intensity 0 there are no words for a lean to change.
            first, target = search.tries[0], search.target
            valence, arousal = corrected(first.attempt.lean, target, first.measured)
            self._valence.add(target.valence - 0.5, valence)
            self._arousal.add(target.arousal - 0.5, arousal)

    def lean_for(self, target: Target) -> Point:
        return bounded(
            self._valence.at(target.valence - 0.5), self._arousal.at(target.arousal - 0.5), FURTHEST_AT_FIRST
        )


def waves(jobs: Sequence[_Job]) -> Iterator[Sequence[_Job]]:
    """Groups of 1, 1, 2, 4 and so on. A wave's searches start together, with what the earlier waves have taught."""
    start = 0
    while start < len(jobs):
        size = min(max(start, 1), LARGEST_WAVE)
        yield jobs[start : start + size]
        start += size
