"""Word classes derived from WordNet 3.0 by tools/build_wordnet.py; see data/wordnet/LICENSE."""

from __future__ import annotations

from functools import cache, lru_cache

from .files import FOLDER, read_lists

_DATA = FOLDER / "data" / "wordnet"
_PLURALS = (("skies", "sky"), ("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


@cache
def word_lists() -> dict[str, frozenset[str]]:
    """adjectives, adverbs, verbs, mostly_adjectives, mostly_verbs, irregular_verbs, first_names and pictures."""
    return {title: frozenset(words) for title, words in read_lists(_DATA / "words.txt").items()}


@cache
def modifiers() -> frozenset[str]:
    """WordNet's adjectives and adverbs, with spaces between the words of a phrase."""
    lists = word_lists()
    return frozenset(word.replace("_", " ") for word in lists["adjectives"] | lists["adverbs"])


@cache
def nouns() -> dict[str, str]:
    """Each noun's class."""
    classes: dict[str, str] = {}
    for title, words in read_lists(_DATA / "nouns.txt").items():
        classes.update(dict.fromkeys(words, title))
    return classes


@lru_cache(maxsize=16_384)
def singular(noun: str) -> str:
    """A lower-case noun's singular, if WordNet has one: "foxes" gives "fox", and "glass" stays."""
    if not noun.endswith("ss"):
        for ending, stem in _PLURALS:
            if noun.endswith(ending) and (found := noun[: -len(ending)] + stem) in nouns():
                return found
    return noun


def noun_class(noun: str) -> str | None:
    """The class of a lower-case noun's likeliest sense in a picture, or None if it is no noun.

    Classes: person, name (of a person), animal, scene, time, object, clothing, body, quantity and
    abstract. Plurals are understood, and the words of a compound are joined by underscores.
    """
    own, of_singular = nouns().get(noun), nouns().get(singular(noun))
    vague = (None, "abstract", "name")  # "Sailors" may be a name, but a sailor is a person
    return of_singular if own is None or (own in vague and of_singular not in vague) else own


def is_english(word: str) -> bool:
    """Whether WordNet has the lower-case word, or it has an English ending."""
    lists = word_lists()
    in_a_list = any(word in lists[title] for title in ("adjectives", "adverbs", "verbs", "irregular_verbs"))
    return in_a_list or noun_class(word) is not None or word.endswith(("ed", "ing", "est"))


def is_adjective(word: str) -> bool:
    """Whether a lower-case word is likelier to describe a noun than to be one: "freckled", but not "rain"."""
    lists = word_lists()
    return word in lists["mostly_adjectives"] or (word in lists["adjectives"] and noun_class(word) is None)
