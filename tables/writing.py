"""Result files that a spreadsheet opens as they were meant, are never half written, and lose no edits."""

from __future__ import annotations

import csv
import hashlib
import io
import logging
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from numbers import Integral, Real
from pathlib import Path

from .files import patiently, write_whole, writing

# Spreadsheets skip leading blanks, and East Asian editions also accept the full-width signs.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")  # the start of "=1+1" or " @SUM(A1)"
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")  # "-0.25", which is no formula


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace a file in one step, if there is news for it. The usual failure is a spreadsheet that holds it open."""
    data = text.encode(encoding, "backslashreplace")
    record = path.with_name(f".{path.name}.sha256")  # of what was last written, to tell the user's edits by
    with writing(path):
        if path.is_file() and (present := patiently(path.read_bytes)):
            written = patiently(record.read_bytes) if record.is_file() else b""
            if written == _digest(data):
                return
            if present != data and _digest(present) != written:
                _set_aside(path)
    write_whole(path, data)
    write_whole(record, _digest(data))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode("ascii")


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    patiently(lambda: path.rename(kept))
    logging.getLogger(__name__).warning("%s has new results. Your edited copy is kept as %s.", path.name, kept)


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
