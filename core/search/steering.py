"""From a lean to the emotion and the intensity that the words are chosen for.

A *lean* is how far beyond its target a try aims, in valence and in arousal, to make up for an expected miss.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

from ...lexicon.emotions import emotions
from ..emotion import Target, mix, named_emotions
from ..selection.aim import aim_at, distance_to
from ..settings import SETTINGS

Point = tuple[float, float]  # (valence, arousal)

NO_LEAN: Point = (0.0, 0.0)
GAIN = 0.7  # the share of a miss that the next try leans against
FURTHEST = 0.5  # on each axis; words can do no more
INTENSITY_PER_LEAN = 2.5  # so that a lean of 0.2 away from neutral gets the strong words, and 0.1 towards it the mild
WEAKEST = 0.5  # times the artist's intensity
DETOUR = 0.2  # how much further from the aim an emotion may lie, to be taken in place of one that was tried
HELD_SHARE = 0.6  # of an emotion that has to stay in the lead


def corrected(lean: Point, target: Target, measured: Point) -> Point:
    """The lean to use after a try with `lean` has scored `measured`."""
    valence, arousal = lean
    return bounded(valence + GAIN * (target.valence - measured[0]), arousal + GAIN * (target.arousal - measured[1]))


def bounded(valence: float, arousal: float, furthest: float = FURTHEST) -> Point:
    """A lean within its limits. It is rounded, so that every machine goes on from the same one."""
    return round(min(max(valence, -furthest), furthest), 2), round(min(max(arousal, -furthest), furthest), 2)


def aim_for(target: Target, lean: Point, earlier: Iterable[Target] = ()) -> Target:
    """The target, moved by the lean as far as it stays what the artist asked for.

    Scores have only two axes, so they cannot tell anger from fear, nor awe from excitement. Dominance therefore
    stays, an emotion that says more than its coordinates stays in the lead, and a cast or a change stays as it is.
    """
    if lean == NO_LEAN or target.cast or target.start:
        return target
    valence, arousal = (round(min(max(value, 0), 1), 2) for value in _moved(target, lean))
    if not _says_more_than_its_place(target):
        dominance = round(target.dominance or 0, 2)
        return _untried(Target(valence, arousal, dominance, look=target.look), earlier)
    if len(target.parts) > 1:
        return target
    [(name, _)] = target.parts
    general = [each for each in emotions().values() if each.general]
    tint = min(general, key=lambda each: math.hypot(each.valence - valence, each.arousal - arousal))
    return replace(mix([(name, HELD_SHARE), (tint.name, 1 - HELD_SHARE)]), look=target.look)


def intensity_for(aim: Target, lean: Point, intensity: float) -> float:
    """The artist's intensity: more if the lean points the way that the aim lies from neutral, and less if against."""
    outward = aim.valence - 0.5, aim.arousal - 0.5
    if lean == NO_LEAN or not (length := math.hypot(*outward)):
        return intensity
    along = (lean[0] * outward[0] + lean[1] * outward[1]) / length
    factor = max(1 + INTENSITY_PER_LEAN * along, WEAKEST)
    return min(round(intensity * factor, 2), SETTINGS["intensity"].high)


def _untried(aim: Target, earlier: Iterable[Target]) -> Target:
    """Words come in steps, and the plane has an edge. So a moved aim may get the words that have missed already."""
    tried = {aim_at(each, 1).emotion for each in earlier}
    if aim_at(aim, 1).emotion not in tried:
        return aim
    families = {each.scene_of for each in tried}  # so that fear does not pass on to rage, nor sadness to boredom
    akin = (each for each in emotions().values() if each in tried or (each.general and each.scene_of in families))
    nearest = min(akin, key=lambda each: distance_to(each, aim) + DETOUR * (each in tried))
    return aim if nearest in tried else replace(named_emotions()[nearest.name], look=aim.look)


def _moved(target: Target, lean: Point) -> Point:
    return target.valence + lean[0], target.arousal + lean[1]


def _says_more_than_its_place(target: Target) -> bool:
    """Jealousy does, and so does joy mixed with sadness. Sadness alone, or a point, does not."""
    named = [emotions()[name] for name, _ in target.parts]
    is_opposed = any(each.valence > 0.5 for each in named) and any(each.valence < 0.5 for each in named)
    return is_opposed or not all(each.general for each in named)
