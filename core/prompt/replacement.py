"""Swap or remove some of the artist's own words, when they ask for that."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .edits import Edit
from .nouns import is_modifier
from .roles import Roles
from .syntax import Span

_JOINER = re.compile(r" *(?:,|,? and\b) *| +")
_JOINER_BEFORE = re.compile(r"(?: *,| *,? and| +(?:is|are|very))? *\Z")
_CLOSER = re.compile(r" *(?:: *[\d.]+ *)?[)\]]")
_BREAKS = ",.;!?|\n"


def replacements(roles: Roles, replace: Mapping[str, str]) -> list[Edit]:
    """Choices and schedules are left alone, and the subject's noun is never removed."""
    prompt, layout = roles.prompt, roles.layout
    edits = []
    removals: list[Span] = []
    for word, start, end in layout.segments.word_spans():
        new = replace.get(word)
        if new is None or layout.syntax.atom_at(end) or layout.syntax.atom_at(start):
            continue
        if new:
            edits.append(Edit(start, end, (new[0].upper() + new[1:] if prompt[start].isupper() else new,)))
        elif not (layout.subject and layout.subject.head_start <= start < layout.subject.end):
            start, end = _with_brackets(prompt, start, end)
            if removals and _JOINER.fullmatch(prompt, removals[-1][1], start):
                start, end = _with_brackets(prompt, removals.pop()[0], end)
            removals.append((start, end))
    return edits + [Edit(*_with_joiner(prompt, layout.syntax.mask, *span)) for span in removals]


def _with_brackets(prompt: str, start: int, end: int) -> Span:
    """Widen a span over the brackets that hold nothing else: "(smiling:1.2)"."""
    while True:
        left = len(prompt[max(0, start - 4) : start].rstrip(" ")) + max(0, start - 4) - 1
        closer = _CLOSER.match(prompt, end)
        if left < 0 or prompt[left] not in "([" or prompt[left - 1 : left] == "\\" or not closer:
            return start, end
        start, end = left, closer.end()


def _with_joiner(prompt: str, mask: str, start: int, end: int) -> Span:
    """Widen a span over the one space, comma or "and" that would be left stranded."""
    if prompt[end : end + 1] == "_":
        return start, end + 1
    if prompt[start - 1 : start] == "_":
        return start - 1, end
    near = max(0, start - 40)
    before, after = mask[near:start].rstrip(" "), mask[end : end + 40].lstrip(" ")
    left = _JOINER_BEFORE.search(prompt, near, start).start()  # type: ignore[union-attr]
    joiner = _JOINER.match(prompt, end)
    right = joiner.end() if joiner else end
    if not before or before[-1] in _BREAKS[1:] or prompt[start - 1] in "([":
        return start, right
    previous = before.split()[-1].lower() if before.split() else ""
    if previous in ("a", "an", "the", "of"):
        return start, right
    if after[:1].isalnum() and not after.startswith("and ") and before[-1] == ",":
        listed = is_modifier(previous[:-1]) and any(a in before.lower().split()[-4:] for a in ("a", "an", "the"))
        return (left, end) if listed else (start, right)
    return left, end
