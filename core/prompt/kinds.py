"""Tell a person from an animal, and a scene from an object."""

from __future__ import annotations

from typing import Literal

from ...lexicon.wordnet import noun_class
from .cues import cues
from .nouns import is_first_name, word_class
from .phrases import Phrase

Kind = Literal["person", "animal", "scene", "object", "none"]
_NUMBERS = cues("numbers")


def kind_of(phrase: Phrase, animate: bool) -> Kind:
    *before, noun = phrase.clause.words[phrase.start : phrase.head + 1]
    found = word_class(noun)
    if animate:
        named = len(before) == 1 and is_first_name(before[0])  # "megan fox"
        return "animal" if found in ("animal", "quantity") and not named else "person"
    compounds = (noun_class("_".join([*before[-length:], noun])) for length in (2, 1) if len(before) >= length)
    found = next((each for each in compounds if each in ("scene", "object")), found)
    # "two baseballs" are no sport, and "a slice of pizza" is no abstraction.
    counted = not _NUMBERS.isdisjoint(before[:1]) or phrase.clause.words[phrase.head + 1 : phrase.head + 2] == ["of"]
    return "scene" if found in ("scene", "time") or (found == "abstract" and not counted) else "object"
