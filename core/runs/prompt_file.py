"""Users' files of prompts: a table, or a .txt with a prompt on each line.

A .txt may also hold what other tools put there:

    # a comment
    --prompt "a fox in snow" --negative_prompt "blurry" --steps 12
    a goat on a roof
    Negative prompt: blurry
    Steps: 20, Seed: 5, Size: 512x768

The last two lines belong to the prompt above them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from pathlib import Path

from ...tables.columns import Columns
from ...tables.objects import object_row
from ...tables.reading import Row, read_table

_COMMENT = re.compile(r"//|#(?!([0-9a-f]{3}|[0-9a-f]{6}|\d+)\b)", re.IGNORECASE)  # but "#ff0088 balloon" is a prompt
_OPTION = re.compile(
    r"""--(?P<name>[a-z][\w-]*)(?:[\s=]+|$)
    (?: "(?P<quoted>(?:\\.|[^"\\])*)" | “(?P<curly>[^”]*)” | '(?P<single>[^']*)' | (?P<bare>(?![\s="“]).*?) )
    (?:\s{1,100}|(?<=\s)|$)(?=--[a-z]|$)""",
    re.IGNORECASE | re.VERBOSE,
)  # --prompt "a fox", or --prompt a fox, up to the next option
_NEGATIVE = re.compile(r"negative[ _]prompt\s*:\s*", re.IGNORECASE)
_PARAMETERS = re.compile(r"(Steps|Seed|CFG scale|Size): ?\d[\d.x]*(,|$)")  # the start of "Steps: 20, Seed: 5"
_PARAMETER = re.compile(r'\s*(\w[\w /-]{0,40}):\s*("[^"]*"|[^,]*),?')  # one "Seed: 5," of such a line
_SIZE = re.compile(r"(\d+)x(\d+)")  # "512x768"


def read_prompt_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """A table's rows. If only prompts are required, a .txt or a pipe that has no header holds one on each line."""
    rows = read_table(path, required, optional, plain=len(required) == 1 and path.suffix.lower() in (".txt", ""))
    first = next(rows, None)
    if first is not None:
        is_plain = bool(first.cells) and not first.headings
        rows = chain([first], rows)
        yield from _listed_jobs(rows, Columns(required, optional)) if is_plain else filterfalse(_is_comment, rows)


def _is_comment(row: Row) -> bool:
    """In a table: a line such as "# second series", with nothing else on it."""
    filled = [cell for cell in (*row.cells.values(), *row.others.values()) if cell]
    return len(filled) == 1 and filled[0].startswith("# ") and "\n" not in filled[0]


def _listed_jobs(lines: Iterable[Row], columns: Columns) -> Iterator[Row]:
    prompt = columns.names[0]
    where, job = "", dict[str, str]()
    for line in lines:
        text = line[prompt]
        if _COMMENT.match(text):
            continue
        pasted = _pasted_values(text)
        if pasted and job and job.keys().isdisjoint(pasted):
            job |= pasted
            continue
        if job:
            yield object_row(where, job, columns)
        where, job = line.where, {}
        if pasted:
            yield Row(where, {}, {}, "no prompt stands above it. Put it after its prompt, or remove it.")
        elif not re.match("--[a-zA-Z]", text):
            job = {prompt: text}
        elif "prompt" in (options := _options(text)):
            job = options
        else:
            yield Row(where, {}, {}, 'its options cannot be read. Write them as in: --prompt "a fox" --seed 7')
    if job:
        yield object_row(where, job, columns)


def _pasted_values(text: str) -> dict[str, str]:
    """What a line from a picture's generation data says. Empty for any other line."""
    if label := _NEGATIVE.match(text):
        return {"negative_prompt": text[label.end() :]}
    values = dict(_PARAMETER.findall(text)) if _PARAMETERS.match(text) else {}
    if size := _SIZE.fullmatch(values.get("Size", "")):
        del values["Size"]
        values |= {"width": size[1], "height": size[2]}
    return values


def _options(text: str) -> dict[str, str]:
    """The values on a line of options. Empty if any part of it is not one."""
    values, position = {}, 0
    while position < len(text):
        if not (option := _OPTION.match(text, position)):
            return {}
        in_quotes = (option["quoted"] or "").replace('\\"', '"')
        values[option["name"].lower()] = in_quotes or option["curly"] or option["single"] or option["bare"] or ""
        position = option.end()
    return values
