"""Reads tables as people and spreadsheets save them: any usual separator, encoding, letter case or title."""

import csv
import json
import math
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..errors import EpigError, needs, quoted

Source = str | os.PathLike[str] | zipfile.Path

MAX_BYTES = 256 * 2**20
HEADER_LINES = 50  # how far down the header may stand
SEPARATORS = "\t;,|"
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """One record. A malformed record raises only when its cells are read, so that it can fail alone."""

    where: str
    cells: Mapping[str, str]
    headings: Mapping[str, str]  # each column that the file has, and what the file calls it
    problem: str = ""

    def get(self, column: str, default: str = "") -> str:
        """The cell's text, or `default` if it is empty or the file lacks the column."""
        if self.problem:
            raise EpigError(f"{self.where}: {self.problem}")
        return self.cells.get(column) or default

    def __getitem__(self, column: str) -> str:
        return self.get(column)

    def number(self, column: str) -> float:
        """The cell as a finite number, written with a decimal point or a decimal comma."""
        text = self[column].replace(",", ".").replace("−", "-")
        if NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
            return value
        raise EpigError(f"{self.where}: {column} is {quoted(self[column])}. Write a number there.")


def read_lines(source: Source) -> Iterator[str]:
    """The lines of a text file that are not blank, trimmed."""
    return (line.strip() for line in _lines(_path(source)) if line.strip())


def read_table(
    source: Source, required: Sequence[str], optional: Sequence[str] = (), headerless: bool = False
) -> Iterator[Row]:
    """The records of a CSV, TSV or JSON Lines file, one at a time.

    A column is given as "name" or "name|other name|...", and is read by its first name.
    With `headerless`, a file that has no header is taken to hold the columns in the order given.
    """
    path = _path(source)
    columns = {name: column.split("|")[0] for column in (*required, *optional) for name in column.split("|")}
    needed = [column.split("|")[0] for column in required]
    if Path(path.name).suffix.lower() in (".jsonl", ".ndjson"):
        return _json_rows(path, columns, needed)
    return _delimited_rows(path, columns, needed, headerless)


def _path(source: Source) -> Path | zipfile.Path:
    return source if isinstance(source, zipfile.Path) else Path(source)


def _encoding(path: Path | zipfile.Path) -> str:
    with needs("beautifulsoup4"):
        from bs4.dammit import UnicodeDammit
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise EpigError(f"{path.name} is larger than {MAX_BYTES >> 20} MB. Split it into smaller files.")
    decoded = UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"])
    if "\0" in (decoded.unicode_markup or "") or decoded.contains_replacement_characters:
        raise EpigError(f"{path.name} is not a text file. Save it as CSV (UTF-8).")
    return decoded.original_encoding or "utf-8"


def _lines(path: Path | zipfile.Path) -> Iterator[str]:
    try:
        with path.open("r", encoding=_encoding(path), newline="") as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file
    except OSError as error:
        raise EpigError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _heading(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _json_rows(path: Path | zipfile.Path, columns: Mapping[str, str], needed: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        where = f"{path.name}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            yield Row(where, {}, {}, 'this is not a JSON object. Write one {"name": "value", ...} on each line.')
            continue
        keys = {columns[name]: key for key in record if (name := _heading(key)) in columns}
        values = {column: record[key] for column, key in keys.items() if record[key] is not None}
        problem = ""
        if missing := [column for column in needed if column not in values]:
            problem = f"the object has no {quoted(missing[0])}. Add that key."
        elif nested := [column for column, value in values.items() if isinstance(value, list | dict)]:
            problem = f"{nested[0]} is a list or an object. Write it as text."
        yield Row(where, {column: str(value) for column, value in values.items()}, keys, problem)


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(
    top: Sequence[str], columns: Mapping[str, str], needed: Sequence[str], headerless: bool
) -> tuple[int, str, list[str]] | None:
    """The number of lines above the data, the separator and the headings."""
    for index, line in enumerate(top):
        for separator in SEPARATORS:
            headings = [_heading(cell) for cell in _split(line, separator)]
            if {columns.get(heading) for heading in headings}.issuperset(needed):
                # With one column, a comma in a cell is the user's own text.
                return index + 1, separator if len(headings) > 1 else "\x1f", headings
    if headerless:
        names = list(dict.fromkeys(columns.values()))
        for index, line in enumerate(top):
            for separator in SEPARATORS:
                cells = _split(line, separator)
                numbers = (NUMBER.fullmatch(cell.strip().replace(",", ".")) for cell in cells[1:])
                if len(needed) <= len(cells) <= len(needed) + 1 and all(numbers):
                    return index, separator, names[: len(cells)]
    return None


def _delimited_rows(
    path: Path | zipfile.Path, columns: Mapping[str, str], needed: Sequence[str], headerless: bool
) -> Iterator[Row]:
    lines = _lines(path)
    top = list(islice(lines, HEADER_LINES))
    header = _find_header(top, columns, needed, headerless)
    if header is None:
        first = next((f"It begins {quoted(line.strip())}" for line in top if line.strip()), "It is empty")
        raise EpigError(f"{path.name} has no header row with the columns {', '.join(needed)}. {first}. Add that row.")
    skipped, separator, headings = header
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if heading in columns and places.setdefault(columns[heading], place) != place:
            raise EpigError(f"{path.name} has two columns for {columns[heading]}. Remove or rename one.")
    found = {column: headings[place] for column, place in places.items()}
    for number, cells, problem in _records(chain(top[skipped:], lines), separator):
        if not problem and (
            not any(cells) or (cells[0].lower() == headings[0] and [*map(_heading, cells)] == headings)
        ):
            continue
        if any(cells[len(headings) :]):
            problem = f"it has more cells than the header. Put double quotes around text that holds {separator!r}."
        values = {column: cells[place] for column, place in places.items() if place < len(cells)}
        yield Row(f"{path.name}, line {skipped + number}", values, found, problem)


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str], str]]:
    """Each record's first line, its trimmed cells and what is wrong with it."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            yield number, [cell.strip() for cell in next(reader)], ""
        except StopIteration:
            return
        except csv.Error as error:
            yield number, [], f"a quoted cell is malformed ({error}). Close its quotes, and double any inside it."
