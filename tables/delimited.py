"""CSV and its kin, with any usual separator."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product, tee
from typing import NamedTuple

from .columns import Columns
from .grid import Record, fit_as_header, grid_rows
from .row import Row, as_number

SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # With one column, a comma in a cell is the user's own text.


class Layout(NamedTuple):
    lines_above: int  # the first record
    separator: str
    headings: list[str]


def find_header(top: Sequence[str], columns: Columns, may_be_plain: bool) -> Layout | None:
    """The layout of a file that begins with these lines, if one of them is a header."""
    best, best_fit = None, (0, 0)
    for (index, line), separator in product(enumerate(top), SEPARATORS):
        headings = _split(line, separator)
        fit = fit_as_header(headings, columns)
        # Further down a plain list, one column's name is likelier to be a word of the user's text.
        is_doubtful = may_be_plain and fit[0] == 1 and "\t" not in line and any(map(str.strip, top[:index]))
        if fit > best_fit and not is_doubtful:
            best, best_fit = Layout(index + 1, separator if len(headings) > 1 else _NO_SEPARATOR, headings), fit
    return best


def find_first_record(top: Sequence[str], columns: Columns) -> Layout | None:
    """The layout of a file without a header, whose records are a word and then numbers: "calm,0.7,0.1"."""
    fewest = len(columns.required)
    for (index, line), separator in product(enumerate(top), SEPARATORS):
        cells = _split(line, separator)
        if fewest <= len(cells) <= fewest + 1 and None not in map(as_number, cells[1:]):
            return Layout(index, separator, columns.names[: len(cells)])
    return None


def delimited_rows(file_name: str, lines: Iterable[str], columns: Columns, layout: Layout) -> Iterator[Row]:
    def records() -> Iterator[Record]:
        for number, cells, problem in _parse(islice(lines, layout.lines_above, None), layout.separator):
            if any(cells[len(layout.headings) :]):
                problem = (
                    f"it has more cells than the header. Put double quotes around text that holds {layout.separator!r}."
                )
            yield Record(f"{file_name}, line {layout.lines_above + number}", cells, problem)

    return grid_rows(file_name, layout.headings, records(), columns)


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _parse(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str], str]]:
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
