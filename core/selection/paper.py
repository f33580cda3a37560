"""The paper's choice of descriptors (Algorithm 1, lines 5 to 11)."""

import heapq
import math
from collections.abc import Iterable
from functools import lru_cache

from ...lexicon.pool import Descriptor, Lexicon
from ..emotion import Target
from .marks import is_banned


def distance(descriptor: Descriptor, target: Target) -> float:
    return math.hypot(descriptor.valence - target.valence, descriptor.arousal - target.arousal)


def relevance(descriptor: Descriptor, target: Target, gamma: float) -> float:
    return math.exp(-gamma * distance(descriptor, target))


def nearest(descriptors: Iterable[Descriptor], target: Target, count: int) -> list[Descriptor]:
    """Ranking by distance is ranking by relevance for every γ, and cannot underflow. Ties go by the alphabet."""
    return heapq.nsmallest(count, descriptors, key=lambda each: (round(distance(each, target), 12), each.word))


@lru_cache(maxsize=1024)
def choose(lexicon: Lexicon, target: Target, count: int, ban: tuple[str, ...]) -> tuple[Descriptor, ...]:
    """The nearest adjectives and adverbs, whatever their role."""
    words = (each for each in lexicon.descriptors if not each.is_phrase and not (ban and is_banned(each.word, ban)))
    return tuple(nearest(words, target, count))
