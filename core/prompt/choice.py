"""Choose the phrase that holds the subject. This needs no parser, so only a few words get parsed."""

from __future__ import annotations

from .content import DETERMINERS
from .cues import cues
from .nouns import is_first_name, word_class
from .phrases import MAX_CLAUSES, Phrase, phrases
from .rank import Rank
from .segments import Segments

_PATIENCE = 3  # How many more phrases may outrank a plain thing.
_FRAMES = cues("media", "showing")


def choose_phrase(segments: Segments) -> Phrase | None:
    best = None
    patience = MAX_CLAUSES
    for phrase in phrases(segments):
        patience -= 1
        if is_character_tag(phrase, segments) and (best is None or best.rank < Rank.THING):
            return phrase
        if best is None or (phrase.rank > best.rank and _displaces(phrase, best)):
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


def _displaces(phrase: Phrase, earlier: Phrase) -> bool:
    """Whether a phrase of higher rank is a likelier subject than one named before it."""
    words = phrase.clause.words
    if earlier.rank < Rank.THING:  # Anything will do but a bare idea, such as "sense of danger".
        introduced = bool(phrase.frame) or words[phrase.start] in DETERMINERS
        if earlier.start and earlier.clause.words[earlier.start] in DETERMINERS and earlier.rank is Rank.VAGUE:
            return phrase.rank is Rank.CERTAIN  # A later tag does not displace "inside a spacecraft".
        return introduced or any(word_class(words[at]) != "abstract" for at in phrase.content)
    found = word_class(words[phrase.content[-1]])
    # One word for a person outranks a short tag, but not a longer phrase that was written first.
    among_tags = found == "person" and len(earlier.clause.words) <= 2
    return phrase.frame in _FRAMES or among_tags or (found in ("person", "animal") and len(words) > 1)
