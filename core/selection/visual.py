"""The visual strategy: descriptors that suit the subject and whose measured effects add up to the target.

Each place in the prompt takes a shortlist of the descriptors rated nearest to the target, so that every word is one a
person might choose. A beam search then finds the set whose summed shift lands on the target at the least cost.
"""

import zlib
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...lexicon import shipped
from ...lexicon.pool import KINDS, PHRASE_KINDS, Descriptor, Lexicon, pack_pool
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
UNSUITED = {"object": {"implies:fast"}}  # no "frantic motion" for a cup of coffee
ADJECTIVE_PLACES = (0, 4)  # the other places take phrases
SHORTLIST = 56
BEAM = 16
FARTHEST = 0.45  # in a small pool, no word is better than one for another feeling

# The summed shift to aim at is GAIN * (target - 0.5), and the weights price what a set of words gets wrong. They were
# tuned with tools/measure_steering.py on its tuning half: valence, arousal and content all trade against each other.
GAIN = np.array([1.35, 1.6])
MISS_WEIGHT = 100.0
COST_WEIGHT = 32.0
RATING_WEIGHT = 32.0
DOMINANCE_WEIGHT = 1.2
ADJECTIVE_CARE = 1.5  # the word on the subject must fit more closely than a phrase
NAME_BONUS = 6.0  # for an adjective typical of the emotion that was named
FAMILY_BONUS = 1.3  # and for every descriptor of such a word's family
PHRASE_BONUS = 5.0  # for its typical phrases, which stronger ones of a neighbouring emotion would otherwise beat
VARIETY = 3.0  # the largest random penalty that a variation adds

OPPOSED_SHARE = 0.25  # of each side, for a mix to count as opposed
OPPOSED_CARE = 5.0  # opposite shifts cancel, so the ratings decide
BLEND = "bittersweetness"  # the named emotion that an opposed mix reads as
BLEND_FAMILY = "family:bittersweet"
BLEND_PENALTY = 0.5  # these words lie near the middle of the plane, but do not mean "neutral"
BLEND_AROUSAL = 0.65  # above it, an opposed mix is nervous excitement rather than bittersweet


@dataclass(frozen=True)
class Request:
    """Everything that the choice depends on."""

    lexicon: Lexicon
    target: Target
    subject_kind: str
    k: int
    variation: int
    ban: tuple[str, ...]
    kept: tuple[Descriptor, ...]  # these count towards k
    reach: float = 1.0  # how far beyond the target to aim


def choose(request: Request, count: int, ruled_out: set[str]) -> tuple[Descriptor, ...]:
    """What to add to the kept words to make `count`, for a prompt that rules out these marks.

    The first k are searched for together. A lower count takes the first of those and a higher one adds to them, so
    raising the intensity never swaps a word.
    """
    chosen = _fitting(request, ruled_out)
    for size in range(request.k + 1, count + 1):
        chosen += _fitting(replace(request, k=size, kept=request.kept + chosen, reach=size / request.k), ruled_out)
    return chosen[: max(count - len(request.kept), 0)]


def _fitting(request: Request, ruled_out: set[str]) -> tuple[Descriptor, ...]:
    """The search is told only of the marks that turn out to matter, so that most prompts share its cached answers."""
    usual = _fitting(replace(request, variation=0), ruled_out) if request.variation else ()
    avoid = frozenset(f"is:{each.word}" for each in usual) | UNSUITED.get(request.subject_kind, set())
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
    squares = (words.ratings - (aim.valence, aim.arousal, aim.dominance or 0)) ** 2
    misfit: Floats = np.where(squares[:, 0] + squares[:, 1] > FARTHEST**2, np.inf, RATING_WEIGHT * squares @ weights)
    misfit[words.carrying([BLEND_FAMILY])] += BLEND_PENALTY
    for name, share in aim.parts:
        named = shipped.emotions()[name]
        naming = [pack_pool().by_word[word] for word in named.words]
        misfit[words.carrying(f"is:{phrase}" for phrase in named.phrases)] -= PHRASE_BONUS * share
        misfit[words.carrying(f"is:{each.word}" for each in naming)] -= NAME_BONUS * share
        misfit[words.carrying(f"family:{each.family}" for each in naming)] -= FAMILY_BONUS * share
    return misfit


def _places(request: Request, words: Catalogue) -> list[tuple[Indices, Floats]]:
    """For each place that the kept words leave free, the descriptors that may fill it and how badly each fits."""
    target, adjective_places = request.target, set(ADJECTIVE_PLACES)
    fits = [_misfit(words, target)]
    if sides := poles(target):  # the midpoint of joy and sadness is blank, so each side gets its own words
        larger, smaller = (OPPOSED_CARE * _misfit(words, side) for side in sides)
        named = ((BLEND, 1.0),) if target.arousal < BLEND_AROUSAL else ()
        blend = OPPOSED_CARE * _misfit(words, replace(target, parts=named))
        fits = [blend, larger, smaller]
        if request.subject_kind in ("person", "animal"):  # a face can show both
            fits, adjective_places = [larger, blend, smaller], {0, 2}
    noise: Floats | float = 0.0
    if request.variation:
        noise = VARIETY * np.random.RandomState(zlib.crc32(str(request.variation).encode())).rand(len(fits[0]))
    adjectives, phrases = _of_kinds(words, ADJECTIVES[request.subject_kind]), _of_kinds(words, PHRASE_KINDS)
    places = []
    for place in range(request.k):
        fit = fits[place % len(fits)] + noise
        is_adjective = (place in adjective_places and len(adjectives)) or not len(phrases)
        places.append((adjectives, ADJECTIVE_CARE * fit) if is_adjective else (phrases, fit))
    for kept in request.kept[: len(places)]:
        like = phrases if kept.is_phrase else adjectives
        del places[next((index for index, place in enumerate(places) if place[0] is like), -1)]
    return places


@lru_cache(maxsize=8192)
def _search(request: Request, avoid: frozenset[str]) -> tuple[tuple[Descriptor, ...], frozenset[str]]:
    """The best descriptors for the free places, and all their marks. A place that nothing fits stays empty."""
    words, kept = catalogue(request.lexicon), request.kept
    aim = request.reach * GAIN * (request.target.valence - 0.5, request.target.arousal - 0.5)
    barred = np.where(words.carrying(avoid), np.inf, 0.0) + sum(words.beside(each) for each in kept)
    barred[_banned(request.lexicon, request.ban)] = np.inf
    sets: list[tuple[int, ...]] = [()]
    shifts = np.zeros((1, 2)) + sum(np.array(each.effect[:2]) for each in kept if each.effect)
    spent, penalties = np.zeros(1), barred[None]
    for filled, (candidates, fit) in enumerate(_places(request, words), len(kept) + 1):
        short = candidates[np.argsort((fit + barred)[candidates], kind="stable")[:SHORTLIST]]
        new_shifts = shifts[:, None] + words.shifts[short]
        new_spent = spent[:, None] + penalties[:, short] + fit[short] + COST_WEIGHT * words.costs[short]
        totals = (new_spent + MISS_WEIGHT * ((new_shifts - aim * filled / request.k) ** 2).sum(axis=2)).ravel()
        best = np.argsort(totals, kind="stable")[: BEAM if filled < request.k else 1]
        parents, picks = np.divmod(best[np.isfinite(totals[best])], max(len(short), 1))
        if len(parents):
            added = short[picks].tolist()
            sets = [(*sets[parent], index) for parent, index in zip(parents.tolist(), added, strict=True)]
            shifts, spent = new_shifts[parents, picks], new_spent[parents, picks]
            penalties = penalties[parents] + [words.beside(words.descriptors[index]) for index in added]
    chosen = sets[0] if poles(request.target) else _weak_phrases_first(sets[0], words)
    return tuple(words.descriptors[i] for i in chosen), frozenset().union(*(words.marks[i] for i in chosen))


def _weak_phrases_first(chosen: tuple[int, ...], words: Catalogue) -> tuple[int, ...]:
    """The read-out saturates, so in this order each step of intensity adds about as much as the last."""
    phrases = [i for i in chosen if words.descriptors[i].is_phrase]
    rising = iter(sorted(phrases, key=lambda i: (np.abs(words.shifts[i]).sum(), i)))
    return tuple(next(rising) if i in phrases else i for i in chosen)
