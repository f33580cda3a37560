"""Finds the artist's own words that pull against the target."""

import math

from ...lexicon.emotions import emotions
from ..emotion import Target
from ..prompt.reading import Reading
from .aim import is_opposed, targets_by_character
from .choice import Clash
from .feelings import Feeling
from .stated import Stated

LEANING = 0.1  # how far from neutral a target must be, to have an opposite
AROUSAL_GAP = 0.5  # between two pleasant emotions: laughing is no way to be calm
FAR = 0.42  # between two unpleasant ones, dominance included: a scowl is no way to be afraid


def find_clashes(reading: Reading, stated: Stated, target: Target, keep: tuple[str, ...]) -> tuple[Clash, ...]:
    own_targets = targets_by_character(reading, target)
    clashes = []
    for feeling in stated.feelings:
        aimed = own_targets.get(feeling.about) if feeling.about else target
        is_kept = reading.text(feeling.first, feeling.last).lower() in keep
        # What a clip's prompt states may be how it begins.
        if aimed and not is_kept and all(opposes(feeling, each) for each in filter(None, (aimed, aimed.start))):
            clashes.append(Clash(feeling.first, feeling.last))
    return tuple(clashes)


def opposes(feeling: Feeling, target: Target) -> bool:
    if is_opposed(target) or feeling.emotion == "any":
        return False
    leaning = target.valence - 0.5
    if feeling.emotion in ("pleasant", "unpleasant"):
        return (leaning if feeling.emotion == "unpleasant" else -leaning) >= LEANING
    if feeling.emotion == "intense":
        return target.arousal < 0.5
    if feeling.emotion == "neutral":
        return math.hypot(leaning, target.arousal - 0.5) >= 2 * LEANING
    named = emotions()[feeling.emotion]
    if abs(named.valence - target.valence) >= 0.35 and (named.valence - 0.5) * leaning < 0:
        return True
    if feeling.channel == "mood":  # a scene can be both gloomy and frightening
        return leaning > 0 and named.valence > 0.5 and abs(named.arousal - target.arousal) >= AROUSAL_GAP
    if named.valence < 0.5 and leaning < 0:
        there = (target.valence, target.arousal, target.dominance or 0)
        return math.dist((named.valence, named.arousal, named.dominance), there) >= FAR
    return abs(named.arousal - target.arousal) >= AROUSAL_GAP
