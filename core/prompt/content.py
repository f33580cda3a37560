"""Tell the words that could name a subject from grammar, modifiers and talk about the picture."""

from __future__ import annotations

import re
from functools import lru_cache

from ...lexicon.wordnet import word_lists
from .cues import cues
from .nouns import CONCRETE, is_first_name, is_modifier, is_name_word, verb_stem, word_class

DETERMINERS = cues("determiners")
MEDIA = cues("media")
STYLES = cues("media", "styles")
GRAMMAR = (
    cues("prepositions", "clause_words", "pronouns", "showing", "determiners", "links", "numbers", "intensifiers")
    | cues("postdeterminers")
    | {"'s", "'"}
)
_STYLE_PHRASES = cues("style_phrases")
_PHRASE_STARTS = frozenset(phrase.split()[0] for phrase in _STYLE_PHRASES)
_ARTISTS = cues("artists")
_ACTS = cues("acts")
_NEVER = GRAMMAR | _ACTS
_FOREIGN = cues("foreign")
_LATIN = re.compile(r"[a-zß-ɏ][^']|[a-z]'\w{3}")
_ARTICLES = ("a", "an", "the")
_MODEL_NUMBER = re.compile(r"[a-z]{1,3}-?\d+\w?")
_MOVEMENT = re.compile(r"\w{3}(?:punk|core|wave)$|\w{5}ism$")


@lru_cache(maxsize=16_384)
def is_style(word: str) -> bool:
    """Whether a word says how the picture is made: "photo", "bokeh", "atompunk", "score_9"."""
    if word in STYLES:
        return True
    if "_" in word or "-" in word:
        parts = re.split("[-_]", word)
        return parts[-1] in STYLES or parts[0] in ("score", "source", "rating") or " ".join(parts) in _STYLE_PHRASES
    return bool(_MOVEMENT.search(word)) and word_class(word) != "animal" and word not in ("microwave", "mechanism")


@lru_cache(maxsize=16_384)
def is_content(word: str) -> bool:
    """Whether a word, taken alone, could name the subject."""
    return bool(_LATIN.match(word)) and not (
        word in _NEVER or word.endswith("n't") or is_style(word) or is_modifier(word)
    )


def styled(words: list[str]) -> set[int]:
    """The indices of words that are part of a phrase such as "depth of field", or of an artist's name."""
    found: set[int] = set()
    for at, word in enumerate(words):
        if word in _PHRASE_STARTS:
            for stop in (at + 2, at + 3):
                if " ".join(words[at:stop]) in _STYLE_PHRASES:
                    found.update(range(at, stop))
        elif word in _ARTISTS and (word == words[-1] or words[at + 1] not in _ACTS):
            first = at - 1 if at and (is_name_word(words[at - 1]) or is_first_name(words[at - 1])) else at
            if "of" not in words[:first]:
                found.update(range(first, at + 1))
    return found


def content_of(words: list[str], start: int, stop: int, skip: set[int]) -> list[int]:
    """The indices from `start` to `stop` of the words that could name the subject, in context."""
    found: list[int] = []
    for at in range(start, stop):
        word = words[at]
        following = words[at + 1] if at + 1 < len(words) else ""
        if at in skip or (following in ("art", "style") and word in word_lists()["adjectives"]):
            continue  # "Egyptian art"
        if following in _ARTICLES and _takes_object(word) and (at == start or words[at - 1] not in DETERMINERS):
            continue
        if found and _is_appendage(word):
            continue
        if following.endswith("-style") and is_first_name(word):
            continue
        if is_content(word):
            if not (at > start and not found and words[at - 1] in MEDIA and _is_verb_of_medium(words, at)):
                found.append(at)
        elif found and found[-1] == at - 1 and is_first_name(words[at - 1]) and _may_be_surname(word):
            found.append(at)
    return found


def _is_appendage(word: str) -> bool:
    """Whether a word after a noun only numbers it, or is a slip: "scrolls vi", "camera n100"."""
    if len(word) < 3:
        return word_class(word) not in ("person", "animal", "object") and not is_first_name(word)
    return not word.isalpha() and bool(_MODEL_NUMBER.fullmatch(word))


def _takes_object(word: str) -> bool:
    """Whether a word before an article is a verb: "blending a deer", "there sits a cat"."""
    stem = verb_stem(word)
    return bool(stem) and (word.endswith("ing") or stem in word_lists()["mostly_verbs"])


def _may_be_surname(word: str) -> bool:
    """As in "walter white" and "elle fanning"."""
    plain = word.isalpha() and word not in GRAMMAR and word not in STYLES and word not in _ACTS
    past = word in word_lists()["irregular_verbs"] and not word_class(word) and not word.endswith("ing")
    return plain and not past and not (word.endswith("ed") and verb_stem(word))


def _is_verb_of_medium(words: list[str], at: int) -> bool:
    """As in "a photograph reveals" and "a scene unfolds"."""
    word = words[at]
    if word[-1] != "s" or words[0] not in DETERMINERS or verb_stem(word) is None:
        return False
    return word_class(word) not in CONCRETE or (at + 1 < len(words) and words[at + 1] in DETERMINERS)


def is_foreign(words: list[str]) -> bool:
    """Whether a clause in Latin letters is in another language than English."""
    if _FOREIGN.isdisjoint(words):
        return False
    foreign = len(_FOREIGN.intersection(words))
    unknown = sum(is_name_word(word) and word not in _FOREIGN and not is_first_name(word) for word in words)
    english = sum(word in GRAMMAR and word != "a" for word in words)
    return not english and foreign + (words[0] in _FOREIGN) >= (2 if unknown else 3)
