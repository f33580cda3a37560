"""Targets on the valence–arousal plane, mixes and series of them, and the grammar that writes them as text.

sadness                                a name, or an everyday word for it
70% joy + 30% calm                     a mix
0.8, 0.3                               valence and arousal, and optionally dominance
calm -> fear                           a change within a clip
father = anger; daughter = sadness     any of those for each character
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, lru_cache

from ..errors import EpigError, quoted
from ..lexicon.emotions import NamedEmotion, emotions, spellings
from ..lexicon.pool import pack_pool
from .look import Look

MAX_LENGTH = 1000
EXAMPLES = "Write a name (awe), a mix (70% joy + 30% calm) or valence and arousal from 0 to 1 (0.8, 0.3)."

MAX_STEPS = 32
GRID_MARGIN = 0.1

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e-?\d+)?|-?nan\b|-?inf\b"  # 0.7, 0,7 or .7
_WEIGHT = rf"(?P<weight>{_NUMBER})\s*(?P<percent>%)?"
_NAME = r"(?P<name>[^\W\d]+(?:-[^\W\d]+)?)"
_TERMS = (
    re.compile(rf"(?:{_WEIGHT}\s*\*?\s*)?{_NAME}"),  # 70% joy, or joy
    re.compile(rf"{_NAME}\s*[:=]?\s*{_WEIGHT}"),  # joy: 0.7
)
_ARROW = re.compile(r"-+>|=>|→")
_CHARACTER = re.compile(r"(?:^|[;,\n])\s*(?P<who>\d*[^\W\d][\w '’-]*?)\s*[=:](?!>)")  # "; his daughter ="


@dataclass(frozen=True)
class Target:
    """An emotion to aim at. Every axis runs from 0 to 1, and 0.5 is neutral."""

    valence: float
    arousal: float
    dominance: float | None = None  # if none is given, the nearest named emotion's
    label: str = ""  # in the emotion grammar; the coordinates if none is given
    parts: tuple[tuple[str, float], ...] = ()  # the named emotions that were mixed, with shares that sum to 1
    look: Look | None = None  # of the reference pictures that it was measured on
    start: "Target | None" = None  # for a change within a clip, what it changes from
    cast: "tuple[tuple[str, Target], ...]" = ()  # each named character's own; the axes are the first one's

    def __post_init__(self) -> None:
        axes = {"valence": self.valence, "arousal": self.arousal}
        if self.dominance is not None:
            axes["dominance"] = self.dominance
        for axis, value in axes.items():
            if not 0 <= value <= 1:
                raise EpigError(f"The target's {axis} is {value}. Give a number from 0 to 1, where 0.5 is neutral.")
        if not self.label:
            object.__setattr__(self, "label", ", ".join(f"{value:.2f}" for value in axes.values()))
        if self.dominance is None:
            object.__setattr__(self, "dominance", nearest_emotion(self.valence, self.arousal).dominance)


EmotionLike = Target | str | Sequence[float]


@cache
def named_emotions() -> dict[str, Target]:
    """Every emotion that has a name, by that name."""
    return {
        name: Target(emotion.valence, emotion.arousal, emotion.dominance, name, ((name, 1.0),))
        for name, emotion in emotions().items()
    }


PROTOTYPES = {name: named_emotions()[name] for name in ("joy", "calm", "sadness", "anxiety")}


@lru_cache(maxsize=4096)
def nearest_emotion(valence: float, arousal: float) -> NamedEmotion:
    return min(emotions().values(), key=lambda each: math.hypot(each.valence - valence, each.arousal - arousal))


def axis_error(measured: float, aimed: float) -> float:
    """How far a score is from its target on one axis, without the noise of binary fractions."""
    return round(abs(measured - aimed), 10)


def as_target(emotion: EmotionLike) -> Target:
    """A target from a Target, text in the emotion grammar, or (valence, arousal[, dominance])."""
    if isinstance(emotion, Target):
        return emotion
    if isinstance(emotion, str):
        return parse_emotion(emotion)
    try:
        values = [float(value) for value in emotion]
    except (TypeError, ValueError):
        values = []
    if len(values) not in (2, 3):
        raise EpigError(f"{quoted(emotion)} is not an emotion. {EXAMPLES}")
    return Target(values[0], values[1], values[2] if len(values) == 3 else None)


def mix(weights: Iterable[tuple[str, float]]) -> Target:
    """The weighted mean of named emotions. Only the ratios of the weights matter."""
    totals: dict[str, float] = {}
    for name, weight in weights:
        if not 0 <= weight < math.inf:
            raise EpigError(f"The weight of {name} is {weight:g}. Give a finite number of 0 or more.")
        known = _known(name)
        totals[known] = totals.get(known, 0) + weight
    largest = max(totals.values(), default=0)
    if not 0 < largest < math.inf:
        raise EpigError("All the emotion weights are zero, so there is nothing to mix. Raise at least one above 0.")
    total = sum(weight / largest for weight in totals.values())
    parts = tuple((name, round(weight / largest / total, 12)) for name, weight in totals.items() if weight)
    if len(parts) == 1:
        return named_emotions()[parts[0][0]]
    valence, arousal, dominance = (
        round(sum(getattr(emotions()[name], axis) * share for name, share in parts), 10)
        for axis in ("valence", "arousal", "dominance")
    )
    label = " + ".join(f"{round(share * 100, 1):g}% {name}" for name, share in parts)
    return Target(valence, arousal, dominance, label, parts)


@lru_cache(maxsize=4096)
def parse_emotion(text: str) -> Target:
    """docs/emotions.md has the whole grammar."""
    if len(text) > MAX_LENGTH:
        raise EpigError(f"The emotion text is longer than {MAX_LENGTH} characters. {EXAMPLES}")
    text = text.strip()
    characters = list(_CHARACTER.finditer(text))
    # In "joy = 0.7; calm = 0.3" the names are emotions, and it is a mix.
    if characters and not _weighs_emotions(characters, text):
        return _cast(characters, text)
    return _change(text)


def _weighs_emotions(characters: Sequence[re.Match[str]], text: str) -> bool:
    first = characters[0]
    follows = text[first.end() : characters[1].start() if characters[1:] else len(text)]
    is_one_weight = re.fullmatch(rf"\s*{_WEIGHT}\s*(?:[+&,;]\s*[^\d\s.].*|and .*)?", follows) is not None
    return is_one_weight or first["who"].lower() in spellings()


def _cast(characters: Sequence[re.Match[str]], text: str) -> Target:
    if characters[0].start():
        raise EpigError(f"{quoted(text)} gives an emotion to nobody. Name each character: father = anger; son = fear.")
    ends = [*(each.start() for each in characters[1:]), len(text)]
    cast: dict[str, Target] = {}
    for character, end in zip(characters, ends, strict=True):
        who = " ".join(character["who"].lower().split())
        if who in cast:
            raise EpigError(f"{quoted(who)} is given two emotions. Write one, or a mix such as {who} = joy + awe.")
        cast[who] = _change(text[character.end() : end].rstrip("; \n"))
    label = "; ".join(f"{who} = {target.label}" for who, target in cast.items())
    return replace(next(iter(cast.values())), label=label, cast=tuple(cast.items()))


def _change(text: str) -> Target:
    *starts, end = map(_point_or_mix, _ARROW.split(text))
    if len(starts) > 1:
        raise EpigError(f"{quoted(text)} changes more than once. Give one change, as in calm -> fear.")
    return replace(end, label=f"{starts[0].label} -> {end.label}", start=starts[0]) if starts else end


def _point_or_mix(text: str) -> Target:
    cleaned = " ".join(text.lower().strip().strip("()[]").split())
    if not cleaned:
        raise EpigError(f"No emotion was given. {EXAMPLES}")
    for separator in (r"\s?;\s?|,?\s", r"\s?,\s?"):  # the first keeps decimal commas whole
        cells = re.split(separator, cleaned)
        if len(cells) in (2, 3) and all(re.fullmatch(_NUMBER, cell) for cell in cells):
            return as_target([_number(cell) for cell in cells])
    terms = []
    for term in re.split(r"\+|&|;|\band\b|(?<!\d),|,(?!\d)", cleaned):
        match = next(filter(None, (pattern.fullmatch(term.strip()) for pattern in _TERMS)), None)
        if match is None:
            raise EpigError(f"Cannot read the emotion {quoted(text)}. {EXAMPLES}")
        terms.append(match)
    mixed = mix(zip((term["name"] for term in terms), _weights(terms, text), strict=True))
    # A word with a shade of its own, such as "furious", stays the label. "angry" is only another name for anger.
    word, named = terms[0]["name"], emotions()[mixed.parts[0][0]]
    has_own_shade = word in named.adjectives[::2] + named.moods[::2] and word != named.adjectives[1]
    return replace(mixed, label=word) if len(terms) == 1 and has_own_shade else mixed


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _weights(terms: Sequence[re.Match[str]], text: str) -> list[float]:
    """Beside percentages, bare names share what is left of 100 and bare numbers are ambiguous."""
    given = [term for term in terms if term["weight"]]
    bare = 1.0
    if any(term["percent"] for term in given):
        if not all(term["percent"] for term in given):
            raise EpigError(f"{quoted(text)} mixes percentages with plain weights. Put % after every weight or none.")
        if len(given) < len(terms):
            bare = (100 - sum(_number(term["weight"]) for term in given)) / (len(terms) - len(given))
            if bare <= 0:
                raise EpigError(f"{quoted(text)} leaves nothing of 100% for a name without a weight. Give it one.")
    return [_number(term["weight"]) if term["weight"] else bare for term in terms]


def _known(word: str) -> str:
    """The name of the emotion that a word stands for."""
    if word in spellings():
        return spellings()[word]
    close = [spellings()[spelling] for spelling in get_close_matches(word, spellings(), 1, cutoff=0.65)]
    if rated := pack_pool().by_word.get(word):
        close.insert(0, nearest_emotion(rated.valence, rated.arousal).name)
    hint = f"Did you mean {quoted(close[0])}? Most everyday words for a feeling will do." if close else EXAMPLES
    raise EpigError(f"Unknown emotion {quoted(word)}. {hint}")


def _fractions(steps: int) -> list[float]:
    if not 2 <= steps <= MAX_STEPS:
        raise EpigError(f"A sweep cannot have {steps} steps. Choose from 2 to {MAX_STEPS}.")
    return [step / (steps - 1) for step in range(steps)]


def _between(start: Target, end: Target, share: float) -> Target:
    if share in (0, 1):
        return end if share else start
    if start.parts and end.parts:
        sides = ((start, 1 - share), (end, share))
        return mix((name, part * weight) for side, weight in sides for name, part in side.parts)
    valence = start.valence + (end.valence - start.valence) * share
    arousal = start.arousal + (end.arousal - start.arousal) * share
    return Target(round(valence, 10), round(arousal, 10))


def path(start: EmotionLike, end: EmotionLike, steps: int) -> list[Target]:
    """Evenly spaced targets from `start` to `end`, both included. Between names they are mixes."""
    return [_between(as_target(start), as_target(end), share) for share in _fractions(steps)]


def grid(steps: int) -> list[Target]:
    """`steps` × `steps` targets in reading order: arousal falls by row, and valence rises along it."""
    levels = [round(GRID_MARGIN + share * (1 - 2 * GRID_MARGIN), 10) for share in _fractions(steps)]
    return [Target(valence, arousal) for arousal in reversed(levels) for valence in levels]


def caption(target: Target) -> str:
    """The target's label, with the nearest named emotion if it is only coordinates."""
    if target.parts or target.cast or target.start:
        return target.label
    return f"near {nearest_emotion(target.valence, target.arousal).name} ({target.label})"
