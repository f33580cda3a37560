"""Tell when a noun phrase only introduces the subject, as media, quantities and "a scene" do."""

from __future__ import annotations

from ...lexicon.wordnet import word_lists
from .content import MEDIA, is_style
from .cues import cues
from .nouns import ANIMATE, word_class

STOPS = cues("prepositions", "clause_words", "pronouns", "showing")
COPULAS = frozenset({"is", "are", "was", "were", "'s"})
_QUANTITIES = cues("quantities")
_NUMBERS = cues("numbers")
_ACTS = cues("acts")
_PARTS = cues("portrayed_parts")
_ALSO_PICTURES = cues("pictures")
_SCENES = frozenset({"moment", "scene", "setting", "tableau"})
_TOPICS = frozenset({"subject", "character", "point"})
_PICTURES = MEDIA - {"up", "scene"}
_SELF_SUFFICIENT = ANIMATE | {"scene"}


def frames(words: list[str], start: int, stop: int, content: list[int], skip: set[int]) -> bool:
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
    if words[stop] == "of" and (last in word_lists()["pictures"] or last in _ALSO_PICTURES):
        return True
    if last[:5] in ("portr", "illus", "photo", "paint") and word_class(last) is None:
        return True  # A misspelt medium.
    if rest and rest[0] in _NUMBERS and (len(rest) == 1 or rest[1] in STOPS or rest[1] in _ACTS):
        return False  # "a family of four"
    return last in _SCENES or last == "subject" or last in _QUANTITIES or (words[stop] == "of" and last in _PARTS)


def _is_verb(word: str) -> bool:
    return word.endswith(("ing", "s")) and not is_style(word) and word != "'s"


def is_pictorial(words: list[str], stop: int, content: list[int]) -> bool:
    """Whether a phrase's nouns may only say what kind of picture it is: "a drone photo"."""
    if _PICTURES.isdisjoint(words[content[-1] : stop]):
        return False
    return not any(word_class(words[at]) in ANIMATE for at in content)


def leads_by_verb(words: list[str], noun: int, stop: int) -> bool:
    """Whether a medium's phrase ends in a participle: "a drone shot following"."""
    tail = words[max(noun + 1, stop - 2) : stop]
    return words[stop - 1] not in MEDIA and any(word.endswith("ing") and word not in MEDIA for word in tail)


def announces(words: list[str], content: list[int], following: str) -> bool:
    """Whether the subject is yet to come: "a scene where", "the main subject is", but not "a street scene"."""
    noun = words[content[-1]]
    if noun not in _SCENES and not (following in COPULAS and noun in _TOPICS):
        return False
    return not any(word_class(words[at]) in _SELF_SUFFICIENT for at in content[:-1])
