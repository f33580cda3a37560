"""What the cells of a table of jobs mean, for both `epig batch` and `epig enrich --file`."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path

from ...errors import EpigError, quoted
from ...tables.columns import Columns
from ...tables.reading import Row
from ..comfy.graph import Json
from ..settings import ROW_SETTINGS
from .prompt_file import read_prompt_rows

SETTING_KINDS = {name: setting.kind for name, setting in ROW_SETTINGS.items()}
AXES = ("valence", "arousal")

_SAMPLE = 100  # rows that show which columns a file has, since each JSON object names its own
_PROMPT = "prompt|positive_prompt|base_prompt|prompt_text"
_OTHER_NAMES = {
    "emotion": "mood|feeling|target_emotion",
    "valence": "target_valence",
    "arousal": "target_arousal",
    "negative_prompt": "negative|neg_prompt",
    "seed": "noise_seed|random_seed",
    "cfg": "cfg_scale",
}
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WHOLE = re.compile(r"\+?([0-9]{1,20})([.,]00?)?")  # "7" or "7,00". "1,000" and "1.23E+17" are unsure.
_RANGE = re.compile(r"[(\[]\s*([-−+]?\d+(?:\.\d+)?)\s*(?:[-–—]|to|\.\.+)\s*([-−+]?\d+(?:\.\d+)?)")  # "(-1 to 1)"


def read_jobs(
    path: Path, has_emotion: bool, extra: Collection[str] = (), say: Callable[[str], None] = lambda _: None
) -> Iterator[Row]:
    """The file's rows, with the `extra` columns too. It needs emotions unless the command `has_emotion`.

    `say` is told once of each column that is not used.
    """
    names = ["emotion", *AXES, "negative_prompt", *extra, *SETTING_KINDS]
    optional = [f"{name}|{_OTHER_NAMES[name]}" if name in _OTHER_NAMES else name for name in names]
    columns, reported = Columns([_PROMPT], optional), set[str]()
    rows = read_prompt_rows(path, [_PROMPT], optional)
    first = list(islice(rows, _SAMPLE))
    if not has_emotion and _lack_emotions(first):
        raise EpigError(
            f"{path.name} has no emotion column, nor valence and arousal. If it holds no emotions, add --emotion."
        )
    for row in chain(first, rows):
        unused = {name: _hint(name, row, columns) for name in row.others if name not in reported}
        unused |= {name: " (emotion is used)" for name in _overruled(row) if name not in reported}
        if unused:
            listed = ", ".join(quoted(name) + hint for name, hint in unused.items())
            say(f"Columns of {path.name} that have no effect: {listed}.")
            reported.update(unused)
        yield row


def emotion_of(row: Row, default: str) -> str:
    """The row's emotion as text: its own, or else its valence and arousal, or else the default."""
    if row["emotion"] or not any(row[axis] for axis in AXES):
        return row.get("emotion", default)
    return ", ".join(f"{_on_unit_scale(row, axis):.10g}" for axis in AXES)


def options_of(row: Row, kinds: Mapping[str, type] = SETTING_KINDS) -> Json:
    """The values of those cells that are not empty."""
    return {name: _cell(row, name, kinds[name]) for name in row.cells if name in kinds and row[name].strip()}


def own_cells(row: Row) -> dict[str, str]:
    """The cells that have no effect, which the results carry along."""
    return {**row.others, **{axis: row.cells[axis] for axis in _overruled(row)}}


def beside(own: Mapping[str, str], taken: Collection[str]) -> dict[str, str]:
    """A user's own cells, under names that are not `taken`: their `id` becomes `input_id`."""
    renamed = {}
    for heading, cell in own.items():
        name = heading
        while name.lower() in taken or (name != heading and name in own):
            name = f"input_{name}"
        renamed[name] = cell
    return renamed


def located(row: Row, error: EpigError) -> str:
    return str(error) if str(error).startswith(row.where) else f"{row.where}: {error}"


def _lack_emotions(rows: list[Row]) -> bool:
    headings = {name for row in rows for name in row.headings}
    return any(row.cells for row in rows) and "emotion" not in headings and not headings.issuperset(AXES)


def _overruled(row: Row) -> list[str]:
    return [axis for axis in AXES if row.cells.get(axis)] if row.cells.get("emotion") else []


def _hint(heading: str, row: Row, columns: Columns) -> str:
    if column := columns.meant_by(heading):
        return f" ({row.headings[column]} is used)"
    absent = [name for name in columns.names if name not in row.headings]
    close = get_close_matches(heading.lower(), absent, 1, cutoff=0.75)
    return f" (did you mean {close[0]}?)" if close else ""


def _stated_range(heading: str) -> tuple[float, float] | None:
    match = _RANGE.search(heading.replace("%", "0-100"))
    if not match:
        return None
    low, high = (float(end.replace("−", "-")) for end in match.groups())
    return (low, high) if low < high else None


def _on_unit_scale(row: Row, axis: str) -> float:
    """A valence or an arousal from 0 to 1, from the scale that its heading states, as in "Valence (1-9)"."""
    low, high = _stated_range(row.headings.get(axis, "")) or (0, 1)
    value = row.number(axis)
    if not low <= value <= high:
        raise EpigError(
            f"{axis} is {value:g}, outside {low:g} to {high:g}. If the column has another scale, "
            f"state it in the heading, as in '{axis} (1 to 9)'."
        )
    return round((value - low) / (high - low), 10)


def _cell(row: Row, name: str, kind: type) -> object:
    text, setting = row[name].strip(), ROW_SETTINGS.get(name)
    stated = _stated_range(row.headings[name]) if kind in (int, float) else None
    if setting and stated and stated[1] > setting.high:
        raise EpigError(
            f"The column {quoted(row.headings[name])} is on another scale than {name}, which runs from "
            f"{setting.low:g} to {setting.high:g}. Rescale it, or rename it to leave it unused."
        )
    if kind is float:
        return row.number(name)
    if kind is bool:
        if text.lower() not in _SWITCH:
            raise EpigError(f"{name} is {quoted(text)}. Write true or false.")
        return _SWITCH[text.lower()]
    if kind is int:
        whole = _WHOLE.fullmatch(text)  # Never through a float: seeds have up to 20 digits.
        if not whole or int(whole[1]) >= 2**64:
            raise EpigError(f"{name} is {quoted(text)}. Write a whole number from 0 to 2^64 - 1, in digits alone.")
        return int(whole[1])
    return text.lower() if setting and setting.choices else text
