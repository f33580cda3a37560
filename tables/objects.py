"""Tables written as JSON: an object on each line, or one array."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..errors import EpigError, quoted
from .columns import Columns, Header
from .row import Row
from .text import lines_of

# A pipe has no suffix to tell its format by.
_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')  # {"prompt": ...
_ARRAY = re.compile(r'\s*\[\s*(\{\s*)?"')  # [{"prompt": ... or ["a cat", ...
_INDENTED_OBJECT = re.compile(r"\s*\{ *\r?\n")  # a brace alone on the first line
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # what "\ud83d" gives: an emoji that was cut in two


def is_json(suffix: str, text: str) -> bool:
    return suffix in (".json", ".jsonl", ".ndjson") or bool(_OBJECT.match(text) or _ARRAY.match(text))


def json_rows(file_name: str, text: str, columns: Columns) -> Iterator[Row]:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if _ARRAY.match(text) or _INDENTED_OBJECT.match(text):
            raise EpigError(f"{file_name} is not valid JSON ({error}). Correct it there.") from error
        whole = None
    items = _items(whole, columns)
    if not items and _INDENTED_OBJECT.match(text):
        items = [whole]
    elif not any(isinstance(item, str | dict) for item in items) and whole != []:
        yield from _line_rows(file_name, text, columns)
        return
    for number, item in enumerate(items, 1):
        record = {columns.names[0]: item} if isinstance(item, str) else item
        yield object_row(f"{file_name}, item {number}", record, columns)


def object_row(where: str, record: Any, columns: Columns) -> Row:
    """A row from names and their values."""
    if not isinstance(record, dict):
        return Row(where, {}, {}, 'this is not a JSON object. Write {"name": "value", ...} for each row.')
    given = {key: value for key, value in record.items() if value is not None}
    try:
        header = _header(columns, tuple(given))
    except EpigError as error:
        return Row(where, {}, {}, str(error))
    values = list(given.values())
    row = header.row(where, [_cell(value) for value in values])
    problem = _problem({column: values[place] for column, place in header.places.items()}, row, columns)
    return replace(row, problem=problem) if problem else row


def _line_rows(file_name: str, text: str, columns: Columns) -> Iterator[Row]:
    for number, line in enumerate(lines_of(text), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            yield object_row(f"{file_name}, line {number}", record, columns)


def _items(whole: Any, columns: Columns) -> list[Any]:
    """The items of [...] or of {"jobs": [...]}."""
    if isinstance(whole, dict) and not any(columns.meant_by(key) and isinstance(whole[key], str) for key in whole):
        arrays = [value for key, value in whole.items() if isinstance(value, list) and key != columns.names[0]]
        whole = arrays[0] if len(arrays) == 1 else None
    return whole if isinstance(whole, list) else []


@lru_cache(maxsize=64)
def _header(columns: Columns, keys: tuple[str, ...]) -> Header:
    return columns.header(keys, "it")


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str | int | float) for item in value)


def _cell(value: Any) -> str:
    """["rain", "fog"] becomes "rain, fog", as it would be typed into a cell."""
    if _is_flat_list(value):
        return ", ".join(map(str, value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)


def _problem(values: Mapping[str, Any], row: Row, columns: Columns) -> str:
    for column in columns.required:
        if column not in values:
            return f"the object has no {quoted(column)}. Add that key."
    for column, value in values.items():
        may_be_list = column != columns.names[0] and _is_flat_list(value)
        if isinstance(value, list | dict) and not may_be_list:
            return f"{column} is a list or an object. Write it as text."
        if half := _HALF_CHARACTER.search(row.cells[column]):
            return f"{column} holds {half[0]!a}, which is half of a character. Complete it or remove it."
    return ""
