"""How likely a noun phrase is to be the subject, judged from its words alone."""

from __future__ import annotations

from enum import IntEnum

from ...lexicon.wordnet import word_lists
from .content import is_style
from .cues import cues
from .nouns import CONCRETE, is_first_name, is_modifier, word_class

_INTRODUCERS = cues("determiners", "numbers")
_DEPICTABLE = cues("depictable")
_GENRES = cues("genre_words")
_ACTS = cues("acts")


class Rank(IntEnum):
    LAST_RESORT = 0  # a medium, or a vague word after a preposition
    VAGUE = 1  # an idea, a genre, a body part, an unknown word, or the place of "in a forest"
    THING = 2
    CERTAIN = 3  # a creature, or anything that an article or "photo of" introduces


def rank_of(words: list[str], start: int, stop: int, content: list[int], framed: bool) -> Rank:
    """The rank of `words[start:stop]`, whose possible nouns are at the indices in `content`."""
    noun, last = words[content[-1]], words[stop - 1]
    adjectives = word_lists()["adjectives"]
    # "giant" and "alien" count as creatures only where the noun phrase ends.
    nouns = [words[at] for at in content if at == content[-1] or words[at] not in adjectives or words[at + 1] in _ACTS]
    classes = set(map(word_class, nouns))
    if noun in ("scene", "scenery", "background"):
        return Rank.VAGUE if stop - start == 1 or noun == "background" else Rank.THING
    if classes == {"body"} and "," in words[start:stop]:
        return Rank.VAGUE  # "an extremely delicate and beautiful, detailed eyes"
    if framed or words[start] in _INTRODUCERS:
        return Rank.CERTAIN if classes & CONCRETE or not is_style(last) else Rank.VAGUE
    genre = (last in _GENRES or last.endswith("ism")) and content[-1] == stop - 2
    if genre or (noun in _DEPICTABLE and len(content) == 1 and stop - start > 2):
        return Rank.VAGUE  # "wildlife photography", "vehicle focus"
    if last.isdigit() and stop == len(words) and classes <= {"person", "abstract", None}:
        return Rank.VAGUE  # A title: "bladerunner 2049".
    named = len(content) > 1 and is_first_name(words[content[0]])
    acting = not _ACTS.isdisjoint(words[start:stop])
    if named or (classes & {"person", "animal"} and (acting or word_class(noun) not in ("scene", "abstract"))):
        return Rank.CERTAIN
    continued = stop < len(words) or (last.endswith("ing") and is_modifier(last))
    if classes & {"person", "animal", "name", "scene", "object"}:
        return Rank.CERTAIN if continued and not is_style(last) else Rank.THING
    unknown_name = classes == {None} and (len(content) == 2 or "_" in noun)
    return Rank.THING if continued or unknown_name or len(content) > 2 else Rank.VAGUE
