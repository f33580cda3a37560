"""Excel's .xlsx files."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ..errors import EpigError, needs
from .columns import Columns
from .grid import HEADER_LINES, Record, fit_as_header, grid_rows
from .row import Row

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_CELLS = 20_000_000  # in a sheet, empty ones between the others included

Sheet = list[list[str]]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")  # as every zip archive does


def workbook_rows(file_name: str, data: bytes, columns: Columns) -> Iterator[Row] | None:
    """The rows of the first visible sheet that has a header, if any has."""
    for sheet in _sheets(file_name, data):
        fits = [fit_as_header(cells, columns) for cells in sheet[:HEADER_LINES]]
        if any(map(any, fits)):
            above = fits.index(max(fits)) + 1
            numbered = enumerate(sheet[above:], start=above + 1)
            records = (Record(f"{file_name}, row {number}", cells) for number, cells in numbered)
            return grid_rows(file_name, sheet[above - 1], records, columns)
    return None


def _sheets(file_name: str, data: bytes) -> Iterator[Sheet]:
    with needs("openpyxl"):
        import openpyxl
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise EpigError(f"{file_name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Split it.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which hold no values
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield _cells(file_name, sheet)
    except EpigError:
        raise
    except Exception as error:  # A damaged archive fails in the zip, the XML or the sheet, each in its own way.
        raise EpigError(f"{file_name} is not a readable workbook ({error}). Save it as .xlsx or as CSV.") from error


def _cells(file_name: str, sheet: Any) -> Sheet:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    rows, count = [], 0
    for values in sheet.iter_rows(values_only=True):
        count += len(values) + 1
        if count > MAX_CELLS:
            raise EpigError(f"A sheet of {file_name} has more than {MAX_CELLS:,} cells. Split it.")
        rows.append([_text(value) for value in values])
    return rows


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()
