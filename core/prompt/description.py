"""The plain English that spaCy reads, and the way back from it to offsets in the prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .credits import credits

_GLUE = "\0"  # a space that is left out, so that its neighbours are one word
# Some tools re-space a prompt: "t - shirt", "1 9 2 0 s", "8 k", "woman' s"
_RESPACED = re.compile(r"(?<=\w) - (?!(?:an?|the|by) )(?=\w)|(?<=\b\d) (?=(?:\d|[dks]|mm|th|st|nd)\b)|(?<=\w') (?=s\b)")
_UNTIDY = re.compile(r"[^\S ]|  |\0|^[ ,]| $|[,.] ?,| - ")
# A run of letters, or else a gap: blanks, with any commas, line breaks and dashes among them
_PIECE = re.compile(r"(?P<gap>(?:\s*(?:,(?!\d{3}\b)|\n|(?<= )- ))+\s*|\s+)|[^\s,\0]+|,")


@dataclass(frozen=True)
class Description:
    text: str
    offsets: Sequence[int]
    """For each character of `text`, its offset in the prompt."""


def describe(mask: str, spared: str = "") -> Description:
    """The mask with no credits, single spaces, and one comma between clauses. A credit that holds `spared` stays."""
    characters = list(mask)
    for start, end in credits(mask):
        if not spared or spared.lower() not in mask[start:end].lower():
            characters[start:end] = " " * (end - start)
    mask = "".join(characters)
    if mask.islower():
        mask = _RESPACED.sub(lambda spaces: spaces[0].replace(" ", _GLUE), mask)
    if not _UNTIDY.search(mask):
        return Description(mask, range(len(mask)))

    text: list[str] = []
    offsets: list[int] = []
    for piece in _PIECE.finditer(mask):
        start, end = piece.span()
        if not piece["gap"]:
            text.append(piece[0])
            offsets += range(start, end)
        elif text and end < len(mask):
            ends_clause = bool(piece[0].strip(" \t")) and text[-1][-1] not in ".!?;:" and mask[end] not in ".!?"
            text.append(", " if ends_clause else " ")
            offsets += [start] * len(text[-1])
    return Description("".join(text), offsets)
