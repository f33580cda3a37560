"""Finds what stirs the subject: a cause if its sentence gives one, and otherwise the place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .lists import class_of, listed
from .phrases import Phrase, heads_a_phrase, phrase_at
from .pipeline import Word

_CAUSES, _PLACES, _REACTIONS = listed("causes"), listed("place_prepositions"), listed("reactions")
_OPENERS = frozenset(words.split()[0] for words in _CAUSES | _PLACES)
_LONGEST_OPENER = 5  # words, as in "in the middle of"
_AFTER_REACTIONS = ("by", "at", "of", "over", "about", "from")  # "startled by a bell"
_NOT_PLACES, _STYLES = listed("not_places"), listed("media", "styles")
_PLACE_FIT = {"scene": 4, "time": 3, "object": 2, "abstract": 1, None: 1}
_REACH = 80  # words either side of the subject


@dataclass(frozen=True)
class Stimulus:
    """By the indices of its words. In "in a dark room" they are 0, 2 and 3."""

    first: int
    opening: int | None  # an inserted adjective goes before this word
    last: int


def find_stimulus(words: Sequence[Word], subject: Phrase, sentence: range) -> Stimulus | None:
    """Look after the subject first, and then before it."""
    after = range(subject.head + 1, min(sentence.stop, subject.head + _REACH))
    before = range(max(sentence.start, subject.first - _REACH), subject.first)
    for region in (after, before):
        for cause in _causes(words, region):
            return cause
    places = [place for region in (after, before) for place in _places(words, region)]
    return max(places, key=lambda place: place[0])[1] if places else None


def _causes(words: Sequence[Word], region: range) -> Iterator[Stimulus]:
    for at in region:
        word = words[at]
        follows_reaction = at > 0 and word.lower in _AFTER_REACTIONS and words[at - 1].lower in _REACTIONS
        opens_clause = word.lower == "as" and word.role == "mark"  # "as a puppy licks her"
        rest = at + (1 if follows_reaction or opens_clause else _opener_length(words, at, _CAUSES))
        if at < rest < region.stop and words[rest].text[0].isalnum():
            noun = _noun_from(words, rest, region.stop)
            if noun is None or words[noun].lower not in _NOT_PLACES:  # not "smiling at the camera"
                opening = None if noun is None else phrase_at(words, noun, animate=False).opening
                ends = (end for end in range(rest, region.stop) if words[end].text in ",.;!?" and end > (noun or 0))
                yield Stimulus(at, opening, next(ends, region.stop) - 1)


def _places(words: Sequence[Word], region: range) -> Iterator[tuple[int, Stimulus]]:
    """With how well each fits: a setting ("in a room") better than a thing ("on a chair")."""
    for at in region:
        rest = at + _opener_length(words, at, _PLACES)
        noun = _noun_from(words, rest, region.stop) if rest > at else None
        if noun is None or words[noun].lower in _NOT_PLACES:
            continue
        noun_class = class_of(words[noun].lower)
        fit = _PLACE_FIT.get(noun_class, 0) if words[noun].lower not in _STYLES or noun_class == "scene" else 0
        has_article = words[rest].tag in ("DT", "PRP$")
        if fit and (has_article or (fit > 1 and words[at].lower != "by")):
            yield fit, Stimulus(at, max(rest, phrase_at(words, noun, animate=False).opening), noun)


def _opener_length(words: Sequence[Word], at: int, openers: frozenset[str]) -> int:
    """How many words the longest of `openers` has that stands at `at`; 0 if none does."""
    if words[at].lower not in _OPENERS:
        return 0
    following = [word.lower for word in words[at : at + _LONGEST_OPENER]]
    return next((size for size in range(len(following), 0, -1) if " ".join(following[:size]) in openers), 0)


def _noun_from(words: Sequence[Word], start: int, stop: int) -> int | None:
    """The noun of the phrase that begins at `start`."""
    for at in range(start, stop):
        word = words[at]
        if heads_a_phrase(words, at) and word.role != "poss":
            return at
        if word.tag in ("IN", "TO", "PRP", "WDT") or (word.text in ",.;" and words[at - 1].role != "amod"):
            break
    return None
