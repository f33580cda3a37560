"""What a CSV file and a worksheet share: some title lines, a header, and then records."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .columns import Columns
from .row import Row

HEADER_LINES = 50  # how far down the header may stand


class Record(NamedTuple):
    where: str
    cells: list[str]
    problem: str = ""


def fit_as_header(cells: Sequence[str], columns: Columns) -> tuple[int, int]:
    """How many columns the cells name, and how many exactly. (0, 0) unless they name all the required ones.

    The best fit is the header, so a title that reads "Prompts" loses to the line "id, prompt" below it.
    """
    named = {columns.meant_by(cell) for cell in cells} - {None}
    if not named.issuperset(columns.required):
        return 0, 0
    return len(named), len(named & {cell.strip().lower() for cell in cells})


def grid_rows(file_name: str, headings: Sequence[str], records: Iterable[Record], columns: Columns) -> Iterator[Row]:
    """The records as rows, without empty ones and without repeats of the header, as where two files were joined."""
    header = columns.header(headings, file_name)
    repeated = [heading.strip().lower() for heading in headings]
    for where, cells, problem in records:
        is_repeat = bool(cells) and cells[0].lower() == repeated[0] and [cell.lower() for cell in cells] == repeated
        if problem or (any(cells) and not is_repeat):
            yield header.row(where, cells, problem)
