"""Targets on the valence–arousal plane, mixes of them, and the grammar that writes them as text."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache

from ..errors import EpigError, quoted
from ..lexicon import shipped
from ..lexicon.pool import pack_pool
from .look import Look

MAX_LENGTH = 1000
EXAMPLES = "Write a name (awe), a mix (70% joy + 30% calm) or valence and arousal from 0 to 1 (0.8, 0.3)."

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e-?\d+)?|-?nan\b|-?inf\b"
_WEIGHT = rf"(?P<weight>{_NUMBER})\s*(?P<percent>%)?"
_TERMS = (
    re.compile(rf"(?:{_WEIGHT}\s*\*?\s*)?(?P<name>[^\W\d]+)"),
    re.compile(rf"(?P<name>[^\W\d]+)\s*[:=]?\s*{_WEIGHT}"),
)


@dataclass(frozen=True)
class Target:
    """An emotion to aim at. Every axis runs from 0 to 1, and 0.5 is neutral."""

    valence: float
    arousal: float
    dominance: float | None = None  # None leaves it open
    label: str = ""  # in the emotion grammar; the coordinates if none is given
    parts: tuple[tuple[str, float], ...] = ()  # the named emotions that were mixed, with shares that sum to 1
    look: Look | None = None  # of the reference pictures that it was measured on

    def __post_init__(self) -> None:
        axes = {"valence": self.valence, "arousal": self.arousal}
        if self.dominance is not None:
            axes["dominance"] = self.dominance
        for axis, value in axes.items():
            if not 0 <= value <= 1:
                raise EpigError(f"The target's {axis} is {value}. Give a number from 0 to 1, where 0.5 is neutral.")
        if not self.label:
            object.__setattr__(self, "label", ", ".join(f"{value:.2f}" for value in axes.values()))


EmotionLike = Target | str | Sequence[float]


@cache
def named_emotions() -> dict[str, Target]:
    """Every emotion that has a name, by that name."""
    return {
        name: Target(emotion.valence, emotion.arousal, emotion.dominance, name, ((name, 1.0),))
        for name, emotion in shipped.emotions().items()
    }


PROTOTYPES = {name: named_emotions()[name] for name in ("joy", "calm", "sadness", "anxiety")}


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
        round(sum(getattr(shipped.emotions()[name], axis) * share for name, share in parts), 10)
        for axis in ("valence", "arousal", "dominance")
    )
    label = " + ".join(f"{round(share * 100, 1):g}% {name}" for name, share in parts)
    return Target(valence, arousal, dominance, label, parts)


@lru_cache(maxsize=4096)
def parse_emotion(text: str) -> Target:
    """Read `sadness`, `70% joy + 30% calm` or `0.8, 0.3`. docs/emotions.md has the whole grammar."""
    if len(text) > MAX_LENGTH:
        raise EpigError(f"The emotion text is longer than {MAX_LENGTH} characters. {EXAMPLES}")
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
    return mix(zip((term["name"] for term in terms), _weights(terms, text), strict=True))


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


@cache
def _spellings() -> dict[str, str]:
    """Each name, and its most typical adjective ("sad"), to the name."""
    emotions = shipped.emotions()
    return {each.words[0]: name for name, each in emotions.items() if each.words} | {name: name for name in emotions}


def _known(name: str) -> str:
    if name in _spellings():
        return _spellings()[name]
    typical = [each for each in shipped.emotions().values() if name in each.words]
    close = [each.name for each in sorted(typical, key=lambda each: each.words.index(name))]
    if word := pack_pool().by_word.get(name):
        rated = (word.valence, word.arousal, word.dominance)
        named = named_emotions().values()
        close.append(
            min(named, key=lambda each: math.dist(rated, (each.valence, each.arousal, each.dominance or 0))).label
        )
    close += [_spellings()[spelling] for spelling in get_close_matches(name, _spellings(), 1, cutoff=0.65)]
    hint = f"Did you mean {quoted(close[0])}?" if close else EXAMPLES
    raise EpigError(f"Unknown emotion {quoted(name)}. {hint} `epig words --emotions` lists the names.")
