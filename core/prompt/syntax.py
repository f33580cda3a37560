"""Separate a prompt's English from its syntax, without moving a character.

The result is a mask as long as the prompt, so an offset means the same in both. In the mask,
brackets, weights and comments are spaces; LoRA tags, embeddings and BREAK are bars; a quotation is
a row of `"`; a wildcard is a row of `*`; and a choice or schedule shows only its first option.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass

from ...errors import EpigError
from .brackets import Parentheses, check_depth, read_parentheses

MAX_LENGTH = 20_000
Span = tuple[int, int]

_SPECIAL = re.compile(r"""[][(){}<"“«「#/\\]|__|--|BREAK|:\S|['‘](?!s\b)""")
_SYNTAX = re.compile(
    r"""
      (?P<comment> /\*(?s:.*?)(?:\*/|\Z) | //.* | (?<!\w)\#(?![^\s\#]).* | (?<![^\n])\#.*(?=\n) | (?<=\n)\#.* )
    | (?P<option> (?<!\S)--[a-z]+\b(?:\ [\d.:]+)? )
    | (?P<tag> <[^<>\n]*> | \b(?:embedding|artist|rating):[^\s,()]+ | \bhttps?://[^\s,()]+ | ::(?:\ ?-?[\d.]+)? )
    | (?P<stop> \bBREAK\b )
    | (?P<wildcard> (?<!\w)__[^\s_,][^\s,()]{0,200}?(?:\([^()\n]*\))?__ )
    | (?P<quotation> "[^"\n]*" | “[^“”\n]*” | «[^«»\n]*» | 「[^「」\n]*」
        | (?<![\w'’])['‘](?!s\b)\w(?:[^'‘’\n]|(?<=\w)['’](?=\w))*(?<!\s)['’](?!\w)
        | (?<=[a-z]{2})'(?!(?:s|t|ve|ll|re|d|m)\b)(?<!s')\w[^'\n]*'(?!s\b) )
    | (?P<unfinished> (?<!\S)["“](?=\w) )
    | (?P<aside> \\\([^()\n]*\\\) )
    | (?P<escape> \\[][(){}] )
    | (?P<open> \$?\{ | \[ )
    | (?P<close> [}\]] )
    | (?P<divider> [|:] )
    """,
    re.VERBOSE,
)
_CHOICE_PREFIX = re.compile(r"\$\{\w+[:=]?!?|\{[~@!]?(?:[\d-]+\$\$(?:[^$|{}]*\$\$)?)?(?:[\d.]+::)?|\[")
_FILLS = {"comment": " ", "option": "|", "tag": "|", "stop": "|", "wildcard": "*", "aside": "~", "escape": "~"}
_BRACKETS = str.maketrans("()[]{}\\", "       ")
_NO_PARENTHESES = Parentheses()
_TITLE_ENDS = re.compile(r"\s*(?:$|[,.;|\n]|by\b)")


@dataclass(frozen=True)
class Syntax:
    mask: str
    parentheses: Parentheses = _NO_PARENTHESES
    atoms: tuple[Span, ...] = ()
    """Choices, schedules, quotations, comments and the like, which no insertion may enter."""
    closed: tuple[Span, ...] = ()
    """The outermost atoms and pairs of brackets."""
    limit: int = MAX_LENGTH
    """Clauses are added before this offset: the first BREAK, option, or unclosed bracket or quotation."""

    def atom_at(self, offset: int) -> Span | None:
        """The widest atom that an insertion at `offset` would split."""
        at = bisect_left(self.atoms, (offset,)) - 1
        return self.atoms[at] if at >= 0 and offset < self.atoms[at][1] else None

    def way_out(self, offset: int) -> int:
        """The first offset from `offset` on that is outside every atom and bracket."""
        at = bisect_left(self.closed, (offset,)) - 1
        return max(offset, self.closed[at][1]) if at >= 0 else offset


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)


def read_syntax(prompt: str) -> Syntax:
    """Raises EpigError if the prompt is not text, too long or nested too deep."""
    if not isinstance(prompt, str):
        raise EpigError(f"The prompt must be text, not {type(prompt).__name__}.")
    if len(prompt) > MAX_LENGTH:
        raise EpigError(f"The prompt has {len(prompt):,} characters and the limit is {MAX_LENGTH:,}. Shorten it.")
    return _Scanner(prompt).scan() if _SPECIAL.search(prompt) else Syntax(prompt)


class _Scanner:
    def __init__(self, prompt: str) -> None:
        self.prompt = prompt
        self.mask = list(prompt)
        self.atoms: list[Span] = []
        self.brackets: list[Span] = []
        self.opened: list[list[int]] = []  # Each open bracket's offset, then its dividers'.
        self.limits = [MAX_LENGTH]
        self.start = re.match(r"[\s([]*", prompt).end()  # type: ignore[union-attr]

    def scan(self) -> Syntax:
        parentheses = read_parentheses(self.prompt)
        for match in _SYNTAX.finditer(self.prompt):
            self.read(match.lastgroup or "", *match.span())
        for group in parentheses.groups:
            self.brackets.append((group.start, group.end))
            if self.mask[group.end - 1] == ")":
                self.fill(group.stop, group.end, " ")
                if self.prompt[group.end : group.end + 2].lstrip().startswith("("):
                    self.mask[group.end - 1] = ","  # "(rain)(dusk)" is two tags.
        self.limits += [opened[0] for opened in self.opened]
        if parentheses.unclosed is not None:
            self.limits.append(parentheses.unclosed)
        mask = "".join(self.mask).translate(_BRACKETS)
        return Syntax(mask, parentheses, _merged(self.atoms), _merged(self.atoms + self.brackets), min(self.limits))

    def fill(self, start: int, end: int, character: str) -> None:
        self.mask[start:end] = character * (end - start)

    def read(self, kind: str, start: int, end: int) -> None:
        if kind == "open":
            self.opened.append([start])
            check_depth(len(self.opened))
        elif kind == "divider":
            if self.opened:
                self.opened[-1].append(start)
        elif kind == "unfinished":
            self.limits.append(start)
            self.mask[start] = " "
        elif kind == "close":
            if self.opened:
                self.close(self.opened.pop(), end)
        else:
            self.atoms.append((start, end))
            if kind in ("stop", "option"):
                self.limits.append(start)
            if kind == "quotation":
                self.quote(start, end)
            else:
                self.fill(start, end, _FILLS[kind])

    def quote(self, start: int, end: int) -> None:
        if start == self.start and _TITLE_ENDS.match(self.prompt, end):
            self.mask[start] = self.mask[end - 1] = " "  # The picture's title, so it is read.
        else:
            self.fill(start, end, '"')

    def close(self, opened: list[int], end: int) -> None:
        start, *dividers = opened
        self.brackets.append((start, end))
        first = _CHOICE_PREFIX.match(self.prompt, start).end()  # type: ignore[union-attr]
        if dividers or first > start + 1:
            self.atoms.append((start, end))
            self.fill(start, first, " ")
            self.fill(next((at for at in dividers if at >= first), end), end, " ")
