"""Reads tables as people and programs save them. This module tells the formats apart, and each has its own."""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..errors import EpigError, quoted
from .columns import Columns
from .delimited import delimited_rows, find_first_record, find_header
from .files import read_limited
from .grid import HEADER_LINES
from .objects import is_json, json_rows
from .row import Row
from .text import decode, lines_of
from .workbook import is_workbook, workbook_rows

__all__ = ["Row", "read_table"]

Source = str | os.PathLike[str] | zipfile.Path

MAX_BYTES = 256 * 2**20
_FENCE = re.compile(r"^```\w*[ \t]*(?=\r?$)", re.MULTILINE)  # the "```csv" around a table copied from a chat


def read_table(
    source: Source, required: Sequence[str], optional: Sequence[str] = (), headerless: bool = False, plain: bool = False
) -> Iterator[Row]:
    """The records of a CSV, TSV, JSON, JSON Lines or .xlsx file, one at a time.

    A column is given as "name" or "name|other name|...", and is read by its first name.
    With `headerless`, a text file that has no header is taken to hold the columns in the order given.
    With `plain`, it is taken to hold the first column alone, as plain text on each line. Such rows have no headings.
    """
    path = source if isinstance(source, zipfile.Path) else Path(source)
    columns = Columns(required, optional)
    data = read_limited(path, MAX_BYTES, "Split it into smaller files.")
    if is_workbook(data):
        rows = workbook_rows(path.name, data, columns)
        if rows is None:
            raise _no_header(path.name, columns, "No sheet has one")
    else:
        rows = _text_rows(path.name, decode(data, path.name), columns, headerless, plain)
    yield from rows


def _text_rows(file_name: str, text: str, columns: Columns, headerless: bool, plain: bool) -> Iterator[Row]:
    text = _FENCE.sub("", text) if text.lstrip().startswith("```") else text
    if is_json(Path(file_name).suffix.lower(), text):
        return json_rows(file_name, text, columns)
    top = list(islice(lines_of(text), HEADER_LINES))
    layout = find_header(top, columns, plain) or (find_first_record(top, columns) if headerless else None)
    if layout:
        return delimited_rows(file_name, lines_of(text), columns, layout)
    if plain:
        numbered = enumerate(map(str.strip, lines_of(text)), 1)
        return (Row(f"{file_name}, line {number}", {columns.names[0]: line}, {}) for number, line in numbered if line)
    first = next(filter(None, map(str.strip, top)), "")
    raise _no_header(file_name, columns, f"It begins {quoted(first)}" if first else "It is empty")


def _no_header(file_name: str, columns: Columns, instead: str) -> EpigError:
    names = ", ".join(columns.required)
    return EpigError(f"{file_name} has no header row with the columns {names}. {instead}. Add that row.")
