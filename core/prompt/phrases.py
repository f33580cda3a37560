"""Choose the noun phrase that holds the subject, looking past media, framing, quantities and tags.

This needs no parser, so only the few words of the chosen phrase are parsed afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from ...lexicon.wordnet import word_lists
from .content import DETERMINERS, MEDIA, content_of, is_foreign, is_style, styled
from .cues import cues
from .nouns import ANIMATE, CONCRETE, is_first_name, is_modifier, verb_stem, word_class
from .segments import Segments, Tokens

MAX_WORDS = 24
MAX_CLAUSES = 40
_PATIENCE = 3  # How many more phrases may outrank a plain thing.
PRONOUNS = cues("subject_pronouns")
_SHOWING = cues("showing")
_STOPS = cues("prepositions", "clause_words", "pronouns", "showing")
_QUANTITIES = cues("quantities")
_REQUESTS = cues("requests")
_DEPICTABLE = cues("depictable")
_NUMBERS = cues("numbers")
_ACTS = cues("acts")
_GENRES = cues("genre_words")
_PARTS = cues("portrayed_parts")
_OPENINGS = frozenset({"there", "here", "this", "it", "these"})
_COPULAS = frozenset({"is", "are", "was", "were", "'s"})


class Rank(IntEnum):
    LAST_RESORT = 0  # a medium, or a vague word after a preposition
    VAGUE = 1  # an idea, a genre, a body part, an unknown word, or the place of "in a forest"
    THING = 2
    CERTAIN = 3  # a creature, or anything that an article or "photo of" introduces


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


def choose_phrase(segments: Segments) -> Phrase | None:
    best = None
    patience = MAX_CLAUSES
    for phrase in phrases(segments):
        patience -= 1
        if is_character_tag(phrase, segments) and (best is None or best.rank < Rank.THING):
            return phrase
        if best is None or (phrase.rank > best.rank and (best.rank < Rank.THING or _displaces(phrase))):
            best = phrase
            patience = _PATIENCE if best.rank is Rank.THING else patience
        if best.rank is Rank.CERTAIN or not patience:
            break
    return None if best and _is_noise(best, segments) else best


def is_character_tag(phrase: Phrase, segments: Segments) -> bool:
    r"""Booru tags give a character's series in escaped parentheses: "saber \(fate\)"."""
    end = phrase.clause.spans[-1][1]
    tagged = segments.text[end : end + 2].lstrip(" _")[:1] == "~"
    return tagged and phrase.content[-1] == len(phrase.clause.words) - 1 and phrase.clause.words[0] not in DETERMINERS


def _is_noise(phrase: Phrase, segments: Segments) -> bool:
    """A lone unknown word, or a vague one far down a list of style tags, is no subject."""
    words = phrase.clause.words
    found = word_class(words[phrase.content[-1]])
    if len(words) == 1 and found is None:
        return not (is_first_name(words[0]) or "_" in words[0])
    late = len(segments.spans) > 3 and phrase.clause.spans[0][0] >= segments.spans[3][0]
    return late and phrase.rank <= Rank.VAGUE and found not in ("body", "clothing", "time", "scene")


def _displaces(phrase: Phrase) -> bool:
    """Whether a phrase is a likelier subject than a thing named before it."""
    words = phrase.clause.words
    introduced = words[phrase.start] in ("a", "an")
    creature = word_class(words[phrase.content[-1]]) in ("person", "animal")
    return (
        phrase.frame in MEDIA
        or phrase.frame in _SHOWING
        or (creature and (introduced or phrase.stop < len(words) or phrase.stop > 1))
    )


def phrases(segments: Segments) -> Iterator[Phrase]:
    """Every candidate, in the order written."""
    for clause in islice(segments.clauses(), MAX_CLAUSES):
        if not is_foreign(clause.words):
            yield from _in_clause(clause)


def _in_clause(clause: Tokens) -> Iterator[Phrase]:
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
            start, frame, fronted = (
                stop + 1,
                last or frame or following,
                fronted and last not in MEDIA and following == "of",
            )
            continue
        if not (last in MEDIA and following in ("from", "for") and not content and stop + 2 < len(words)):
            content = _with_last_nouns(words, start, stop, content, skip)
        scene = bool(content) and words[content[-1]] == "scene"  # "A scene where a fox sleeps"
        if content and words[start] != "no":
            rank = _rank(words, start, stop, content, frame)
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
    if rest and rest[0] in _NUMBERS and (len(rest) == 1 or rest[1] in _STOPS or rest[1] in _ACTS):
        return False  # "a family of four"
    return words[stop] == "of" and (last in _QUANTITIES or last in _PARTS)


def _is_verb(word: str) -> bool:
    return word.endswith(("ing", "s")) and not is_style(word) and word != "'s"


def _with_last_nouns(words: list[str], start: int, stop: int, content: list[int], skip: set[int]) -> list[int]:
    """Add nouns that are mostly something else: "a movie poster", "the train engine", "a brave"."""
    article = start < stop and words[start] in DETERMINERS
    for at in range(start, stop):
        if words[at] in _DEPICTABLE and at not in skip and (article or words[at] in MEDIA):
            before = word_class(words[content[-1]]) if content and content[-1] < at else None
            pictured = words[at] in MEDIA and (
                before in ("person", "animal") or (before in CONCRETE and content[-1] == at - 1)
            )
            if not pictured:
                return sorted([*content, at])
    last = stop - 1
    if not content and article and last not in skip and not is_style(words[last]):
        return [last] if is_modifier(words[last]) and word_class(words[last]) else []
    return content


def _rank(words: list[str], start: int, stop: int, content: list[int], frame: str) -> Rank:
    noun, last = words[content[-1]], words[stop - 1]
    # "giant" and "alien" are creatures only at the end of the phrase.
    classes = {
        word_class(words[at]) for at in content if at == content[-1] or words[at] not in word_lists()["adjectives"]
    }
    if noun in ("scene", "scenery", "background"):
        return Rank.VAGUE if stop - start == 1 or noun == "background" else Rank.THING
    if classes == {"body"} and "," in words[start:stop]:
        return Rank.VAGUE  # "an extremely delicate and beautiful, detailed eyes"
    if frame or words[start] in DETERMINERS or words[start] in _NUMBERS:
        return Rank.CERTAIN if classes & CONCRETE or not is_style(last) else Rank.VAGUE
    if last in _GENRES or (noun in _DEPICTABLE and len(content) == 1 and stop - start > 2):
        return Rank.VAGUE  # "wildlife photography", "vehicle focus"
    named = len(content) > 1 and is_first_name(words[content[0]])
    if named or (classes & {"person", "animal"} and word_class(noun) not in ("scene", "abstract")):
        return Rank.CERTAIN
    continued = stop < len(words) or (last.endswith("ing") and is_modifier(last))
    if classes & {"person", "animal", "name", "scene", "object"}:
        return Rank.CERTAIN if continued and not is_style(last) else Rank.THING
    return Rank.THING if continued or len(content) > 2 or ("_" in noun and word_class(noun) is None) else Rank.VAGUE
