"""Parentheses as ComfyUI's text encoder reads them: which pair up, and what weight they give."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...errors import EpigError

MAX_DEPTH = 100
_PARENTHESIS = re.compile(r"(?<!\\)[()]")
_WEIGHT = re.compile(r":([^():]+)\)$")


@dataclass(frozen=True)
class Group:
    """A pair of parentheses. Its text is `start + 1:stop`; `stop:end` is the weight and the `)`."""

    start: int
    stop: int
    end: int
    weight: float | None


@dataclass(frozen=True)
class Parentheses:
    groups: tuple[Group, ...] = ()
    unclosed: int | None = None
    """Where a `(` that nothing closes stands. Text added at the end would change its meaning."""
    broken: int | None = None
    """From here on the host ignores weights, because of an unclosed `(` or a stray `)`."""

    def weight_at(self, offset: int) -> float:
        weight = 1.0
        for group in self.groups:
            if group.start < offset <= group.stop:
                weight = weight * 1.1 if group.weight is None else group.weight
        return weight


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise EpigError(
            f"The prompt's brackets are nested more than {MAX_DEPTH} deep. "
            "Close or remove some, or write a weight such as (word:1.3)."
        )


def read_parentheses(prompt: str) -> Parentheses:
    groups, opened = [], []
    level, previous = 0, 0  # The host's level goes below zero after a stray ")".
    unclosed = stray = None
    for match in _PARENTHESIS.finditer(prompt):
        at = match.start()
        if match[0] == "(":
            unclosed = at if level == 0 else unclosed
            level += 1
            opened.append(at)
            check_depth(len(opened))
        else:
            level -= 1
            unclosed = None if level == 0 else unclosed
            if opened:
                groups.append(_group(prompt, opened.pop(), previous, at + 1))
            elif stray is None:
                stray = at
        previous = at
    groups.sort(key=lambda group: group.start)
    return Parentheses(tuple(groups), unclosed, unclosed if stray is None else stray)


def _group(prompt: str, start: int, tail: int, end: int) -> Group:
    match = _WEIGHT.search(prompt, tail, end)
    if match and match.start() > start + 1:
        try:
            return Group(start, match.start(), end, float(match[1]))
        except ValueError:
            pass  # An ordinary colon, as in "(style: ink)".
    return Group(start, end - 1, end, None)
