"""Word classes derived from WordNet 3.0 by tools/build_wordnet.py; see data/wordnet/LICENSE."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

_DATA = Path(__file__).parent / "data" / "wordnet"
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


def read_lists(path: Path) -> dict[str, list[str]]:
    """Read a file of `[title]` lines, each followed by words. `#` lines are comments."""
    text = re.sub(r"\n#.*", "", "\n" + path.read_text(encoding="utf-8"))
    sections = (section.partition("]") for section in text.split("\n[")[1:])
    return {title: words.split() for title, _, words in sections}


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
def _nouns() -> dict[str, str]:
    classes: dict[str, str] = {}
    for title, words in read_lists(_DATA / "nouns.txt").items():
        classes.update(dict.fromkeys(words, title))
    return classes


def noun_class(noun: str) -> str | None:
    """The class of a lower-case noun's likeliest sense in a picture, or None if it is no noun.

    Classes: person, name (of a person), animal, scene, time, object, clothing, body, quantity and
    abstract. Plurals are understood, and the words of a compound are joined by underscores.
    """
    nouns = _nouns()
    found = nouns.get(noun)
    if found in (None, "abstract", "name") and not noun.endswith("ss"):
        for ending, stem in _PLURALS:
            if noun.endswith(ending):
                singular = nouns.get(noun[: -len(ending)] + stem)
                if singular and not (found and singular in ("abstract", "name")):
                    return singular
    return found
