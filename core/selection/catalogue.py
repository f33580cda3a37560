"""A lexicon laid out as arrays, for the visual strategy's search."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...lexicon.pool import KINDS, Descriptor, Lexicon, pack_pool
from .marks import marks_of, ruled_out_by

SAME_KIND_PENALTY = 0.5  # two phrases on light say less than one on light and one on colour

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def _ratings(descriptors: Iterable[Descriptor]) -> Floats:
    return np.array([(each.valence, each.arousal, each.dominance) for each in descriptors])


def _features(descriptors: Iterable[Descriptor]) -> Floats:
    return np.array([(1, each.valence, each.arousal, each.is_phrase) for each in descriptors], dtype=float)


@lru_cache(maxsize=1)
def _effect_model() -> Floats:
    """The pack's measured effects regressed on its ratings: the estimate for users' own, unmeasured words."""
    measured = [each for each in pack_pool().descriptors if each.effect]
    return np.array(np.linalg.lstsq(_features(measured), [each.effect or () for each in measured], rcond=None)[0])


class Catalogue:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.descriptors = descriptors = sorted(lexicon.descriptors, key=lambda each: each.word)
        self.ratings = _ratings(descriptors)
        effects = [each.effect or _features([each])[0] @ _effect_model() for each in descriptors]
        self.shifts: Floats = np.array(effects)[:, :2]
        self.costs: Floats = np.array(effects)[:, 2]
        self.kinds = np.array([KINDS.index(each.kind) for each in descriptors])
        self.marks = [marks_of(each) for each in descriptors]
        carriers: dict[str, list[int]] = {}
        for index, marks in enumerate(self.marks):
            for mark in marks:
                carriers.setdefault(mark, []).append(index)
        self._carriers = {mark: np.array(indices) for mark, indices in carriers.items()}
        self.beside = lru_cache(maxsize=2**21 // len(descriptors) + 1)(self._beside)

    def carrying(self, marks: Iterable[str]) -> NDArray[np.bool_]:
        """Which descriptors have any of these marks."""
        mask = np.zeros(len(self.descriptors), dtype=bool)
        for mark in marks:
            if mark in self._carriers:
                mask[self._carriers[mark]] = True
        return mask

    def _beside(self, chosen: Descriptor) -> Floats:
        """The penalty on each descriptor for joining this one: infinite if it repeats or contradicts it."""
        conflicts = self.carrying({*ruled_out_by([chosen.word], self.lexicon), f"family:{chosen.family}"})
        same_kind = (self.kinds == KINDS.index(chosen.kind)) * (SAME_KIND_PENALTY * chosen.is_phrase)
        return np.where(conflicts, np.inf, same_kind)


@lru_cache(maxsize=8)
def catalogue(lexicon: Lexicon) -> Catalogue:
    return Catalogue(lexicon)
