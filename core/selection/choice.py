"""What a strategy hands on: the cues that it chose, and whom each is about."""

from dataclasses import dataclass
from typing import Literal

from ...lexicon.cues import Cue
from ..emotion import Target
from ..prompt.phrases import Phrase

Place = Literal["subject", "stimulus", "phrase"]
"""An adjective for a character or the subject, an adjective for the stimulus, or words that stand on their own."""


@dataclass(frozen=True)
class Pick:
    cue: Cue
    place: Place = "phrase"
    about: Phrase | None = None  # None: the whole scene
    at_start: bool = False  # says how a clip begins, before its change
    is_kept: bool = False  # the artist asked for it by name
    alternatives: tuple[Cue, ...] = ()  # others that would have fitted in its stead, the best first


@dataclass(frozen=True)
class Clash:
    """Words of the artist's that pull against the target, by their indices."""

    first: int
    last: int


@dataclass(frozen=True)
class Choices:
    picks: tuple[Pick, ...] = ()
    negative: tuple[Cue, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Selection:
    target: Target
    dialect: str
    gamma: float
    choices: Choices
    clashes: tuple[Clash, ...] = ()
    without_clashes: Choices | None = None
    """The choices for the prompt with its clashes taken out. Whether they are is the augmenter's setting."""
