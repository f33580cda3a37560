"""Choose the noun phrase that holds the subject, looking past media, framing, quantities and tags.

This needs no parser, so only the few words of the chosen phrase are parsed afterwards.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from .cues import cues
from .nouns import ANIMATE, CONCRETE, is_first_name, is_modifier, is_name_word, word_class
from .segments import Segments, Tokens

MAX_WORDS = 24
MAX_CLAUSES = 60
DETERMINERS = cues("determiners")
PREPOSITIONS = cues("prepositions")
MEDIA = cues("media")
STYLES = cues("media", "styles")
_SHOWING = cues("showing")
_STOPS = cues("prepositions", "clause_words", "pronouns", "showing")
_GRAMMAR = _STOPS | cues("determiners", "links", "numbers", "intensifiers", "postdeterminers") | {"'s", "'"}
_QUANTITIES = cues("quantities")
_REQUESTS = cues("requests")
_OPENINGS = frozenset({"there", "here", "this", "it", "these"})
_COPULAS = frozenset({"is", "are", "was", "were", "'s"})
_DEPICTABLE = cues("depictable_media")
_STYLE_PHRASES = cues("style_phrases")
_FOREIGN = cues("foreign")
_LATIN = re.compile(r"[a-zß-ɏ]")


class Rank(IntEnum):
    LAST_RESORT = 0  # a logo, or the place of "in a forest"
    VAGUE = 1  # an idea, a body part or an unknown word
    THING = 2
    CERTAIN = 3  # a creature, or anything that an article or "photo of" introduces


@dataclass(frozen=True)
class Phrase:
    """Words `start:stop` of a clause. `frame` is the word before the "of" that led to them."""

    clause: Tokens
    start: int
    stop: int
    rank: Rank
    frame: str = ""

    def window(self) -> list[str]:
        """What the parser is given: two more words tell "a dog walks" from "dog walks"."""
        return [text.replace("_", "-") for text in self.clause.texts[self.start : self.stop + 2]]


@lru_cache(maxsize=16_384)
def is_content(word: str) -> bool:
    """Whether a word could name the subject."""
    if word in STYLES or word in _GRAMMAR or is_modifier(word) or not _LATIN.match(word):
        return False
    if "_" in word or "-" in word:
        parts = re.split("[-_]", word)
        styled = parts[-1] in STYLES or parts[0] in ("score", "source", "rating")
        return not styled and " ".join(parts) not in _STYLE_PHRASES
    return True


def choose_phrase(segments: Segments) -> Phrase | None:
    best = None
    patience = MAX_CLAUSES
    for phrase in phrases(segments):
        if best is None or phrase.rank > best.rank:
            if best and best.rank is Rank.THING and not _has_person(phrase):
                continue
            best = phrase
            if best.rank is Rank.CERTAIN:
                break
            patience = 4 if best.rank is Rank.THING else patience
        patience -= 1
        if not patience:
            break
    return best


def _has_person(phrase: Phrase) -> bool:
    words = phrase.clause.words[phrase.start : phrase.stop]
    return bool(phrase.frame) or any(word_class(word) == "person" for word in words[-2:])


def phrases(segments: Segments) -> Iterator[Phrase]:
    """Every candidate, in the order written."""
    for clause in islice(segments.clauses(), MAX_CLAUSES):
        if not _is_foreign(clause.words):
            yield from _in_clause(clause)


def _is_foreign(words: list[str]) -> bool:
    if _FOREIGN.isdisjoint(words):
        return False
    foreign = sum(word in _FOREIGN for word in words)
    unknown = sum(is_name_word(word) and word not in _FOREIGN and not is_first_name(word) for word in words)
    english = sum(word in _GRAMMAR and word != "a" for word in words)
    return not english and unknown > 0 and foreign + (words[0] in _FOREIGN) >= 2


def _in_clause(clause: Tokens) -> Iterator[Phrase]:
    words = clause.words
    if " ".join(words) in _STYLE_PHRASES:
        return
    start, frame, fronted = _skip_opening(words), "", False
    while start < min(len(words), 3 * MAX_WORDS):
        stop = _phrase_end(words, start)
        following = words[stop] if stop < len(words) else ""
        content = [word for word in words[start:stop] if is_content(word)]
        last = words[stop - 1] if stop > start else ""
        if following in _SHOWING and _frames(words[start:stop], following, content):
            if content or last in _DEPICTABLE:
                yield Phrase(clause, start, stop, Rank.LAST_RESORT)
            start, frame, fronted = stop + 1, last or "of", False
            continue
        if content and words[start] != "no":
            rank = Rank.LAST_RESORT if fronted else _rank(words[start:stop], content, frame, following)
            yield Phrase(clause, start, stop, rank, frame)
            if not fronted:
                return
        elif last in _DEPICTABLE:
            yield Phrase(clause, start, stop, Rank.LAST_RESORT)
        elif last in _QUANTITIES or (is_modifier(last) and word_class(last) in CONCRETE and words[start] in DETERMINERS):
            yield Phrase(clause, start, stop, Rank.VAGUE)
        if following in _STOPS:
            start, fronted = stop + 1, not (following in _COPULAS or (following in ("with", "from") and last in MEDIA))
        else:
            # A new article with no preposition: "in the rain a courier runs".
            start, fronted = max(stop, start + 1), fronted and not content


def _skip_opening(words: list[str]) -> int:
    """Pass over "there is" and "please draw me"."""
    if len(words) > 2 and words[0] in _OPENINGS and words[1] in _COPULAS:
        return 2
    start = 0
    while start < len(words) - 1 and words[start] in _REQUESTS:
        start += 1
    return start if words[start] in DETERMINERS else 0


def _phrase_end(words: list[str], start: int) -> int:
    end = min(len(words), start + MAX_WORDS)
    for at in range(start, end):
        word = words[at]
        if word in _STOPS:
            return at
        if word in DETERMINERS and at > start and words[at - 1] not in DETERMINERS:
            return at
    return end


def _frames(words: list[str], following: str, content: list[str]) -> bool:
    """Whether `words` only introduce what follows, as "an oil painting" and "a group" do."""
    if not content:
        return True
    for noun, verb in zip(words, words[1:-1], strict=False):
        if word_class(noun) in ANIMATE and verb.endswith("ing") and verb not in STYLES:
            return False  # "a woman taking photos of birds"
    last = words[-1]
    if last.endswith("ed") and len(words) > 1:
        last = words[-2]
    if last in STYLES or last.rpartition("-")[2] in MEDIA:
        return following == "of" or word_class(content[-1]) not in ANIMATE
    return following == "of" and (last in _QUANTITIES or last in ("face", "head", "body", "figure"))


def _rank(words: list[str], content: list[str], frame: str, following: str) -> Rank:
    classes = {word_class(word) for word in content}
    if frame or words[0] in DETERMINERS:
        return Rank.CERTAIN if classes & CONCRETE or words[-1] not in STYLES else Rank.VAGUE
    if word_class(content[-1]) in ("person", "animal") or (len(content) > 1 and is_first_name(content[0])):
        return Rank.CERTAIN
    if classes & {"person", "animal", "name", "scene", "object"}:
        return Rank.CERTAIN if following else Rank.THING
    return Rank.THING if following else Rank.VAGUE
