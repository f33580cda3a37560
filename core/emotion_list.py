"""A list of emotions as text, with a line for each picture.

joy                                    an emotion, in the grammar of emotion.py
a {goat|pony} in a barn | calm         a prompt, a bar and an emotion
# the second act                       a comment; blank lines are skipped too
"""

import re
from dataclasses import dataclass

from ..errors import EpigError, quoted
from .emotion import Target, as_target

MAX_LINES = 10_000
_LINE_BREAK = re.compile(r"\r\n?|\n")  # as an editor counts lines; str.splitlines knows more
_COMMENT = re.compile(r"#+(\s|$)")  # "# act two", but not "#ff0088 balloon | joy"


@dataclass(frozen=True)
class Line:
    number: int  # counted from 1, with blank lines and comments
    prompt: str  # empty if the line has none
    emotion: str  # as it was written
    target: Target


def read_lines(text: str) -> list[Line]:
    """A bad line raises an EpigError that gives its number."""
    numbered = enumerate(map(str.strip, _LINE_BREAK.split(text.removeprefix("\ufeff"))), 1)
    written = [(number, line) for number, line in numbered if line and not _COMMENT.match(line)]
    if not written:
        raise EpigError("The list is empty. Write an emotion, or prompt | emotion, on each line.")
    if len(written) > MAX_LINES:
        raise EpigError(f"The list has {len(written):,} lines, over {MAX_LINES:,}. Split it into several.")
    return [_read_line(number, line) for number, line in written]


def _read_line(number: int, line: str) -> Line:
    prompt, emotion = _split(line)
    try:
        return Line(number, prompt, emotion, as_target(emotion))
    except EpigError as error:
        hint = "" if prompt or " " not in line else " If this is a prompt, end it with | and an emotion."
        raise EpigError(f"Line {number}, {quoted(line)}: {error}{hint}") from None


def _split(line: str) -> tuple[str, str]:
    """Part the line at its last bar that is in no choice, such as {goat|pony} or [goat|pony]."""
    depth = 0
    for position in reversed(range(len(line))):
        if line[position] == "|" and depth <= 0:
            return line[:position].strip(), line[position + 1 :].strip()
        depth += (line[position] in "}]") - (line[position] in "{[")
    return "", line
