"""The subject's place in the prompt, and the place where adjectives go."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...lexicon.wordnet import noun_class
from .cues import cues
from .kinds import Kind, kind_of
from .nouns import word_class
from .phrases import Phrase
from .segments import Segments
from .traits import PRONOUNS

_COUNT_TAG = re.compile(
    r"\b(?:[1-9]\+?|multiple[ _])(?:girl|boy|other|woman|women|man|men)s?\b(?!-)|\b1 (?:girl|boy)(?= *(?:,|$))"
)
_LEADING = cues("determiners", "numbers", "postdeterminers")
_NUMBERS = cues("numbers")
_POSSESSIVES = ("'s", "'")
_LARGE_NUMBERS = ("dozen", "hundred", "thousand", "million")
_UNITS = cues("units")


@dataclass(frozen=True)
class Subject:
    """Character offsets: the phrase is `start:end`, and adjectives go in at `opening`."""

    start: int
    opening: int
    head_start: int
    end: int
    kind: Kind
    is_tag: bool


def count_tag(segments: Segments) -> Subject | None:
    """A booru tag such as `1girl`, which says what the subject is wherever it stands."""
    match = _COUNT_TAG.search(segments.lower)
    return Subject(match.start(), match.start(), *match.span(), "person", True) if match else None


def opening_of(words: list[str], start: int, head: int) -> int:
    """The word before which adjectives go: after articles, numbers, possessives and superlatives."""
    at = start
    while at < head and (words[at] in _LEADING or words[at].isdigit() or words[at][0] == '"'):
        # In "a 26 year old man" and "two story houses" the number is part of an adjective.
        measures = words[at + 1] in _UNITS or (at > start and words[at - 1] in ("a", "an"))
        if measures and (words[at] in _NUMBERS or words[at].isdigit()) and words[at] not in _LARGE_NUMBERS:
            break
        at += 1
    for later in range(at, head):
        if words[later] in _POSSESSIVES and noun_class(f"{words[later - 1]}'s_{words[head]}") is None:
            return opening_of(words, later + 1, head)
    if words[at] == "most" and at + 2 <= head:
        return at + 2
    superlative = words[at].endswith("est") and at > start and words[at - 1] == "the" and not word_class(words[at])
    return at + 1 if superlative and at < head else at


def subject_of(phrase: Phrase, animate: bool, segments: Segments) -> Subject:
    (_, words, spans), start, head = phrase
    opening = opening_of(words, start, head)
    bare = opening == 0 and head == len(words) - 1
    # An aside names a character's series: "saber \(fate\)".
    listed = (len(words) <= 2 and len(segments.spans) > 2) or (animate and segments.has_aside(spans[head][1]))
    is_tag = "_" in words[head] or words[head] in PRONOUNS or (bare and listed)
    return Subject(spans[start][0], spans[opening][0], *spans[head], kind_of(phrase, animate), is_tag)
