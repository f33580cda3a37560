"""Finds the artist's own words for a feeling, and whose feeling each is."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...lexicon.facts import feeling_words
from ...lexicon.wordnet import noun_class
from ..prompt.lists import class_of
from ..prompt.phrases import Phrase, ends_clause, heads_a_phrase, is_noun, opens_clause
from ..prompt.reading import Reading

_NEGATIONS = ("not", "no", "non", "never", "without", "nor", "n't", "isn't", "doesn't")
_SHOWS_FEELING = ("face", "expression", "look", "eyes", "gaze", "smile", "features", "stare", "pose")
_WHOLE_SCENE = ("mood", "atmosphere", "ambiance", "ambience", "vibe", "vibes", "feeling", "tone", "scene")


@dataclass(frozen=True)
class Feeling:
    """Words of the artist's that state a feeling, by their indices."""

    first: int
    last: int
    emotion: str  # a name, or "pleasant", "unpleasant", "intense" or "any"
    channel: str  # "face" for an expression, "feeling" for a character's, "mood" for the scene's, "light" or "colour"
    about: Phrase | None


def feelings_in(reading: Reading, words: list[str]) -> Iterator[Feeling]:
    covered = -1
    for found in sorted(feeling_words().find(words), key=lambda found: (found.first, -found.last, found.meaning)):
        first, last, (emotion, channel) = found.first, found.last, found.meaning.split()
        if first <= covered or any(word in _NEGATIONS for word in words[max(0, first - 2) : first]):
            continue
        owner = _owner(reading, first, last)
        if channel in ("light", "colour"):  # not "a colorful umbrella"
            counts = first < last or (opens_clause(reading.words, first) and ends_clause(reading.words, last))
        elif channel == "mood":
            counts = owner == "scene"
        else:  # an instruction may speak of a face without naming whose it is
            counts = isinstance(owner, Phrase) or (owner == "scene" and reading.dialect == "edit")
        if counts:
            covered = last
            about = owner if isinstance(owner, Phrase) and channel in ("face", "feeling") else None
            yield Feeling(first, last, emotion, channel, about)


def _owner(reading: Reading, first: int, last: int) -> Phrase | str:
    """Whose feeling some words state: a character's, the "scene"'s, or "nobody"'s, as in "weeping willow"."""
    words = reading.words
    for character in reading.characters:
        if character.first <= first <= character.head:
            return character
    modified = _modified_noun(reading, last)
    if modified is not None and words[modified].lower not in _SHOWS_FEELING:
        noun = words[modified].lower
        is_name = noun_class(f"{words[last].lower}_{noun}") is not None
        is_scene = noun in _WHOLE_SCENE or class_of(noun) in ("scene", "time")
        is_subject = reading.subject is not None and modified == reading.subject.head
        return "scene" if (is_scene or is_subject) and not is_name else "nobody"
    earlier = [each for each in reading.characters if each.head < first]
    # After a comma or a full stop it is the subject again: "a girl with a cat, smiling".
    if earlier and not any(word.text in ",." for word in words[earlier[-1].head : first]):
        return earlier[-1] if words[first].role == "acl" and words[first].head == earlier[-1].head else earlier[0]
    if reading.subject and reading.subject.animate:
        return reading.subject
    return reading.characters[0] if reading.characters else "scene"


def _modified_noun(reading: Reading, at: int) -> int | None:
    """The noun that a word stands before in one phrase: "jeans", for "distressed" in "distressed blue jeans"."""
    words = reading.words
    if words[at].tag in ("VBZ", "VBP", "VBD"):
        return None
    for following in range(at + 1, min(at + 4, len(words))):
        if heads_a_phrase(words, following):
            return following
        if not (is_noun(words[following]) or words[following].tag in ("JJ", "VBN")):
            break
    return None
