"""Apply changes to a prompt at character offsets, keeping a/an right."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .articles import article_for
from .syntax import Span, Syntax

_ARTICLE = re.compile(r"(?<![\w'’&./-])(?<!- )(an?)\s+\Z", re.IGNORECASE)


class Edit(NamedTuple):
    """Replace `start:end` with `before`, then the words with commas between them, then `after`."""

    start: int
    end: int
    words: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    weight: float | None = None


def apply_edits(prompt: str, syntax: Syntax, edits: Iterable[Edit]) -> tuple[str, tuple[Span, ...]]:
    """The new text, and the span of each word put into it."""
    pieces, spans = [], []
    cursor = length = 0
    for edit in _with_articles(prompt, syntax, sorted(edits, key=lambda edit: edit[:2])):
        opening, closing = ("", "") if edit.weight is None else ("(", f":{edit.weight:g})")
        lead = prompt[cursor : edit.start] + edit.before + opening
        at = length + len(lead)
        for word in edit.words:
            spans.append((at, at + len(word)))
            at += len(word) + 2
        pieces.append(lead + ", ".join(edit.words) + closing + edit.after)
        length += len(pieces[-1])
        cursor = max(cursor, edit.end)
    return "".join(pieces) + prompt[cursor:], tuple(spans)


def _with_articles(prompt: str, syntax: Syntax, edits: list[Edit]) -> list[Edit]:
    result: list[Edit] = []
    for at, edit in enumerate(edits):
        match = _ARTICLE.search(syntax.mask, max(0, edit.start - 40), edit.start)
        untouched = match and (not result or result[-1].end <= match.start())
        if match and untouched and not edit.before.startswith(",") and not syntax.atom_at(match.end(1)):
            # After a removal, the next word is one inserted there or the one that followed.
            words = next((e.words for e in edits[at : at + 2] if e.words and e.start <= edit.end), None)
            article = article_for(words[0] if words else prompt[edit.end : edit.end + 40])
            if article != match[1].lower():
                result.append(Edit(match.start() + 1, match.end(1), before=article[1:]))
        result.append(edit)
    return result
