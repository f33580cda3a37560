"""List the noun phrases that could hold the subject, looking past media, framing and quantities."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .content import DETERMINERS, MEDIA, content_of, is_foreign, is_style, styled
from .cues import cues
from .nouns import ANIMATE, CONCRETE, is_modifier, verb_stem, word_class
from .rank import Rank, rank_of
from .segments import Segments, Tokens

MAX_WORDS = 24
MAX_CLAUSES = 40
PRONOUNS = cues("subject_pronouns")
_SHOWING = cues("showing")
_STOPS = cues("prepositions", "clause_words", "pronouns", "showing")
_QUANTITIES = cues("quantities")
_REQUESTS = cues("requests")
_DEPICTABLE = cues("depictable")
_NUMBERS = cues("numbers")
_ACTS = cues("acts")
_PARTS = cues("portrayed_parts")
_OPENINGS = frozenset({"there", "here", "this", "it", "these"})
_COPULAS = frozenset({"is", "are", "was", "were", "'s"})


class Phrase(NamedTuple):
    """Words `start:stop` of a clause, with the indices of those that could be the subject's noun."""

    clause: Tokens
    start: int
    stop: int
    content: list[int]
    rank: Rank
    frame: str = ""
    """The word before the "of" that led to the phrase."""

    def window(self) -> list[str]:
        """What the parser is given: two more words tell "a dog walks" from "dog walks"."""
        return [text.replace("_", "-") for text in self.clause.texts[self.start : self.stop + 2]]


def phrases(segments: Segments) -> Iterator[Phrase]:
    """Every candidate, in the order written."""
    for clause in islice(segments.clauses(), MAX_CLAUSES):
        if not is_foreign(clause.words):
            yield from _in_clause(clause)


def _in_clause(clause: Tokens) -> Iterator[Phrase]:
    """Walk from phrase to phrase. A `fronted` one gives the setting, as in "in the rain, a courier"."""
    words = clause.words
    if words[0] in PRONOUNS and len(words) > 1:
        yield Phrase(clause, 0, 1, [0], Rank.THING)
        return
    skip = styled(words[: 4 * MAX_WORDS])
    start, frame = _skip_opening(words), ""
    fronted, only_media = _is_participial(words), False
    start += fronted
    while start < min(len(words), 3 * MAX_WORDS):
        stop = _phrase_end(words, start, skip)
        following = words[stop] if stop < len(words) else ""
        content = content_of(words, start, stop, skip)
        last = words[stop - 1] if stop > start else ""
        if following in _SHOWING and _frames(words, start, stop, content, skip):
            if content or last in _DEPICTABLE:
                yield Phrase(clause, start, stop, content or [stop - 1], Rank.LAST_RESORT)
            start, frame = stop + 1, last or frame or following
            fronted = fronted and last not in MEDIA and following == "of"
            continue
        if not (last in MEDIA and following in ("from", "for") and not content and stop + 2 < len(words)):
            content = _with_last_nouns(words, start, stop, content, skip)
        scene = bool(content) and words[content[-1]] == "scene"  # "A scene where a fox sleeps"
        if content and words[start] != "no":
            rank = rank_of(words, start, stop, content, bool(frame))
            if fronted and rank is Rank.CERTAIN:
                rank = Rank.THING if only_media and words[start] in DETERMINERS else Rank.VAGUE
            elif fronted:
                rank = Rank.LAST_RESORT
            yield Phrase(clause, start, stop, content, rank, frame)
            if rank > Rank.VAGUE and not fronted and not scene:
                return
        only_media = not content and (only_media or any(word in MEDIA for word in words[start:stop]))
        if following in _STOPS:
            # What follows a preposition is the setting, unless only a medium came before.
            leads_on = following in ("with", "from", "as", "for") and (not content or scene) and last
            start, fronted = stop + 1, not (leads_on or following in _COPULAS or following == "where")
            frame = last if leads_on and last in ("portrait", "selfie") else frame
            if following in ("that", "which") and start < len(words) and words[start] not in _STOPS:
                start += 1  # Its verb.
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


def _is_participial(words: list[str]) -> bool:
    """Whether a clause only adds to another, as "casting a warm glow" does."""
    verb = words[0].endswith("ing") and not is_style(words[0]) and words[0] not in _SHOWING
    return verb and len(words) > 1 and words[1] in DETERMINERS and verb_stem(words[0]) is not None


def _phrase_end(words: list[str], start: int, skip: set[int]) -> int:
    end = min(len(words), start + MAX_WORDS)
    for at in range(start, end):
        word = words[at]
        if word in _STOPS and at not in skip and not (word == "but" and at > start and is_modifier(words[at - 1])):
            return at
        if word in DETERMINERS and at > start and words[at - 1] not in DETERMINERS:
            return at
    return end


def _frames(words: list[str], start: int, stop: int, content: list[int], skip: set[int]) -> bool:
    """Whether the words only introduce what follows, as "an oil painting" and "a group" do."""
    last = words[stop - 1]
    if not content:
        return True
    for at in content:
        if at < stop - 2 and word_class(words[at]) in ANIMATE and _is_verb(words[at + 1]):
            return False  # "a woman taking photos of birds"
    if last.endswith("ed") and stop - start > 1 and words[stop - 2] in MEDIA:
        last = words[stop - 2]
    if is_style(last) or stop - 1 in skip:
        return words[stop] == "of" or word_class(words[content[-1]]) not in ANIMATE
    rest = words[stop + 1 : stop + 3]
    if last[:5] in ("portr", "illus", "photo", "paint") and word_class(last) is None:
        return True  # A misspelt medium.
    if rest and rest[0] in _NUMBERS and (len(rest) == 1 or rest[1] in _STOPS or rest[1] in _ACTS):
        return False  # "a family of four"
    return words[stop] == "of" and (last in _QUANTITIES or last in _PARTS)


def _is_verb(word: str) -> bool:
    return word.endswith(("ing", "s")) and not is_style(word) and word != "'s"


def _with_last_nouns(words: list[str], start: int, stop: int, content: list[int], skip: set[int]) -> list[int]:
    """Add nouns that are mostly something else: "a movie poster", "the train engine", "a white"."""
    article = start < stop and words[start] in DETERMINERS
    for at in range(start, stop):
        if words[at] not in _DEPICTABLE or at in skip:
            continue
        medium, final = words[at] in MEDIA, at > max(content, default=-1)
        before = word_class(words[content[-1]]) if content and final else None
        # "a dog logo" shows a dog.
        pictured = medium and (before in ("person", "animal") or (before in CONCRETE and content[-1] == at - 1))
        if (article or (medium and final)) and not pictured:
            return sorted([*content, at])
    last = stop - 1
    if not content and article and last not in skip and not is_style(words[last]):
        return [last] if is_modifier(words[last]) and word_class(words[last]) else []
    return content
