"""Descriptors, which are rated words and phrases, and the pack's own model-labelled pool of them."""

from dataclasses import dataclass
from functools import cache, cached_property

from .cues import FEELING, Cue
from .files import records

SUBJECT_KINDS = ("person", "being")  # expression and posture: for people only, or for animals too
MOOD_KINDS = ("scene", "mood")  # adjectives for places only, or for objects too
PHRASE_KINDS = ("light", "colour", "composition", "atmosphere")
KINDS = (*SUBJECT_KINDS, *MOOD_KINDS, *PHRASE_KINDS)
_NEEDS = {"person": "person", "being": "character", "scene": "scene", "mood": "thing"}


@dataclass(frozen=True, eq=False)
class Descriptor:
    """A word or phrase with its ratings, which run from 0 to 1. It hashes by identity, as a cheap cache key."""

    word: str
    valence: float
    arousal: float
    dominance: float
    kind: str
    family: str  # shared by near-synonyms
    implies: frozenset[str] = frozenset()  # as a cue's

    @property
    def role(self) -> str:
        return "subject" if self.kind in SUBJECT_KINDS else "context"

    @property
    def is_phrase(self) -> bool:
        return self.kind in PHRASE_KINDS

    @cached_property
    def cue(self) -> Cue:
        """An adjective names the feeling, and a phrase takes the channel of its kind."""
        channel = self.kind.replace("composition", "camera") if self.is_phrase else FEELING
        needs = () if self.is_phrase else (frozenset([_NEEDS[self.kind]]),)
        ratings = self.valence, self.arousal, self.dominance
        return Cue(self.word, channel, *ratings, needs=needs, implies=self.implies, tags=(self.word,))


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The pack's words, or what a user's file makes of them. It too hashes by identity."""

    descriptors: tuple[Descriptor, ...]  # what the paper strategy chooses from
    notes: tuple[str, ...] = ()
    cues: tuple[Cue, ...] = ()  # all that the file wrote or rated: the visual strategy tries these before its own

    @cached_property
    def by_word(self) -> dict[str, Descriptor]:
        return {descriptor.word: descriptor for descriptor in self.descriptors}


@cache
def pack_pool() -> Lexicon:
    return Lexicon(
        tuple(
            Descriptor(
                row["word"],
                float(row["valence"]),
                float(row["arousal"]),
                float(row["dominance"]),
                row["kind"],
                row["family"],
                frozenset(row["implies"].split()),
            )
            for row in records("pool.csv")
        )
    )
