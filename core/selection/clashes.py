"""Finds the artist's own words that pull against the target, and what could stand in for them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...lexicon import shipped
from ...lexicon.pool import SUBJECT_KINDS, Descriptor, Lexicon, pack_pool
from ...lexicon.wordnet import noun_class
from ..emotion import Target
from ..prompt.nouns import ANIMATE, CONCRETE, word_class
from ..prompt.roles import Roles
from .marks import is_banned, marks_of, names_of
from .paper import nearest

STRONG = {"subject": 0.22, "context": 0.28}  # how far from neutral a word must be to state a feeling
LEANING = 0.1  # and how far a target, for there to be an opposite
AROUSAL_GAP = 0.55
_NEGATION = re.compile(r"(?:\b(?:not|no|non|never|without|nor)|n['’]t)[ _-](?:(?:an?|very|at all) )?$")


@dataclass(frozen=True)
class Clash:
    word: str
    replacement: str  # "" if the word can only be taken out


def _opposes(word: Descriptor, target: Target) -> bool:
    """Mood words often name only a style ("epic", "dreamy"), so it takes more for one of them to clash."""
    valence, wanted = word.valence - 0.5, target.valence - 0.5
    opposite = valence * wanted < 0 and abs(valence) >= STRONG[word.role] and abs(wanted) >= LEANING
    return opposite or (word.role == "subject" and abs(word.arousal - target.arousal) >= AROUSAL_GAP)


@lru_cache(maxsize=8)
def _feelings(lexicon: Lexicon) -> dict[str, tuple[Descriptor, int | None]]:
    """Each word that states a feeling, its rating, and its column if it is a form of a facial expression."""
    known = pack_pool().by_word | lexicon.by_word
    plain = {word: (each, None) for word, each in known.items() if each.kind in (*SUBJECT_KINDS, "mood")}
    forms = {form: (known[row[0]], column) for row in shipped.expressions() for column, form in enumerate(row)}
    return {**plain, **forms}


@lru_cache(maxsize=1024)
def _stand_ins(lexicon: Lexicon, target: Target, word: str, lifeless: bool) -> list[tuple[str, Descriptor]]:
    """Words of the same form and kind, nearest to the target first."""
    descriptor, column = _feelings(lexicon)[word]
    if column is None:
        kinds = ("mood",) if lifeless or descriptor.kind == "mood" else ("being", descriptor.kind)
        forms = {each: each.word for each in lexicon.descriptors if each.kind in kinds}
    else:
        forms = {_feelings(lexicon)[row[0]][0]: row[column] for row in shipped.expressions()}
    return [(forms[each], each) for each in nearest(forms, target, 40) if not _opposes(each, target)]


def find_clashes(roles: Roles, target: Target, lexicon: Lexicon) -> list[str]:
    feelings = _feelings(lexicon)
    found = dict.fromkeys(filter(feelings.__contains__, roles.words))
    text = roles.layout.segments.lower
    return [word for word in found if _opposes(feelings[word][0], target) and _states_a_feeling(word, text)]


def _states_a_feeling(word: str, text: str) -> bool:
    """Not if it is denied ("not smiling"), names a thing ("weeping willow") or styles clothes ("relaxed fit shirt")."""
    for use in re.finditer(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])(?=((?: [a-z]+){{0,2}}))", text):
        after = use[1].split()
        classes = [word_class(each) for each in after]
        named = bool(after) and noun_class(f"{word}_{after[0]}") in CONCRETE - {"person", "body"}
        worn = "clothing" in classes and ANIMATE.isdisjoint(classes) and not word.endswith("ing") and all(classes)
        if named or worn or _NEGATION.search(text, max(0, use.start() - 20), use.start()):
            return False
    return True


def with_replacements(
    clashes: Sequence[str], target: Target, lexicon: Lexicon, ruled_out: set[str], ban: tuple[str, ...], kind: str
) -> tuple[Clash, ...]:
    """Pair each clashing word with the nearest stand-in that repeats and contradicts nothing."""
    taken, found = set(ruled_out), []
    for word in clashes:
        for text, descriptor in _stand_ins(lexicon, target, word, kind in ("scene", "object")):
            if taken.isdisjoint(marks_of(descriptor)) and not is_banned(text, ban):
                taken |= names_of(descriptor)
                break
        else:
            text = ""
        found.append(Clash(word, text))
    return tuple(found)
