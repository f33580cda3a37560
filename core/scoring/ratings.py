"""Reading a user's table of pictures and their own valence and arousal, which may be a batch's results.csv."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean

from ...errors import EpigError, quoted
from ...tables.reading import Row, read_table
from ...tables.row import as_number
from .scorers import SCORERS

AXES = ("valence", "arousal")
FEWEST_RATINGS = 10
MAX_ROWS = 1_000_000
MAX_PICTURES = 20_000

_IMAGE = "image|picture|file|path|filename"
_RESULT_COLUMNS = [name for axis in AXES for name in (f"target_{axis}", f"{axis}_error")]
_NO_RATING = {"", "-", "na", "n/a", "nan"}
# Beside an axis's name, these words mark a heading that holds no rating: "paper_valence", "valence_sd".
_OTHER_WORDS = {*SCORERS, "target", "error", "sd", "std", "se", "n"}
_STATED_SCALE = re.compile(r"[(\[]\s*(-?[\d.]+)\s*(?:-|–|to)\s*(-?[\d.]+)\s*[)\]]")  # "Valence (1-7)"


@dataclass(frozen=True)
class Ratings:
    pictures: list[Path]
    values: list[list[float]]  # (picture, axis), from 0 to 1; NaN where that axis was not rated
    notes: list[str]


def read_ratings(path: Path, columns: Mapping[str, str | None], scale: Sequence[float] | None = None) -> Ratings:
    """A picture that is rated more than once gets the mean. `columns` may name each axis's heading."""
    rows = list(islice(read_table(path, [_IMAGE], [*AXES, *_RESULT_COLUMNS]), MAX_ROWS + 1))
    if not 0 < len(rows) <= MAX_ROWS:
        raise EpigError(f"{path.name} has {'too many' if rows else 'no'} rows. Give a row for each rated picture.")
    headings = {axis: _heading(path, rows, axis, columns.get(axis)) for axis in AXES}
    scales = {axis: _scale(scale, rows[0].headings.get(heading, heading)) for axis, heading in headings.items()}

    given: dict[Path, dict[str, list[float]]] = {}
    unchanged = 0
    for row in rows:
        image = row["image"]
        for axis, heading in headings.items():
            text = row[axis] if heading == axis else row.others.get(heading, "")
            if text.strip().lower() in _NO_RATING:
                continue
            if heading == axis and _is_scorers_own(row, axis):
                unchanged += 1
                continue
            rating = _rating(text, scales[axis], f"{row.where}: {heading}")
            given.setdefault(_picture(path, image, row), {}).setdefault(axis, []).append(rating)

    notes = [
        f"The {axis} ratings are those of the column {quoted(name)}." for axis, name in headings.items() if name != axis
    ]
    if unchanged and not given:
        raise EpigError(
            f"The valence and arousal in {path.name} are still the scorer's own numbers. "
            "Overwrite them with your ratings, or add the columns my_valence and my_arousal."
        )
    if unchanged:
        notes.append(f"{unchanged:,} cells still hold the scorer's own numbers, and were left out.")
    if len(given) > MAX_PICTURES:
        raise EpigError(f"{path.name} rates more than {MAX_PICTURES:,} pictures. Keep a sample of them.")
    values = [[fmean(rated.get(axis, [math.nan])) for axis in AXES] for rated in given.values()]
    return Ratings(list(given), values, notes)


def _heading(path: Path, rows: Sequence[Row], axis: str, named: str | None) -> str:
    """The heading of the user's ratings. A column of their own, such as `my_valence`, wins over `valence`."""
    filled = list(dict.fromkeys(heading for row in rows for heading, cell in row.others.items() if cell.strip()))
    plain = [axis] if any(axis in row.headings for row in rows) else []
    if named is not None:
        found = [heading for heading in (*plain, *filled) if heading.lower() == named.strip().lower()]
        if not found:
            raise EpigError(f"{path.name} has no ratings in a column {quoted(named)}. Check --{axis}-column.")
        return found[0]
    own = [name for name in filled if axis in name.lower() and not _OTHER_WORDS & {*re.split(r"[\W_]+", name.lower())}]
    if len(own) > 1:
        raise EpigError(
            f"{path.name} has several columns that may hold your {axis}: {', '.join(map(quoted, own))}. "
            f"Choose one with --{axis}-column."
        )
    if not own and not plain:
        raise EpigError(f"{path.name} has no column for {axis}. Add one of that name, or name it with --{axis}-column.")
    return (own or plain)[0]


def _is_scorers_own(row: Row, axis: str) -> bool:
    """In a batch's results, a score that was not overwritten still lies at its recorded error from the target."""
    value, target, error = (as_number(row[name]) for name in (axis, f"target_{axis}", f"{axis}_error"))
    if value is None or target is None or error is None:
        return False
    return abs(abs(value - target) - error) < 1e-6


def _scale(given: Sequence[float] | None, heading: str) -> tuple[float, float]:
    """The lowest and highest rating that can be given: from the option, else from the heading, else 0 and 1."""
    stated = _STATED_SCALE.search(heading)
    low, high = given or ([as_number(end) or 0 for end in stated.groups()] if stated else (0, 1))
    if not -math.inf < low < high < math.inf:
        raise EpigError(f"A scale cannot run from {low:g} to {high:g}. Give its lowest rating, then its highest.")
    return low, high


def _rating(text: str, scale: tuple[float, float], where: str) -> float:
    value, (low, high) = as_number(text), scale
    if value is None:
        raise EpigError(f"{where} is {quoted(text)}. Write a number there, or leave it empty.")
    if not low <= value <= high:
        raise EpigError(
            f"{where} is {value:g}, outside the scale from {low:g} to {high:g}. "
            "Correct it, or give the scale that you rated on, such as --scale 1 7."
        )
    return (value - low) / (high - low)


def _picture(table: Path, name: str, row: Row) -> Path:
    path = table.parent / name.replace("\\", "/")
    if not name or not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        raise EpigError(
            f"{row.where}: the rated image {quoted(name, 200)} is not a file. "
            "Give its path from the table's own folder, or its full path."
        )
    return path.resolve()
