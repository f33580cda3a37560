"""Which part of the plane a plot shows, and where its thumbnails go."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import needs

with needs("scipy"):
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

Point = tuple[float, float]  # (valence, arousal)

_SMALLEST_SPAN = 0.04  # closer than this, differences between scores mean nothing
_ROOM = 1.7  # a window's side, against the span of what it holds
_WHOLE = 1.24  # the side of the window that holds all the plane
_INSET = 0.07  # the share of a window's side, at each edge, that a target keeps clear of
_TARGET_REACH = 4  # a window grows this many times to take in the targets, and no more
_FEWEST_CELLS = 7  # along a side
_FILL = 0.86  # a thumbnail's side, against its cell's


@dataclass(frozen=True)
class Window:
    """A square part of the plane."""

    centre: Point
    side: float

    @property
    def valences(self) -> tuple[float, float]:
        return self.centre[0] - self.side / 2, self.centre[0] + self.side / 2

    @property
    def arousals(self) -> tuple[float, float]:
        return self.centre[1] - self.side / 2, self.centre[1] + self.side / 2

    def nearest(self, point: Point) -> Point:
        """The point if it is well inside, or else the place near the edge that lies on the way to it."""
        across, up = point[0] - self.centre[0], point[1] - self.centre[1]
        beyond = max(abs(across), abs(up)) / (self.side * (0.5 - _INSET))
        return point if beyond <= 1 else (self.centre[0] + across / beyond, self.centre[1] + up / beyond)


def zoom(dots: Sequence[Point], targets: Sequence[Point]) -> Window:
    """A window around the dots, with the targets too unless they are so far off that the dots would merge."""
    close, wide = _around(dots), _around([*dots, *targets])
    return wide if wide.side <= _TARGET_REACH * close.side else close


def _around(points: Sequence[Point]) -> Window:
    low, high = np.min(points or [(0, 0)], axis=0), np.max(points or [(1, 1)], axis=0)
    side = min(_WHOLE, _ROOM * max(_SMALLEST_SPAN, *(high - low)))
    slack = (_WHOLE - side) / 2  # how far the window can move from the middle
    x, y = ((low + high) / 2).clip(0.5 - slack, 0.5 + slack)
    return Window((float(x), float(y)), float(side))


def place_thumbnails(dots: Sequence[Point], marks: Sequence[Point], window: Window) -> tuple[list[Point], float]:
    """The centre of each dot's thumbnail, and their side.

    The window is cut into cells, and each thumbnail gets one of its own, so that the lines to the dots are as short as
    they can be in all. Cells that hold a dot or another mark are used last.
    """
    count = max(_FEWEST_CELLS, math.ceil(math.sqrt(3 * len(dots))))
    cell = window.side / count
    steps = (np.arange(count) + 0.5) * cell
    centres = np.array([(window.valences[0] + x, window.arousals[0] + y) for x in steps for y in steps])
    if not dots:
        return [], _FILL * cell
    covers = cdist(centres, [*dots, *marks], "chebyshev").min(axis=1) < 0.6 * cell  # (cell,)
    costs = cdist(dots, centres) + 10 * window.side * covers  # (dot, cell); the shortest lines never cross
    _, chosen = linear_sum_assignment(costs)
    return [(float(x), float(y)) for x, y in centres[chosen]], _FILL * cell
