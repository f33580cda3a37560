"""Decide whether a subject is a person, an animal, a scene or an object."""

from __future__ import annotations

from typing import Literal

from ...lexicon.wordnet import noun_class
from .content import DETERMINERS, MEDIA
from .cues import cues
from .nouns import ANIMATE, CONCRETE, is_first_name, is_modifier, is_name_word, word_class
from .parser import Parse
from .phrases import PRONOUNS, Phrase

Kind = Literal["person", "animal", "scene", "object", "none"]
_KINDS: dict[str | None, Kind] = {
    "person": "person",
    "name": "person",
    "animal": "animal",
    "quantity": "animal",
    "scene": "scene",
    "time": "scene",
    "abstract": "scene",
}
_EFFIGIES = cues("effigies")
_NUMBERS = cues("numbers")
_ACTS = cues("acts")
_PORTRAITS = frozenset({"portrait", "selfie", "headshot", "mugshot", "still", "caricature", "face"})


def kind_of(phrase: Phrase, head: int, parse: Parse) -> Kind:
    words = phrase.clause.words
    before, noun, after = words[phrase.start : head], words[head], words[head + 1 : head + 3]
    if not _EFFIGIES.isdisjoint(before):
        return "object"
    found = word_class(noun)
    for length in (2, 1):
        compound = noun_class("_".join([*before[-length:], noun])) if len(before) >= length else None
        # "white horse" is also a wave, and "old man" a plant.
        if compound and not (found in ANIMATE and is_modifier(before[-1]) and before[-1] != "hot"):
            figurative = compound == "abstract" or (compound == "person" and found not in ANIMATE)  # "traffic jam"
            return _KINDS.get(found if figurative else compound, "object")
    if found not in ("person", "name") and _is_a_name(phrase, before, noun, after, parse):
        return "person"
    if noun == "face" or noun in PRONOUNS or (noun in ("hair", "eyes") and words[phrase.start] not in DETERMINERS):
        return "person"
    if found == "abstract" and before and before[0] in _NUMBERS:
        return "object"  # "two baseballs" are no sport.
    return _KINDS.get(found, "object")


def _is_a_name(phrase: Phrase, before: list[str], noun: str, after: list[str], parse: Parse) -> bool:
    """Whether a noun that WordNet lacks or has as a thing is someone's name: "emma stone"."""
    article = bool(before) and before[0] in DETERMINERS
    proper = parse.tags[len(before)] == "NNP"
    found = word_class(noun)
    given = before[-2:] if proper and not article else before[-1:]
    if any(map(is_first_name, given)) and (not article or found is None):
        return True
    acting = not _ACTS.isdisjoint(after[:1]) or phrase.frame in _PORTRAITS
    if noun_class(noun) is None and before and not article:
        described = word_class(before[-1]) in ("scene", "object") or is_modifier(before[-1])
        if is_name_word(before[-1]) or (proper and not described):
            return True
    if found is None:
        titled = bool(before) and (word_class(before[-1]) in ANIMATE or "anime" in before)
        portrayed = phrase.frame in MEDIA and all(word == "," or is_modifier(word) for word in before)
        return acting or titled or portrayed or is_first_name(noun) or "_" in noun
    if not before and is_first_name(noun):
        return acting or found not in CONCRETE
    cast = after[:1] == ["as"] and len(before) == 1 and "seen" not in after and "view" not in after
    return acting and (proper or cast) and not article and found != "animal"
