"""One search: the tries so far, the next one to make, and the picture to keep.

search = Search(target, limits)
while attempt := next_attempt(search):
    search = search.after(attempt, measure(render(attempt)))
keep(search.best)
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from ..emotion import Target
from ..settings import SETTINGS, Settings
from .limits import Limits
from .steering import NO_LEAN, Point, aim_for, corrected, intensity_for

CLIP_MARGIN = 0.06  # a picture shows the prompt if its CLIPScore is this near to the search's highest
SEED_BYTES = 4  # every sampler, and every spreadsheet, takes such a seed whole


class Measured(NamedTuple):
    valence: float
    arousal: float
    clip_score: float | None  # against the prompt before enrichment


@dataclass(frozen=True)
class Attempt:
    """What to render."""

    number: int  # from 1
    lean: Point
    aim: Target  # the emotion to choose the words for
    intensity: float
    variation: int

    def seed(self, first: int) -> int:
        """The first try has the artist's seed. Later ones are far apart, so that seeds 1 and 2 share none."""
        if self.number == 1:
            return first
        return int.from_bytes(hashlib.sha256(f"{first} {self.number}".encode("ascii")).digest()[:SEED_BYTES], "big")


@dataclass(frozen=True)
class Try:
    attempt: Attempt
    pictures: tuple[Measured, ...]  # several, if the graph renders a batch

    @property
    def measured(self) -> Point:
        return fmean(each.valence for each in self.pictures), fmean(each.arousal for each in self.pictures)


class Candidate(NamedTuple):
    """A picture that might be kept. Candidates sort by nearness, and then by age."""

    distance: float
    number: int  # of its try
    position: int  # in that try's batch
    clip_score: float


@dataclass(frozen=True)
class Search:
    target: Target
    limits: Limits
    intensity: float = Settings.intensity
    variation: int = Settings.variation
    lean: Point = NO_LEAN  # of the first try: what other searches have learnt
    tries: tuple[Try, ...] = ()

    def after(self, attempt: Attempt, pictures: Iterable[Measured]) -> "Search":
        return replace(self, tries=(*self.tries, Try(attempt, tuple(pictures))))

    @property
    def candidates(self) -> list[Candidate]:
        target = self.target.valence, self.target.arousal
        return [
            candidate(picture, target, each.attempt.number, position)
            for each in self.tries
            for position, picture in enumerate(each.pictures)
        ]

    @property
    def best(self) -> Candidate:
        return min(showing_the_prompt(self.candidates))

    @property
    def is_on_target(self) -> bool:
        return bool(self.tries) and self.best.distance <= self.limits.within


def next_attempt(search: Search) -> Attempt | None:
    """What to render next, or None if the search is over.

    Each try leans against the last one's miss. It also takes another seed and other cues: words come in steps, so a
    small lean alone would give the same picture again.
    """
    if len(search.tries) >= search.limits.tries or search.is_on_target:
        return None
    lean = search.lean
    if search.tries:
        last = search.tries[-1]
        lean = corrected(last.attempt.lean, search.target, last.measured)
    aim = aim_for(search.target, lean, (each.attempt.aim for each in search.tries))
    variation = (search.variation + len(search.tries)) % (int(SETTINGS["variation"].high) + 1)
    return Attempt(len(search.tries) + 1, lean, aim, intensity_for(aim, lean, search.intensity), variation)


def candidate(picture: Measured, target: Point, number: int, position: int) -> Candidate:
    distance = math.dist((picture.valence, picture.arousal), target)
    return Candidate(round(distance, 4), number, position, picture.clip_score or 0)


def showing_the_prompt(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Strong words can bring a picture to the target by changing what it shows. Those pictures are left out."""
    highest = max(each.clip_score for each in candidates)
    return [each for each in candidates if round(highest - each.clip_score, 4) <= CLIP_MARGIN]


def contenders(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that may still be the best, whatever later tries bring: no nearer one shows the prompt as well."""
    found: list[Candidate] = []
    for each in sorted(showing_the_prompt(candidates)):
        if not found or each.clip_score > found[-1].clip_score:
            found.append(each)
    return found


def miss_note(distance: float, within: float, tries: int) -> str:
    made = "The one try did not come" if tries == 1 else f"None of {tries} tries came"
    return f"{made} within {within:g} of the target while showing the prompt. The best is {distance:.3f} away."
