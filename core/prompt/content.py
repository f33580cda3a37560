"""Tell the words that could name a thing from grammar, modifiers and talk about the picture."""

from __future__ import annotations

import re
from functools import lru_cache

from .cues import cues
from .nouns import is_first_name, is_modifier, is_name_word, word_class

DETERMINERS = cues("determiners")
MEDIA = cues("media")
STYLES = cues("media", "styles")
GRAMMAR = (
    cues("prepositions", "clause_words", "pronouns", "showing", "determiners", "links", "numbers", "intensifiers")
    | cues("postdeterminers")
    | {"'s", "'"}
)
ARTISTS = cues("artists")
_NEVER = GRAMMAR | cues("acts")
_FOREIGN = cues("foreign")
_LATIN = re.compile(r"[a-zß-ɏ][^']|[a-z]'\w{3}")
_MOVEMENT = re.compile(r"\w{3}(?:punk|core|wave)$|\w{5}ism$")


@lru_cache(maxsize=16_384)
def is_style(word: str) -> bool:
    """Whether a word says how the picture is made: "photo", "bokeh", "atompunk", "score_9"."""
    if word in STYLES:
        return True
    if "_" in word or "-" in word:
        parts = re.split("[-_]", word)
        return parts[-1] in STYLES or parts[0] in ("score", "source", "rating")
    return bool(_MOVEMENT.search(word)) and word_class(word) != "animal" and word not in ("microwave", "mechanism")


@lru_cache(maxsize=16_384)
def is_content(word: str) -> bool:
    """Whether a word, taken alone, could name a thing."""
    return bool(_LATIN.match(word)) and not (
        word in _NEVER or word.endswith("n't") or is_style(word) or is_modifier(word)
    )


def is_foreign(words: list[str]) -> bool:
    """Whether a clause in Latin letters is in another language than English."""
    if _FOREIGN.isdisjoint(words):
        return False
    foreign = len(_FOREIGN.intersection(words))
    unknown = sum(is_name_word(word) and word not in _FOREIGN and not is_first_name(word) for word in words)
    english = sum(word in GRAMMAR and word != "a" for word in words)
    return not english and foreign + (words[0] in _FOREIGN) >= (2 if unknown else 3)
