"""Matches the headings that people write to the columns that a reader asks for."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import EpigError, quoted
from .row import Row

_REMARK = re.compile(r"(\([^()]*\)|\[[^][]*\])?[:*?]?$")  # the end of "Intensity (0-2)", "Seed [int]" or "Prompt:"
_JOINS = re.compile(r"[\s_-]+")  # "Negative prompt", "negative_prompt" and "negativePrompt" are one name


@dataclass(frozen=True)
class Header:
    """Where each column stands among a record's cells, counted from 0."""

    places: Mapping[str, int]
    headings: Mapping[str, str]  # as in Row
    other_places: Mapping[str, int]

    def row(self, where: str, cells: Sequence[str], problem: str = "") -> Row:
        wanted = {column: cells[place] for column, place in self.places.items() if place < len(cells)}
        others = {heading: cells[place] for heading, place in self.other_places.items() if place < len(cells)}
        return Row(where, wanted, self.headings, problem, others)


class Columns:
    """Each is given as "name" or "name|other name|...", and is read by its first name."""

    def __init__(self, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        spellings = [column.split("|") for column in (*required, *optional)]
        self.names = list(dict.fromkeys(names[0] for names in spellings))
        self.required = [names[0] for names in spellings[: len(required)]]
        plurals = {_plural(_joined(name)): names[0] for names in spellings for name in names}
        self._by_spelling = plurals | {_joined(name): names[0] for names in spellings for name in names}

    def meant_by(self, heading: str) -> str | None:
        return self._by_spelling.get(_REMARK.sub("", _joined(heading)))

    def header(self, headings: Sequence[str], file_name: str) -> Header:
        claims = defaultdict(list)
        for place, heading in enumerate(headings):
            if column := self.meant_by(heading):
                claims[column].append(place)
        places = {column: _one_of(claimed, column, headings, file_name) for column, claimed in claims.items()}
        found = {column: headings[place].strip().lower() for column, place in places.items()}
        return Header(places, found, _other_places(headings, set(places.values())))


def _joined(name: str) -> str:
    return _JOINS.sub("", name.lower())


def _plural(name: str) -> str:
    return name[:-1] + "ies" if name.endswith("y") else name + "s"


def _one_of(places: list[int], column: str, headings: Sequence[str], file_name: str) -> int:
    """Among several headings for one column, its own name wins: `emotion` over `mood`."""
    best = [place for place in places if _joined(headings[place]) == _joined(column)] or places
    if len(best) > 1:
        first, second = (quoted(headings[place]) for place in best[:2])
        raise EpigError(f"{file_name} has two columns for {column}: {first} and {second}. Remove or rename one.")
    return best[0]


def _other_places(headings: Sequence[str], taken: set[int]) -> dict[str, int]:
    """The remaining headings. A repeated one is numbered: "note", "note (2)"."""
    places, seen = {}, Counter[str]()
    for place, heading in enumerate(map(str.strip, headings)):
        if heading and place not in taken:
            seen[heading] += 1
            places[heading if seen[heading] == 1 else f"{heading} ({seen[heading]})"] = place
    return places
