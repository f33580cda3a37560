"""Words for a negative prompt: the feeling across the plane from the target."""

from functools import cache
from itertools import islice

from ...lexicon.pool import Descriptor, pack_pool
from ..emotion import Target
from .marks import names_of
from .paper import distance, nearest

COUNT = 4
SHORTLIST = 30
FAR = 0.35  # a target near neutral has no opposite


@cache
def _opposites(valence: float, arousal: float, animate: bool) -> list[tuple[str, frozenset[str]]]:
    """One word from each family, with the marks that would repeat it."""
    words = (each for each in pack_pool().descriptors if each.kind == ("being" if animate else "mood"))
    families: dict[str, Descriptor] = {}
    for each in nearest(words, Target(1 - valence, 1 - arousal), SHORTLIST):
        if distance(each, Target(valence, arousal)) > FAR:
            families.setdefault(each.family, each)
    return [(each.word, names_of(each)) for each in families.values()]


def negative_prompt(target: Target, animate: bool, ruled_out: set[str]) -> str:
    """It leaves out whatever the artist asked for. The target is rounded, so that near ones share the work."""
    opposites = _opposites(round(target.valence, 1), round(target.arousal, 1), animate)
    return ", ".join(islice((word for word, marks in opposites if marks.isdisjoint(ruled_out)), COUNT))
