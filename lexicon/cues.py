"""Cues: things that a painter could paint, each with its wording in every dialect. cues/ holds the pack's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from .files import FOLDER, records, words_of

CHANNELS = ("face", "body", "light", "colour", "camera", "atmosphere")
FEELING = "feeling"  # the channel of the one word that names the emotion
STRENGTHS = (1, 2, 3)

_SINGULAR_ONLY, _PLURAL_ONLY = re.compile(r"\[(\w+)\]"), re.compile(r"\((\w+)\)")  # "smile(s) spread[s]"
_ARTICLE_OF_COUNTED = re.compile(r"\ban? (?=(?:(?!and )[\w-]+ ){0,3}[\w-]+\(e?s\))")  # the "a" of "a broad smile(s)"
_LEADING_ARTICLE = re.compile(r"(^|\band )an? ")


@dataclass(frozen=True, eq=False)
class Cue:
    """It hashes by identity. In a wording, (s) is for several characters, [s] for one, and "their" for a pronoun."""

    phrase: str
    channel: str
    valence: float
    arousal: float
    dominance: float = 0.5
    aspect: str = ""  # a channel takes one cue for each aspect, such as the light's "shadows"
    emotions: tuple[str, ...] = ()  # those that it was written for
    strengths: tuple[int, ...] = STRENGTHS
    needs: tuple[frozenset[str], ...] = ()  # facts that the prompt must hold: one of each set
    implies: frozenset[str] = frozenset()  # facts that it adds to the picture; facts/rules.csv says what they rule out
    tags: tuple[str, ...] = ()
    prose: str = ""  # an empty wording is made from the phrase
    edit: str = ""
    video: str = ""

    @cached_property
    def name(self) -> str:
        """How it is listed, kept and banned: "broad smile and crinkled eyes"."""
        return as_keywords(inflect(self.phrase, plural=False))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.name))


def inflect(wording: str, plural: bool) -> str:
    """ "a smile(s) spread[s]" becomes "a smile spreads" or "smiles spread"."""
    if "(" not in wording and "[" not in wording:
        return wording
    if plural:
        return _PLURAL_ONLY.sub(r"\1", _SINGULAR_ONLY.sub("", _ARTICLE_OF_COUNTED.sub("", wording)))
    return _SINGULAR_ONLY.sub(r"\1", _PLURAL_ONLY.sub("", wording))


def as_keywords(phrase: str) -> str:
    return _LEADING_ARTICLE.sub(r"\1", phrase)


def cue_from(cells: Mapping[str, str]) -> Cue:
    """From a row of a shipped file, or the checked cells of a user's."""
    return Cue(
        cells["phrase"],
        cells["channel"],
        float(cells["valence"]),
        float(cells["arousal"]),
        float(cells["dominance"]),
        cells.get("aspect", ""),
        tuple(cells.get("emotions", "").split()),
        tuple(map(int, cells.get("strengths", "").split())) or STRENGTHS,
        tuple(frozenset(need.split("|")) for need in cells.get("needs", "").split()),
        frozenset(cells.get("implies", "").split()),
        tuple(tag.strip() for tag in cells.get("tags", "").split(",") if tag.strip()),
        *(cells.get(dialect, "") for dialect in ("prose", "edit", "video")),
    )


@cache
def library() -> tuple[Cue, ...]:
    return tuple(cue_from(row) for path in sorted(FOLDER.glob("cues/*.csv")) for row in records(f"cues/{path.name}"))


@cache
def opposites() -> tuple[Cue, ...]:
    """Short cues for negative prompts."""
    return tuple(map(cue_from, records("opposites.csv")))
