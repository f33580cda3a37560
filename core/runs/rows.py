"""From a table's rows to their final prompts, for both `epig batch` and `epig enrich --file`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import EpigError, quoted
from ...tables.reading import Row
from ..comfy.graph import Json
from ..emotion import Target
from ..enrich import CHUNK, Enrichment, enrich, enrich_many
from ..settings import ROW_SETTINGS
from .prompt_file import read_prompt_rows

OPTIONS = {name: setting.kind for name, setting in ROW_SETTINGS.items()}
Pair = tuple[str, Target | str]  # a prompt and its emotion

_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_jobs(path: Path, has_emotion: bool, extra: Sequence[str] = ()) -> Iterator[Row]:
    """The file's rows. It needs an emotion column unless the command `has_emotion`."""
    return read_prompt_rows(path, ["prompt"] if has_emotion else ["prompt", "emotion"], ["emotion", *extra, *OPTIONS])


def options_of(row: Row, kinds: Mapping[str, type] = OPTIONS) -> Json:
    """The values of those option cells that are not empty."""
    return {name: _cell(row, name, kinds[name]) for name in row.cells if name in kinds and row[name]}


def located(row: Row, error: EpigError) -> str:
    return str(error) if str(error).startswith(row.where) else f"{row.where}: {error}"


def check_settings(settings: Json) -> None:
    """A bad setting would fail every row, so it fails once, here."""
    enrich("a cat", "joy", **settings)


def enrich_each(jobs: Sequence[tuple[Pair, Json]], settings: Json) -> list[Enrichment | EpigError]:
    """Each job's result, or why it has none. Its options overrule `settings`; jobs with equal ones go together."""
    keys = [(tuple(options.items()), pair) for pair, options in jobs]
    groups = defaultdict(list)
    for options, pair in dict.fromkeys(keys):
        groups[options].append(pair)
    results = {}
    for options, pairs in groups.items():
        for first in range(0, len(pairs), CHUNK):
            chunk = pairs[first : first + CHUNK]
            for pair, result in zip(chunk, _enrich(chunk, settings | dict(options)), strict=True):
                results[options, pair] = result
    return [results[key] for key in keys]


def _enrich(pairs: Sequence[Pair], settings: Json) -> Sequence[Enrichment | EpigError]:
    """All at once, or else one by one, so that a bad pair fails alone."""
    with suppress(EpigError):
        return list(enrich_many(pairs, **settings))
    results: list[Enrichment | EpigError] = []
    for pair in pairs:
        try:
            results.append(enrich(*pair, **settings))
        except EpigError as error:
            results.append(error)
    return results


def _cell(row: Row, name: str, kind: type) -> object:
    text = row[name].strip()
    if kind is float:
        return row.number(name)
    if kind is bool:
        if text.lower() not in _SWITCH:
            raise EpigError(f"{name} is {quoted(text)}. Write true or false.")
        return _SWITCH[text.lower()]
    if kind is int:
        # Never through a float: seeds have up to 20 digits. "1,000" and "1.23E+17" are refused as unsure.
        whole = re.fullmatch(r"\+?([0-9]{1,20})([.,]00?)?", text)
        if not whole or int(whole[1]) >= 2**64:
            raise EpigError(f"{name} is {quoted(text)}. Write a whole number from 0 to 2^64 - 1, in digits alone.")
        return int(whole[1])
    return text.lower() if name in ROW_SETTINGS and ROW_SETTINGS[name].choices else text
