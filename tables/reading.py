"""Reads tables as people and spreadsheets save them: any usual separator, encoding, letter case or title."""

import csv
import io
import json
import math
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path

from ..errors import EpigError, needs, quoted

Source = str | os.PathLike[str] | zipfile.Path

MAX_BYTES = 256 * 2**20
HEADER_LINES = 50  # how far down the header may stand
SEPARATORS = "\t;,|"
JSON_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:')  # a pipe has no suffix to tell its format by
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


class NoHeaderError(EpigError):
    """No row names all the required columns."""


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


def read_table(
    source: Source, required: Sequence[str], optional: Sequence[str] = (), headerless: bool = False, plain: bool = False
) -> Iterator[Row]:
    """The records of a CSV, TSV or JSON Lines file, one at a time.

    A column is given as "name" or "name|other name|...", and is read by its first name.
    With `headerless`, a file that has no header is taken to hold the columns in the order given.
    With `plain`, it is taken to hold the first column alone, as plain text on each line.
    """
    path = source if isinstance(source, zipfile.Path) else Path(source)
    columns = {name: column.split("|")[0] for column in (*required, *optional) for name in column.split("|")}
    needed = [column.split("|")[0] for column in required]
    rest = _lines(path)
    top = list(islice(rest, HEADER_LINES))
    lines = chain(top, rest)
    first = next(filter(None, map(str.strip, top)), "")
    if Path(path.name).suffix.lower() in (".jsonl", ".ndjson") or JSON_OBJECT.match(first):
        yield from _json_rows(path.name, lines, columns, needed)
    elif header := _find_header(top, columns, needed, headerless, plain):
        yield from _delimited_rows(path.name, lines, columns, *header)
    elif plain:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield Row(f"{path.name}, line {number}", {needed[0]: line.strip()}, {})
    else:
        begins = f"It begins {quoted(first)}" if first else "It is empty"
        raise NoHeaderError(
            f"{path.name} has no header row with the columns {', '.join(needed)}. {begins}. Add that row."
        )


def _encoding(name: str, data: bytes) -> str:
    with needs("beautifulsoup4"):
        from bs4.dammit import UnicodeDammit
    if len(data) > MAX_BYTES:
        raise EpigError(f"{name} is larger than {MAX_BYTES >> 20} MB. Split it into smaller files.")
    decoded = UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"])
    if "\0" in (decoded.unicode_markup or "") or decoded.contains_replacement_characters:
        raise EpigError(f"{name} is not a text file. Save it as CSV (UTF-8).")
    return decoded.original_encoding or "utf-8"


def _lines(path: Path | zipfile.Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            source = file if file.seekable() else io.BytesIO(file.read(MAX_BYTES + 1))  # a pipe gives its bytes once
            encoding = _encoding(path.name, source.read(MAX_BYTES + 1))
            source.seek(0)
            with io.TextIOWrapper(source, encoding, newline="") as text:
                yield text.readline().removeprefix("\ufeff")
                yield from text
    except OSError as error:
        raise EpigError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _heading(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _json_rows(file: str, lines: Iterable[str], columns: Mapping[str, str], needed: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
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
    top: Sequence[str], columns: Mapping[str, str], needed: Sequence[str], headerless: bool, plain: bool
) -> tuple[int, str, list[str]] | None:
    """The number of lines above the data, the separator and the headings."""
    for index, line in enumerate(top):
        for separator in SEPARATORS:
            headings = [_heading(cell) for cell in _split(line, separator)]
            known = {columns[heading] for heading in headings if heading in columns}
            # Further down a plain list, one column's name is likelier to be a word of the user's text.
            doubtful = plain and len(known) == 1 and "\t" not in line and any(map(str.strip, top[:index]))
            if known.issuperset(needed) and not doubtful:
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
    file: str, lines: Iterable[str], columns: Mapping[str, str], skipped: int, separator: str, headings: list[str]
) -> Iterator[Row]:
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if heading in columns and places.setdefault(columns[heading], place) != place:
            raise EpigError(f"{file} has two columns for {columns[heading]}. Remove or rename one.")
    found = {column: headings[place] for column, place in places.items()}
    for number, cells, problem in _records(islice(lines, skipped, None), separator):
        if not problem and (
            not any(cells) or (cells[0].lower() == headings[0] and [*map(_heading, cells)] == headings)
        ):
            continue
        if any(cells[len(headings) :]):
            problem = f"it has more cells than the header. Put double quotes around text that holds {separator!r}."
        values = {column: cells[place] for column, place in places.items() if place < len(cells)}
        yield Row(f"{file}, line {skipped + number}", values, found, problem)


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str], str]]:
    """Each record's first line, its trimmed cells and what is wrong with it.

    An unclosed quote swallows the lines after it. They are read again, each alone so that the time stays linear.
    """
    number = swallowed_until = 1
    while True:
        lines, ahead = tee(lines)
        allowed = islice(ahead, 1 if number < swallowed_until else None)
        reader = csv.reader(allowed, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield number, [cell.strip() for cell in next(reader)], ""
            used = reader.line_num
        except StopIteration:
            return
        except csv.Error:
            yield number, [], "a quoted cell is malformed or too long. Close its quotes, and double any inside it."
            used, swallowed_until = 1, max(swallowed_until, number + reader.line_num - 1)
        number += len(list(islice(lines, used)))
