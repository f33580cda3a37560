"""The named emotions, and the words that name each at three strengths."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from .files import records


@dataclass(frozen=True, eq=False)
class NamedEmotion:
    name: str
    valence: float
    arousal: float
    dominance: float
    general: bool  # says little more than its coordinates, as "sadness" does and "jealousy" does not
    face_of: str  # the emotions whose cues it uses: for a person's face, and for all else
    scene_of: str
    shift: int  # added to the strength of those cues: rage is anger, one step stronger
    adjectives: tuple[str, ...]  # mild, plain and strong: for a character,
    moods: tuple[str, ...]  # before the word "mood",
    places: tuple[str, ...]  # before a place, if any suit,
    tags: tuple[str, ...]  # and as booru tags, if there are any
    aliases: tuple[str, ...]


@cache
def emotions() -> dict[str, NamedEmotion]:
    return {
        row["name"]: NamedEmotion(
            row["name"],
            float(row["valence"]),
            float(row["arousal"]),
            float(row["dominance"]),
            bool(row["general"]),
            row["face_of"],
            row["scene_of"],
            int(row["shift"]),
            *(_entries(row[column]) for column in ("adjectives", "moods", "places", "tags", "aliases")),
        )
        for row in records("emotions.csv")
    }


def _entries(cell: str) -> tuple[str, ...]:
    """ "slightly_sad sad heartbroken" has three."""
    return tuple(entry.replace("_", " ") for entry in cell.split())


@cache
def spellings() -> dict[str, str]:
    """Every word that names an emotion, and that emotion's name. Where two share a word, the plainer use wins."""
    found = {name: name for name in emotions()}
    claims: tuple[Callable[[NamedEmotion], tuple[str, ...]], ...] = (
        lambda each: each.aliases,
        lambda each: each.adjectives[1:2],
        lambda each: each.moods[1:2] + each.places[1:2],
        lambda each: each.adjectives,
        lambda each: each.moods + each.places,
    )
    for words_of in claims:
        for emotion in emotions().values():
            for word in words_of(emotion):
                found.setdefault(word, emotion.name)
    return found


@cache
def blends() -> dict[tuple[str, str], str]:
    """For a pleasant and an unpleasant emotion that are mixed, the emotion whose face holds both."""
    return {(row["pleasant"], row["unpleasant"]): row["blend"] for row in records("blends.csv")}
