"""Choose the offsets at which adjectives, tags and clauses can be added without harm."""

from __future__ import annotations

import re
from functools import lru_cache

from ...lexicon.wordnet import noun_class
from .content import GRAMMAR
from .edits import Edit
from .nouns import is_modifier, verb_stem
from .roles import Layout
from .syntax import Syntax

CHUNK = 75
"""Tokens in the first chunk of CLIP's input, which alone gives the pooled vector."""
# CLIP's tokenizer is not loaded to enrich. Counting these pieces errs on the high side.
_PIECE = re.compile(r"[A-Za-z]{1,5}|[!-~]|(?=[^\s!-~])|\S")
_RUN = re.compile(r"\S{1,40}")
_LETTERS = re.compile(r"[a-z]+")
_NO_COMMA = re.compile(r"(?:very|really|extremely|incredibly|insanely|highly|\w+(?:ful|ing|ous|al|ed)ly)\b", re.I)


def adjectives_at(prompt: str, syntax: Syntax, offset: int, words: tuple[str, ...]) -> Edit | None:
    """Words before the word at `offset`, or None if that is in a quotation or well inside a choice."""
    if atom := syntax.atom_at(offset):
        if syntax.mask[atom[0] : offset].strip() or prompt[atom[0]] not in "{[$":
            return None
        offset = atom[0]
    word = offset
    # Step out of brackets that open here: the artist weighted their own words, not ours.
    for at in range(offset - 1, -1, -1):
        if prompt[at] not in "([{\\ " or syntax.atom_at(at + 1):
            break
        offset = at if prompt[at] != " " else offset
    previous = prompt[offset - 1 : offset]
    lead = syntax.mask[max(0, offset - 40) : offset].rstrip(" ")
    if prompt[word].isupper() and (not lead or lead[-1] in ".!?\n"):
        words = (words[0][0].upper() + words[0][1:], *words[1:])
    after = ", " if _NO_COMMA.match(prompt, word) else " "
    return Edit(offset, offset, words, " " if previous.isalnum() or previous in tuple(")]}>") else "", after)


def tags_after(prompt: str, layout: Layout, offset: int, words: tuple[str, ...]) -> Edit:
    """Words as tags of their own, after the tag that `offset` is in."""
    end = _end_of(layout, max(span for span in layout.segments.spans if span[0] <= offset))
    unclosed = layout.syntax.parentheses.unclosed
    if end is None or (unclosed is not None and end > unclosed):
        return _at_start(prompt, words)
    return Edit(end, end, words, ", ")


def clauses(prompt: str, layout: Layout, words: tuple[str, ...], added: str) -> Edit:
    """Words at the prompt's end, or at the last break that leaves them in the first chunk.

    `added` is all the text that is being inserted, these words included.
    """
    counted = _without_comments(prompt, layout.syntax)
    reach = _reach(counted, CHUNK - sum(map(_cost, added.split())))
    first = layout.subject.end if layout.subject and layout.subject.end <= layout.syntax.limit else 0
    if first > reach and first > _reach(counted, CHUNK + 25):
        reach = len(prompt)  # The subject is not in the first chunk either.
    segments, limit = layout.segments, min(reach, layout.syntax.limit)
    fallback = None
    for span in reversed(segments.spans):
        if span[1] < first:
            break
        if span[0] >= limit or (end := _end_of(layout, span)) is None or end > limit:
            continue
        if layout.syntax.mask[span[1] : span[1] + 1] != "," or limit == len(prompt):
            return Edit(end, end, words, ", ")
        # Better the end of a sentence than a comma inside one.
        if fallback is None and segments.clause_end(span[0]) == span[1]:
            fallback = Edit(end, end, words, ", ")
    return fallback or _at_start(prompt, words)


def _without_comments(prompt: str, syntax: Syntax) -> str:
    """The prompt with its comments blanked, since they are stripped before CLIP reads it."""
    parts, done = [], 0
    for start, end in syntax.atoms:
        if syntax.mask[start:end].isspace():
            parts += [prompt[done:start], " " * (end - start)]
            done = end
    return "".join(parts) + prompt[done:]


def _reach(prompt: str, tokens: int) -> int:
    """An offset up to which the prompt has at most so many tokens."""
    if prompt.isascii() and len(prompt) <= tokens:
        return len(prompt)
    for match in _RUN.finditer(prompt):
        tokens -= _cost(match[0])
        if tokens < 0:
            return match.start()
    return len(prompt)


@lru_cache(maxsize=16_384)
def _cost(run: str) -> int:
    """A high guess at the tokens in text with no spaces. CLIP cuts names and rare words into short pieces."""
    rare = sum(map(_is_rare, _LETTERS.findall(run.lower())))
    return len(_PIECE.findall(run)) + rare


def _is_rare(word: str) -> bool:
    known = len(word) < 4 or word in GRAMMAR or is_modifier(word) or verb_stem(word)
    return not known and noun_class(word) in (None, "name")


def _end_of(layout: Layout, span: tuple[int, int]) -> int | None:
    """The offset after a segment's last word and any brackets round it; None if it is blank."""
    text = layout.syntax.mask[span[0] : span[1]].rstrip()
    return layout.syntax.way_out(span[0] + len(text)) if text else None


def _at_start(prompt: str, words: tuple[str, ...]) -> Edit:
    rest = prompt.lstrip()
    if rest[:1].isupper() and rest.rstrip().endswith("."):
        return Edit(0, 0, (words[0][0].upper() + words[0][1:], *words[1:]), after=". ")
    after = "" if not rest or rest[0] == "," else ",\n" if rest[0] == "#" else ", "
    return Edit(0, 0, words, after=after)
