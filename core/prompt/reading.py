"""The run of words in which the subject is sought: the prompt's opening, less credits and EPIG's own words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .content import DETERMINERS, is_foreign
from .cues import cues
from .nouns import descriptors, is_modifier
from .segments import Segments, Tokens

MAX_READ = 64
"""Words and marks."""
_AFTER_NOUNS = cues("prepositions", "clause_words", "acts")

Place = tuple[Tokens, int]
"""A clause, and the index of a word in it."""


class Reading(NamedTuple):
    texts: list[str]
    """Words as written, and marks: "," or "." between clauses, "(" where a weight opens, "~" for an aside."""
    places: dict[int, Place]
    """Where each word stands, by its index in `texts`."""


def read_opening(segments: Segments) -> Reading:
    """A prompt and its enriched form read the same, so both have the same subject."""
    texts: list[str] = []
    places: dict[int, Place] = {}
    prompt, weighted, done = segments.prompt, "(" in segments.prompt, 0
    for clause in segments.clauses():
        own = () if is_foreign(clause.words) else own_words(clause.words)
        if not own:
            continue
        spans = clause.spans
        if texts:
            texts.append("." if "." in segments.text[done : spans[0][0]] else ",")
        for at in own[:MAX_READ]:
            if weighted and at > own[0] and "(" in prompt[spans[at - 1][1] : spans[at][0]]:
                texts.append("(")
            places[len(texts)] = clause, at
            texts.append(clause.texts[at])
        done = spans[-1][1]
        if segments.has_aside(done):
            texts.append("~")
        if len(texts) >= MAX_READ:
            break
    return Reading(texts[:MAX_READ], places)


def own_words(words: list[str]) -> Sequence[int]:
    """The indices of a clause's words, less the descriptors of EPIG's pool and the commas between adjectives."""
    added = descriptors()
    if " ".join(words) in added:
        return ()
    if added.isdisjoint(words) and "," not in words:
        return range(len(words))
    own: list[int] = []
    for at, word in enumerate(words):
        if word != "," and (word not in added or (own and _is_noun(words[own[-1]], words[at + 1 : at + 2]))):
            own.append(at)
    return own


def _is_noun(previous: str, following: list[str]) -> bool:
    """Whether a descriptor ends a noun phrase that has no other noun: "a sick patient in bed"."""
    return (previous in DETERMINERS or is_modifier(previous)) and _AFTER_NOUNS.issuperset(following)
