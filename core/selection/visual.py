"""The visual strategy: descriptors that suit the subject and whose measured effects add up to the target.

Each place in the prompt takes a shortlist of the descriptors rated nearest to the target, so that every word is one a
person might choose. A beam search then finds the set whose summed shift lands on the target at the least cost.
"""

import zlib
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...lexicon import shipped
from ...lexicon.pool import KINDS, PHRASE_KINDS, Descriptor, Lexicon
from ..emotion import Target, mix
from .catalogue import Catalogue, Floats, Indices, catalogue
from .marks import is_banned

ADJECTIVES = {
    "person": ("person", "being"),
    "animal": ("being",),
    "scene": ("scene", "mood"),
    "object": ("mood",),
    "none": (),
}
ADJECTIVE_PLACES = (0, 2, 5)  # the other places take phrases
SHORTLIST = 24
BEAM = 16

# The summed shift to aim at is ORIGIN + GAIN * (target - 0.5). Emotional words of any kind raise arousal a little.
ORIGIN = np.array([0.0, 0.0])
GAIN = np.array([0.7, 0.7])
MISS_WEIGHT = np.array([100.0, 100.0])
COST_WEIGHT = 3.0
RATING_WEIGHT = 3.0
DOMINANCE_WEIGHT = 0.6
NAME_BONUS = 0.15  # for the adjectives that name the emotion asked for
VARIETY = 0.3  # the largest random penalty that a variation adds

OPPOSED_SHARE = 0.25  # of each side, for a mix to count as opposed
BLEND_FAMILY = "family:bittersweet"
BLEND_AROUSAL = 0.65  # above it, an opposed mix is nervous excitement rather than bittersweet


@dataclass(frozen=True)
class Request:
    """Everything that the choice depends on."""

    lexicon: Lexicon
    target: Target
    subject_kind: str
    k: int
    count: int
    variation: int
    ban: tuple[str, ...]
    kept: tuple[Descriptor, ...]


def choose(request: Request, ruled_out: set[str]) -> tuple[Descriptor, ...]:
    """The descriptors for a prompt that rules out these marks.

    The search is told only of the marks that turn out to matter, so that most prompts share its cached answers.
    """
    usual = choose(replace(request, variation=0), ruled_out) if request.variation else ()
    avoid = frozenset(f"is:{each.word}" for each in usual)
    while True:
        chosen, marks = _search(request, avoid)
        if not (clashing := marks & ruled_out):
            return chosen or usual
        avoid |= clashing


def poles(target: Target) -> tuple[Target, Target] | None:
    """The pleasant and the unpleasant side of an opposed mix, the larger first."""
    named = shipped.emotions()
    pleasant = [part for part in target.parts if named[part[0]].valence >= 0.6]
    unpleasant = [part for part in target.parts if named[part[0]].valence <= 0.4]
    smaller, larger = sorted((unpleasant, pleasant), key=lambda side: sum(share for _, share in side))
    return (mix(larger), mix(smaller)) if sum(share for _, share in smaller) >= OPPOSED_SHARE else None


@lru_cache(maxsize=16)
def _banned(lexicon: Lexicon, ban: tuple[str, ...]) -> Indices:
    return np.flatnonzero([bool(ban) and is_banned(each.word, ban) for each in catalogue(lexicon).descriptors])


@lru_cache(maxsize=64)
def _of_kinds(words: Catalogue, kinds: tuple[str, ...]) -> Indices:
    return np.flatnonzero(np.isin(words.kinds, [KINDS.index(kind) for kind in kinds]))


def _misfit(words: Catalogue, aim: Target) -> Floats:
    """How badly each descriptor's ratings fit the aim."""
    weights = np.array([1.0, 1.0, 0.0 if aim.dominance is None else DOMINANCE_WEIGHT])
    misfit: Floats = RATING_WEIGHT * (words.ratings - (aim.valence, aim.arousal, aim.dominance or 0)) ** 2 @ weights
    for name, share in aim.parts:
        misfit[words.carrying(f"is:{word}" for word in shipped.emotions()[name].words)] -= NAME_BONUS * share
    return misfit


def _places(request: Request, words: Catalogue) -> list[tuple[Indices, Floats]]:
    """For each place that the kept words leave free, the descriptors that may fill it and how badly each fits."""
    target = request.target
    fits = [_misfit(words, target)]
    if sides := poles(target):  # the midpoint of joy and sadness is blank, so each side gets its own words
        larger, smaller = (_misfit(words, side) for side in sides)
        blend = fits[0] - (target.arousal < BLEND_AROUSAL) * words.carrying([BLEND_FAMILY])
        fits = [larger, blend, smaller, larger if target.arousal >= BLEND_AROUSAL else blend]
    if request.variation:
        draws = np.random.RandomState(zlib.crc32(str(request.variation).encode())).rand(len(words.descriptors))
        fits = [fit + VARIETY * draws for fit in fits]
    adjectives, phrases = _of_kinds(words, ADJECTIVES[request.subject_kind]), _of_kinds(words, PHRASE_KINDS)
    places = []
    for place in range(max(request.k, request.count)):
        wants_adjective = place in ADJECTIVE_PLACES
        candidates = adjectives if (wants_adjective and len(adjectives)) or not len(phrases) else phrases
        places.append((candidates, fits[place % len(fits)]))
    for kept in request.kept[: len(places)]:
        like = phrases if kept.is_phrase else adjectives
        del places[next((index for index, place in enumerate(places) if place[0] is like), -1)]
    return places


@lru_cache(maxsize=8192)
def _search(request: Request, avoid: frozenset[str]) -> tuple[tuple[Descriptor, ...], frozenset[str]]:
    """The chosen descriptors, and all their marks.

    The first k are searched for together. A lower intensity takes the first of those and a higher one adds to them,
    so raising the intensity never swaps a word.
    """
    words, kept = catalogue(request.lexicon), request.kept
    aim = ORIGIN + GAIN * (np.array([request.target.valence, request.target.arousal]) - 0.5)
    barred = np.where(words.carrying(avoid), np.inf, 0.0) + sum(words.beside(each) for each in kept)
    barred[_banned(request.lexicon, request.ban)] = np.inf
    sets: list[tuple[int, ...]] = [()]
    shifts = np.array([np.sum([each.effect[:2] for each in kept if each.effect] or [(0, 0)], axis=0)], dtype=float)
    spent, penalties = np.zeros(1), barred[None]
    for filled, (candidates, fit) in enumerate(_places(request, words), len(kept) + 1):
        short = candidates[np.argsort((fit + barred)[candidates], kind="stable")[: SHORTLIST + 4 * filled]]
        new_shifts = shifts[:, None] + words.shifts[short]
        new_spent = spent[:, None] + penalties[:, short] + fit[short] + COST_WEIGHT * words.costs[short]
        totals = (new_spent + (new_shifts - aim * filled / request.k) ** 2 @ MISS_WEIGHT).ravel()
        best = np.argsort(totals, kind="stable")[: BEAM if filled < request.k else 1]
        parents, picks = np.divmod(best[np.isfinite(totals[best])], max(len(short), 1))
        if len(parents):
            added = short[picks].tolist()
            sets = [(*sets[parent], index) for parent, index in zip(parents.tolist(), added, strict=True)]
            shifts, spent = new_shifts[parents, picks], new_spent[parents, picks]
            penalties = penalties[parents] + [words.beside(words.descriptors[index]) for index in added]
    chosen = sets[0][: max(request.count - len(kept), 0)]
    return tuple(words.descriptors[i] for i in chosen), frozenset().union(*(words.marks[i] for i in chosen))
