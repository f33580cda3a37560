"""What kind of word is this? WordNet's classes, stretched to the words that it lacks."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from ...lexicon.pool import pack_pool
from ...lexicon.wordnet import noun_class, word_lists
from .cues import cues

ANIMATE = frozenset({"person", "name", "animal"})
CONCRETE = ANIMATE | {"scene", "object", "clothing", "body"}
_CORRECTIONS = {
    word: title for title in ("person", "animal", "scene", "object", "abstract") for word in cues(f"class_{title}")
} | dict.fromkeys(cues("single_names"), "person")
_FUNCTION_WORDS = cues("determiners", "prepositions", "clause_words", "links", "pronouns")
_STYLES = cues("media", "styles")
_FIRST_NAMES = cues("first_names")
_VERB_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ing", ""), ("ing", "e"), ("ed", ""), ("ed", "e"), ("ied", "y"))
_remember = lru_cache(maxsize=16_384)


@cache
def descriptors() -> frozenset[str]:
    """The words and phrases that EPIG adds. None may become the subject when a result is enriched again."""
    return frozenset(word.lower() for word in pack_pool().by_word)


@_remember
def word_class(word: str) -> str | None:
    """The class of a lower-case noun; a compound such as "catgirl" takes its last part's."""
    if word in _FUNCTION_WORDS:
        return None
    found = _CORRECTIONS.get(word) or _CORRECTIONS.get(word.removesuffix("s")) or noun_class(word)
    if found or len(word) > 60:
        return found
    if "-" in word or "_" in word:
        parts = word.replace("_", "-").split("-")
        return noun_class("_".join(parts)) or noun_class("".join(parts)) or word_class(parts[-1])
    lists = word_lists()
    if not (
        word in lists["adjectives"] or word in lists["irregular_verbs"] or word.endswith(("ed", "ing", "ly", "lit"))
    ):
        for cut in range(3, len(word) - 2):
            last = noun_class(word[cut:])
            if last in CONCRETE and last != "name" and (word[:cut] in _STYLES or noun_class(word[:cut])):
                return last
    return None


@_remember
def verb_stem(word: str) -> str | None:
    """The verb that a word in -ing, -ed or -s may be a form of."""
    verbs = word_lists()["verbs"]
    for ending, restored in _VERB_ENDINGS:
        if word.endswith(ending) and (stem := word[: -len(ending)] + restored) in verbs:
            return stem
    doubled = re.fullmatch(r"(\w+(\w))\2(?:ing|ed)", word)
    return doubled[1] if doubled and doubled[1] in verbs else None


@_remember
def is_modifier(word: str) -> bool:
    """Whether a word is likelier to describe a noun than to be one: "tall", "teary-eyed"."""
    if word in _FUNCTION_WORDS or word in _CORRECTIONS:
        return False
    lists = word_lists()
    if word in lists["mostly_adjectives"] or word in descriptors():
        return True
    found = noun_class(word)
    if found is None and "-" in word:
        last = word.rpartition("-")[2]
        return is_modifier(last) or not (word_class(word) in CONCRETE or (len(last) > 2 and is_name_word(last)))
    if (found in (None, "abstract") or word.endswith("ical")) and word in lists["adjectives"]:
        return True
    if word.endswith("ing"):
        verbal = verb_stem(word) is not None or word in lists["irregular_verbs"]
        return verbal and found not in CONCRETE and word not in _STYLES
    superlative = word.endswith("est") and not lists["adjectives"].isdisjoint((word[:-3], word[:-2], word[:-4] + "y"))
    if found is None and (superlative or word in lists["irregular_verbs"]):
        return True
    return found is None and (
        word.endswith(("ed", "ic", "ous", "ful", "lit", "esque", "like")) or word in lists["adverbs"]
    )


@_remember
def is_first_name(word: str) -> bool:
    if word in _FIRST_NAMES:
        return True
    lists = word_lists()
    plain = word in lists["adjectives"] or word in _FUNCTION_WORDS
    return word in lists["first_names"] and noun_class(word) in (None, "name") and not plain


@_remember
def is_name_word(word: str) -> bool:
    """Whether a word is a known name, or no English word at all."""
    if word in _FUNCTION_WORDS or word in _STYLES or word in _CORRECTIONS or not word[0].isalpha():
        return False
    if is_first_name(word) or noun_class(word) == "name":
        return word not in word_lists()["mostly_adjectives"]
    known = noun_class(word) or is_modifier(word) or word in word_lists()["verbs"]
    return not known and "-" not in word and verb_stem(word) is None
