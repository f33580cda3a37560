"""Descriptors, and the pack's own model-labelled pool of them."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from . import shipped

SUBJECT_KINDS = ("person", "being")  # expression and posture: for people only, or for animals too
MOOD_KINDS = ("scene", "mood")  # adjectives for places only, or for objects too
PHRASE_KINDS = ("light", "colour", "composition", "atmosphere")
KINDS = (*SUBJECT_KINDS, *MOOD_KINDS, *PHRASE_KINDS)
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Descriptor:
    """A word or phrase with its ratings, which run from 0 to 1. It hashes by identity, as a cheap cache key."""

    word: str
    valence: float
    arousal: float
    dominance: float
    kind: str
    family: str  # shared by near-synonyms
    implies: frozenset[str] = frozenset()  # what it asserts about the picture, as in facts.csv
    effect: tuple[float, float, float] | None = None  # measured: shift in valence, shift in arousal, content lost

    @property
    def role(self) -> str:
        return "subject" if self.kind in SUBJECT_KINDS else "context"

    @property
    def is_phrase(self) -> bool:
        return self.kind in PHRASE_KINDS


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A pool to choose from. It too hashes by identity."""

    descriptors: tuple[Descriptor, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def by_word(self) -> dict[str, Descriptor]:
        return {descriptor.word: descriptor for descriptor in self.descriptors}


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@cache
def pack_pool() -> Lexicon:
    """The shipped pool. tools/measure_pool.py writes its effect columns."""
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
                (float(row["valence_shift"]), float(row["arousal_shift"]), float(row["cost"]))
                if row.get("cost")
                else None,
            )
            for row in shipped.records("pool.csv")
        )
    )
