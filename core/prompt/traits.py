"""What the subject finder is told of a word, besides the word itself."""

from __future__ import annotations

import re
from collections.abc import Container

from ...lexicon.wordnet import noun_class, word_lists
from .content import ARTISTS, GRAMMAR, MEDIA, is_style
from .cues import cues
from .nouns import is_first_name, is_modifier, verb_stem, word_class

PRONOUNS = cues("subject_pronouns")
_LETTER = re.compile("[a-zß-ɏ]")
# A LoRA's trigger word has inner capitals, digits, a short prefix or too few vowels: "m4rbl3", "ral-mold".
_TRIGGER = re.compile(r"[a-z][A-Z]|\d[a-zA-Z]|[a-zA-Z]\d|^[a-z]{2,4}[-_]|[^aeiouyAEIOUY\W]{4}")


def may_be_subject(text: str) -> bool:
    word = text.lower()
    return word in PRONOUNS or (word not in GRAMMAR and len(word) > 1 and bool(_LETTER.search(word)))


def known_form(text: str, vocabulary: Container[str]) -> str | None:
    """The word, or else its last part or its singular, if the vocabulary has one of them."""
    word = "a" if text.lower() == "an" else '"' if text[0] == '"' else text.lower()  # An insertion may turn a into an.
    last = re.split("[-_]", word)[-1]
    return next((form for form in (word, last, last.removesuffix("s")) if form in vocabulary), None)


def traits_of(text: str) -> list[str]:
    """Each name holds a space, so that none is a word."""
    word, lists = text.lower(), word_lists()
    if not may_be_subject(word):
        return ["is a number" if word[0].isdigit() else "is no noun"]
    facts = {
        "capitalised": text[0].isupper(),
        "hyphenated": "-" in word,
        "a tag": "_" in word,
        "a trigger": _TRIGGER.search(text),
        "in WordNet": noun_class(word),
        "a given name": is_first_name(word),
        "an artist": word in ARTISTS,
        "a medium": word in MEDIA,
        "a picture": word in lists["pictures"],
        "a style": is_style(word),
        "a modifier": is_modifier(word),
        "an adjective": word in lists["adjectives"],
        "a verb": word in lists["verbs"],
        "mostly a verb": word in lists["mostly_verbs"],
        "a verb's form": verb_stem(word),
    }
    return [f"class {word_class(word)}", f"ends {word[-2:]}", *(f"is {name}" for name, holds in facts.items() if holds)]
