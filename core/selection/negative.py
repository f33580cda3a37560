"""Cues for the negative prompt: what the opposite feeling would look like."""

from collections.abc import Sequence
from functools import lru_cache

from ...lexicon.cues import CHANNELS, Cue, opposites
from ..emotion import Target
from .aim import is_opposed
from .choice import Pick
from .paper import distance
from .request import Request
from .stated import with_entailed

FAR = 0.45  # a target near neutral has no opposite
_DIRECTED = frozenset({"eyes", "ears", "light", "colors", "shadows"})


def negative_cues(request: Request, picks: Sequence[Pick], channels: Sequence[str]) -> tuple[Cue, ...]:
    """In each channel that EPIG may direct, the cue farthest from the target that nothing asks for."""
    aimed = [request.target, *(own for _, own in request.target.cast)]
    targets = tuple(each for target in aimed for each in (target, target.start) if each)
    if any(map(is_opposed, targets)):
        return ()
    faces = [pick.about for pick in picks if pick.cue.channel == "face"]
    facts = request.facts_for(faces[0] if faces else None)
    shown = facts | with_entailed(fact for pick in picks for fact in pick.cue.implies)
    written = request.stated.words.union(*(pick.cue.words for pick in picks)) - _DIRECTED
    tags = request.stated.tags.union(*(pick.cue.tags for pick in picks))

    def suits(cue: Cue) -> bool:
        is_unasked = shown.isdisjoint(cue.implies) and written.isdisjoint(cue.words) and tags.isdisjoint(cue.tags)
        has_wording = bool(cue.tags) or request.dialect != "tags"
        return is_unasked and has_wording and not any(map(facts.isdisjoint, cue.needs))

    far = _farthest_first(targets)
    found = (next(filter(suits, far[channel]), None) for channel in channels)
    return tuple(filter(None, found))


@lru_cache(maxsize=1024)
def _farthest_first(targets: tuple[Target, ...]) -> dict[str, list[Cue]]:
    """By channel. Valence counts twice, since a smile is more surely the opposite of anger than drowsiness is."""
    gaps = {cue: min(distance(cue, target) for target in targets) for cue in opposites()}
    ranked = sorted(gaps, key=lambda cue: -gaps[cue] - abs(cue.valence - targets[0].valence))
    return {channel: [cue for cue in ranked if cue.channel == channel and gaps[cue] > FAR] for channel in CHANNELS}
