"""Result files that a spreadsheet opens as they were meant, and that are never half written."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path

from ...errors import EpigError
from .store import write_whole

# Spreadsheets skip leading blanks, and East Asian editions also accept the full-width signs.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace a file in one step. The usual failure is a spreadsheet that holds it open."""
    try:
        write_whole(path, text.encode(encoding, "backslashreplace"))
    except OSError as error:
        raise EpigError(
            f"Cannot write {path}: {error.strerror or error}. Close it if another program has it "
            "open, and check that its folder exists, is writable and has room."
        ) from error


def write_csv(path: str | Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    """Write `columns` of every row. Text that would run as a formula gets a leading apostrophe.

    Missing values and NaN are empty cells, and a list is its items joined by semicolons.
    """
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    # Without the byte order mark, Excel reads the file in the system's code page.
    write_text(Path(path), text.getvalue(), "utf-8-sig")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(value)) if math.isfinite(value) else ""
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
