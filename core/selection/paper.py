"""The paper's choice of descriptors (Algorithm 1, lines 5 to 11)."""

import heapq
import math
from collections.abc import Iterable
from functools import cache, lru_cache

from ...errors import quoted
from ...lexicon.cues import FEELING, Cue
from ...lexicon.pool import Descriptor, Lexicon, pack_pool
from ..emotion import Target
from .choice import Choices, Pick
from .request import Request

FAR = 0.35  # a word this far from the target names another feeling
NEGATIVE_COUNT, NEGATIVE_SHORTLIST = 4, 30


def distance(rated: Descriptor | Cue, target: Target) -> float:
    return math.hypot(rated.valence - target.valence, rated.arousal - target.arousal)


def relevance(rated: Descriptor | Cue, target: Target, gamma: float) -> float:
    return math.exp(-gamma * distance(rated, target))


def nearest(descriptors: Iterable[Descriptor], target: Target, count: int) -> list[Descriptor]:
    """Ranking by distance is ranking by relevance for every γ, and cannot underflow. Ties go by the alphabet."""
    return heapq.nsmallest(count, descriptors, key=lambda each: (round(distance(each, target), 12), each.word))


def choose(request: Request) -> Choices:
    """The nearest adjectives and adverbs, whatever their role: k of them at intensity 1."""
    settings, target, subject = request.settings, request.target, request.reading.subject
    count = math.ceil(round(settings.k * settings.intensity, 9)) - len(request.kept)
    chosen: list[Descriptor] = []
    for each in _ranked(request.lexicon, target):
        if len(chosen) >= count:
            break
        if each.word not in settings.keep and not request.is_banned(each.word):
            chosen.append(each)
    subject = subject and subject.as_in_a_list()
    picks = [
        Pick(cue, "subject" if cue.channel == FEELING else "phrase", subject, is_kept=True) for cue in request.kept
    ]
    picks += [Pick(each.cue, "subject" if each.role == "subject" else "stimulus", subject) for each in chosen]
    return Choices(tuple(picks), _negative(request), tuple(_notes(request, chosen)))


@lru_cache(maxsize=256)
def _ranked(lexicon: Lexicon, target: Target) -> list[Descriptor]:
    words = [each for each in lexicon.descriptors if not each.is_phrase]
    return nearest(words, target, len(words))


def _notes(request: Request, chosen: list[Descriptor]) -> Iterable[str]:
    if far := [quoted(each.word) for each in chosen if distance(each, request.target) > FAR]:
        yield f"Far from the target, but among the lexicon's nearest: {', '.join(far)}. Lower k, or add words."
    if request.settings.variation:
        yield "The paper strategy has no variations."
    if request.target.cast or request.target.start:
        yield "The paper strategy takes one emotion: the first character's, and the one that a change ends in."


def _negative(request: Request) -> tuple[Cue, ...]:
    """Adjectives from across the plane, less any that the prompt has, or has a near-synonym of."""
    pool, subject = pack_pool().by_word, request.reading.subject
    asked_for = {pool[word].family for word in request.stated.words if word in pool}
    point = round(request.target.valence, 1), round(request.target.arousal, 1)  # so that near targets share the work
    opposites = _opposites(*point, animate=bool(subject and subject.animate))
    return tuple(each.cue for each in opposites if each.family not in asked_for)[:NEGATIVE_COUNT]


@cache
def _opposites(valence: float, arousal: float, animate: bool) -> list[Descriptor]:
    """One word from each family."""
    words = (each for each in pack_pool().descriptors if each.kind == ("being" if animate else "mood"))
    families: dict[str, Descriptor] = {}
    for each in nearest(words, Target(1 - valence, 1 - arousal), NEGATIVE_SHORTLIST):
        if distance(each, Target(valence, arousal)) > FAR:
            families.setdefault(each.family, each)
    return list(families.values())
