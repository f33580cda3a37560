"""From a reading and a target to a selection, by the strategy that the settings name."""

from collections.abc import Collection
from dataclasses import replace
from importlib import import_module

from ...lexicon.pool import Descriptor
from ...lexicon.ratings import LexiconLike, load_lexicon
from ..emotion import EmotionLike, Target, as_target
from ..prompt.reading import Reading
from ..prompt.removal import removal_of
from ..settings import Settings
from . import STRATEGIES, paper
from .choice import Choices, Selection
from .clashes import find_clashes
from .request import Request, kept_cues
from .stated import stated_in


def nearest_words(emotion: EmotionLike, count: int = 10, lexicon: LexiconLike = None) -> list[Descriptor]:
    """The descriptors rated nearest to an emotion, the nearest first."""
    return paper.nearest(load_lexicon(lexicon).descriptors, as_target(emotion), count)


def select(reading: Reading, target: Target, settings: Settings) -> Selection:
    lexicon = load_lexicon(settings.lexicon)
    kept = kept_cues(settings, target, lexicon)
    dialect = _dialect(reading, target, settings)
    if not settings.intensity:
        return Selection(target, dialect, settings.gamma, Choices(notes=(*lexicon.notes, "The intensity is 0.")))
    strategy = import_module(STRATEGIES[settings.strategy], __package__)

    def choose(without: Collection[int]) -> tuple[Request, Choices]:
        request = Request(reading, stated_in(reading, target.look, without), target, settings, lexicon, dialect, kept)
        choices: Choices = strategy.choose(request)
        return request, replace(choices, notes=lexicon.notes + choices.notes) if lexicon.notes else choices

    request, choices = choose(without=())
    clashes = find_clashes(reading, request.stated, target, settings.keep)
    removals = (removal_of(reading, clash.first, clash.last) for clash in clashes)
    removed = {at for removal in removals if removal for at in removal.words}
    return Selection(target, dialect, settings.gamma, choices, clashes, choose(removed)[1] if removed else None)


def _dialect(reading: Reading, target: Target, settings: Settings) -> str:
    if settings.strategy == "paper":  # it has only adjectives to write
        return "phrases"
    if settings.dialect != "auto":
        return settings.dialect
    changes = any(each.start for each in (target, *(own for _, own in target.cast)))
    return "video" if changes and reading.dialect in ("phrases", "prose") else reading.dialect
