"""From a target to the one named emotion, and the one strength, whose cues will show it."""

import math
from dataclasses import dataclass
from functools import lru_cache

from ...errors import EpigError, quoted
from ...lexicon.emotions import NamedEmotion, blends, emotions
from ..emotion import Target, mix
from ..prompt.lists import class_of
from ..prompt.network import is_animate
from ..prompt.phrases import Phrase, heads_a_phrase, phrase_at
from ..prompt.reading import Reading, locate

MILD_BELOW, STRONG_FROM = 0.75, 1.5  # intensities
OPPOSED_SHARE = 0.2  # of pleasant and of unpleasant emotions, for a mix to count as opposed
OUTWEIGHS = 0.7  # with this share of an opposed mix, an unpleasant emotion keeps its own face
SECOND_SHARES = (0.25, 0.4)  # of any other mix, for its second emotion to give the colours, and to be named too
ON_A_NAME = 0.005  # a point this near to a named emotion is that emotion
CALMED = 0.15  # a mix with this much less arousal than its leading emotion shows that one a step more mildly
DOMINANCE_WEIGHT = 0.6
_MAY_BE_THINGS = ("turkey", "chicken", "fish", "salmon", "lamb", "duck", "lobster", "crab", "crane", "mouse", "bat")


@dataclass(frozen=True)
class Aim:
    emotion: NamedEmotion
    grade: int  # which of its three words names it: 0, 1 or 2
    strength: int  # of its cues: 1, 2 or 3
    colour_of: str  # the emotion that gives the colours: in a mix, the second one
    also: NamedEmotion | None  # a mix's second emotion, if it is named too
    point: tuple[float, float, float]  # where a user's own cues are sought


@lru_cache(maxsize=4096)
def aim_at(target: Target, intensity: float) -> Aim:
    felt = [(name, share) for name, share in target.parts if name != "neutral"]
    if felt and len(felt) < len(target.parts):
        return aim_at(mix(felt), intensity * sum(share for _, share in felt))
    opposed = is_opposed(target)
    emotion = _blend(target) if opposed else _leading(target)
    step = -1 if intensity < MILD_BELOW else 1 if intensity >= STRONG_FROM else 0
    grade = min(max(_grade_of_word(target, emotion) + step, 0), 2)
    shift = emotion.shift
    if step < 0 and emotion.scene_of not in ("anger", "fear"):  # mild grief has no tears, though mild rage still scowls
        shift = min(shift, 0)
    elif not target.parts and target.arousal > emotion.arousal:  # a point that is tenser than "worry"
        shift = max(shift, 0)
    strength = min(max(grade + 1 + shift, 1), 3)

    if target.parts and not opposed and target.arousal < emotion.arousal - CALMED:
        strength = max(strength - 1, 1)
    is_a_blend = emotion.name not in dict(target.parts)
    others = [] if is_a_blend else [part for part in target.parts if part[0] != emotion.name]
    name, share = max(others, key=lambda part: part[1], default=(emotion.name, 0))
    second = emotions()[name]
    colour_of = (second if share >= SECOND_SHARES[0] else emotion).scene_of
    also = second if not opposed and share >= SECOND_SHARES[1] and _go_together(emotion, second) else None
    reach = (0.6, 1.0, 1.2)[grade]
    valence, arousal = (0.5 + (value - 0.5) * reach for value in (target.valence, target.arousal))
    return Aim(emotion, grade, strength, colour_of, also, (valence, arousal, target.dominance or 0))


def _go_together(first: NamedEmotion, second: NamedEmotion) -> bool:
    """As in "joyful and surprised", but not "happy and joyful" or "excited and sleepy"."""
    return first.scene_of != second.scene_of and abs(first.arousal - second.arousal) < 0.6


def is_opposed(target: Target) -> bool:
    """The midpoint of joy and sadness is blank, so such a mix is shown by a face that holds both."""
    return len(target.parts) > 1 and all(sum(share for _, share in side) >= OPPOSED_SHARE for side in _sides(target))


def targets_by_character(reading: Reading, target: Target) -> dict[Phrase, Target]:
    """Who feels what. One emotion is the subject's, and is shared by those whom "and" joins to it."""
    if target.cast:
        return {_character_named(reading, who): own for who, own in target.cast}
    subject = reading.subject
    if subject and subject.animate:
        return {each: target for each in reading.characters if each == subject or each.joins_subject}
    # "a kitchen with a woman cooking" has a face to direct, and "a street with people" has none to speak of.
    present = [each for each in reading.characters if not each.plural and _is_present(reading, each)]
    return {min(present, key=lambda each: each.kind != "person"): target} if present else {}


def _is_present(reading: Reading, character: Phrase) -> bool:
    """Nobody is, in "a painter's studio", "a chair for a child", "a statue of a king" or a late keyword."""
    words = reading.words
    before = words[character.first - 1].lower if character.first else ""
    if words[character.head].role == "poss" or before in ("for", "no", "without", "of", "about", "or", "by"):
        return False
    if words[character.head].lower in _MAY_BE_THINGS or words[character.first].lower in ("every", "each", "no"):
        return False
    if reading.dialect == "prose" and words[character.head].role in ("appos", "attr", "oprd", "npadvmod"):
        return False  # "the spire, a sentinel over the village"
    commas = sum(word.text == "," for word in words[: character.first])
    return words[character.first].tag in ("DT", "PRP$") or commas <= (3 if reading.dialect == "tags" else 1)


def _character_named(reading: Reading, who: str) -> Phrase:
    for character in reading.characters:  # before any other mention, such as that of "a dog bed"
        if reading.words[character.head].lower == who:
            return character
    found = locate(reading.prompt, reading.syntax, reading.words, who)
    for character in reading.characters:
        if character.head in found:
            return character
    for character in reading.characters:  # "old" for "an old man", "mara" for "Captain Mara Voss"
        if found and character.first <= found[-1] <= character.head:
            return character
    if not found:
        nouns = ", ".join(reading.words[each.head].text for each in reading.characters)
        hint = f"Its characters are: {nouns}." if nouns else "Name each character by a word of the prompt."
        raise EpigError(f"The emotion names {quoted(who)}, who is not in the prompt. {hint}")
    head = next((at for at in found if heads_a_phrase(reading.words, at)), found[-1])
    noun = reading.words[head].lower
    is_thing = class_of(noun) in ("scene", "object") and not is_animate(noun)
    return phrase_at(reading.words, head, animate=not is_thing)


def _sides(target: Target) -> tuple[list[tuple[str, float]], list[tuple[str, float]]]:
    pleasant = [part for part in target.parts if emotions()[part[0]].valence >= 0.6]
    unpleasant = [part for part in target.parts if emotions()[part[0]].valence <= 0.4]
    return pleasant, unpleasant


def _blend(target: Target) -> NamedEmotion:
    name, share = max(target.parts, key=lambda part: part[1])
    if share >= OUTWEIGHS and emotions()[name].valence < 0.5:  # grief with a little hope is still grief
        return emotions()[name]
    pleasant, unpleasant = map(mix, _sides(target))
    pair = min(
        blends(),
        key=lambda pair: distance_to(emotions()[pair[0]], pleasant) + distance_to(emotions()[pair[1]], unpleasant),
    )
    return emotions()[blends()[pair]]


def _leading(target: Target) -> NamedEmotion:
    """A point says nothing of jealousy or nostalgia, so it gets a general emotion unless it lies on such a name."""
    if target.parts:
        return emotions()[max(target.parts, key=lambda part: part[1])[0]]
    nearest = min(emotions().values(), key=lambda each: distance_to(each, target))
    if distance_to(nearest, target) <= ON_A_NAME:
        return nearest
    return min((each for each in emotions().values() if each.general), key=lambda each: distance_to(each, target))


def distance_to(emotion: NamedEmotion, target: Target) -> float:
    dominance = DOMINANCE_WEIGHT * (emotion.dominance - (target.dominance or 0))
    return math.hypot(emotion.valence - target.valence, emotion.arousal - target.arousal, dominance)


def _grade_of_word(target: Target, emotion: NamedEmotion) -> int:
    """ "furious" starts from anger's strong word."""
    for words in (emotion.adjectives, emotion.moods):
        if target.label in words and target.label != emotion.name:
            return words.index(target.label)
    return 1
