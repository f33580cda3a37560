"""The plane cut into cells, with the pictures that were aimed at each and those that landed in it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..comfy.graph import Json
from ..search.steering import Point

USUAL_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
MOST_LEVELS = 32


@dataclass(frozen=True)
class Cell:
    """Its pictures are sorted by their nearness to its centre. A spare is a try that was not kept."""

    centre: Point
    valences: tuple[float, float]
    arousals: tuple[float, float]
    aimed: set[int] = field(default_factory=set)  # the ids of rows
    pictures: list[Json] = field(default_factory=list)
    spares: list[Json] = field(default_factory=list)

    def record(self) -> Json:
        return {
            "valence": self.centre[0],
            "arousal": self.centre[1],
            **dict(zip(("valence_from", "valence_to"), self.valences, strict=True)),
            **dict(zip(("arousal_from", "arousal_to"), self.arousals, strict=True)),
            "rows_aimed": len(self.aimed),
            "pictures": len(self.pictures),
            "image": self.pictures[0]["image"] if self.pictures else None,
            "spare_tries": len(self.spares),
            "spare_image": self.spares[0]["image"] if self.spares else None,
        }


def target_of(row: Json) -> Point:
    return row["target_valence"], row["target_arousal"]


def place_of(row: Json) -> Point:
    return row["valence"], row["arousal"]


def fill_cells(rows: Sequence[Json]) -> list[list[Cell]]:
    """The cells in reading order: arousal falls by line, and valence rises along it. `rows` hold every picture."""
    valences, arousals = _levels({target_of(row) for row in rows})
    across, up = _edges(valences), _edges(arousals)
    lines = [
        [
            Cell((valence, arousal), columns, heights)
            for valence, columns in zip(valences, pairwise(across), strict=True)
        ]
        for arousal, heights in zip(arousals, pairwise(up), strict=True)
    ]

    def cell_at(point: Point) -> Cell:
        return lines[bisect_right(up[1:-1], point[1])][bisect_right(across[1:-1], point[0])]

    for row in sorted(rows, key=lambda row: math.dist(place_of(row), cell_at(place_of(row)).centre)):
        cell_at(target_of(row)).aimed.add(row["id"])
        if row.get("kept", True):
            cell_at(place_of(row)).pictures.append(row)
        elif row["shows_prompt"]:
            cell_at(place_of(row)).spares.append(row)
    return lines[::-1]


def _levels(targets: set[Point]) -> tuple[Sequence[float], Sequence[float]]:
    """The cells' centres on each axis: the targets' own if they fill most of a grid, and else fifths of the plane."""
    valences, arousals = (sorted(set(axis)) for axis in zip(*targets, strict=True))
    has_sides = all(2 <= len(levels) <= MOST_LEVELS for levels in (valences, arousals))
    if has_sides and 2 * len(targets) > len(valences) * len(arousals):
        return valences, arousals
    return USUAL_LEVELS, USUAL_LEVELS


def _edges(levels: Sequence[float]) -> list[float]:
    """Halfway between the levels. The outer cells reach the edge of the plane."""
    return [0, *(round((low + high) / 2, 10) for low, high in pairwise(levels)), 1]
