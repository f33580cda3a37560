"""Locate the subject that the artist typed."""

from __future__ import annotations

import re

from ...errors import EpigError, quoted
from .cues import cues
from .phrases import Phrase, widest_phrase
from .segments import Segments, read_segments
from .syntax import Span, Syntax

_PREPOSITIONS = cues("prepositions")


def named_phrase(prompt: str, syntax: Syntax, subject: str) -> tuple[Segments, Phrase]:
    """The noun phrase that holds the words of `subject`, even if they were taken for a credit."""
    for credits in (False, True):
        segments = read_segments(prompt, syntax.mask, keep_credits=credits)
        span = _locate(segments, syntax, subject)
        for clause in segments.clauses() if span else ():
            inside = [at for at, (a, b) in enumerate(clause.spans) if span and a < span[1] and b > span[0]]
            if inside:
                stop = next((at for at in inside[1:] if clause.words[at] in _PREPOSITIONS), inside[-1] + 1)
                return segments, widest_phrase(clause, stop - 1)
    raise EpigError(
        f"The subject {quoted(subject)} is not in the prompt (quotations, comments and LoRA tags do not count). "
        "Type words from the prompt, or leave the subject empty to have it found."
    )


def _locate(segments: Segments, syntax: Syntax, subject: str) -> Span | None:
    wanted = re.findall(r"[^\W_]+", subject[:200])
    if not wanted:
        return None
    edge = "" if wanted[0][0] >= "\u0e00" else r"[^\W_]"  # Thai, Chinese and Japanese have no spaces.
    # "the dog" also finds "a dog".
    for words in (wanted, wanted[1:]) if wanted[0].lower() in ("a", "an", "the") and wanted[1:] else (wanted,):
        body = r"[\W_]{1,40}".join(words)
        pattern = re.compile(f"(?<!{edge}){body}(?!{edge})" if edge else body, re.IGNORECASE)
        if match := pattern.search(segments.text):
            return match.span()
        for start, end in syntax.atoms:  # A wildcard, or a later option of a choice.
            if segments.prompt[start] in "_{[$" and pattern.search(segments.prompt, start, end):
                return start, end
    return None
