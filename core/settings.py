"""Every setting of an enrichment, once: its name, type, default, limits and help.

The keywords of `epig.enrich`, the command line's flags, a table's columns, and the nodes' widgets and tooltips all
come from here. This module loads nothing heavy, since the pack and `epig --help` read it as they start.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ..errors import EpigError, quoted
from ..lexicon.cues import CHANNELS
from .selection import STRATEGIES

if TYPE_CHECKING:
    from ..lexicon.ratings import LexiconLike

Step = Literal["reading", "choosing", "writing"]
"""The step of the method that uses a setting. The decomposer, the selector and the augmenter do one each."""
Value = str | int | float | bool | os.PathLike[str] | Iterable[str] | None
"""What a caller may give for a setting. None stands for its default."""
_Default = TypeVar("_Default")
_ENTRY_SEPARATOR = re.compile(r"[,;\n]")  # "rain, wet stone; fog"


@dataclass(frozen=True)
class Setting:
    """`kind` is bool, int, float, str, tuple (a list of words) or os.PathLike (a file, which no table's row names)."""

    name: str
    kind: type
    default: Any
    help: str
    step: Step
    low: float = 0
    high: float = 0  # for a list of words, the most entries
    increment: float = 1  # of a number's widget
    choices: tuple[str, ...] = ()

    @property
    def is_file(self) -> bool:
        return self.kind is os.PathLike

    def checked(self, value: Any) -> Any:
        """The value in its own type, or an EpigError that says what to give instead."""
        if value is None:
            return self.default
        if self.kind in (int, float):
            return self._number(value)
        if self.kind is tuple:
            return self._words(value)
        if self.kind is bool:
            self._check_type(value, value in (True, False), "true or false")
            return bool(value)
        if self.kind is str:
            self._check_type(value, isinstance(value, str), "text")
            return self._choice(value) if self.choices else value
        return value

    def _check_type(self, value: object, is_right: bool, wanted: str) -> None:
        if not is_right:
            raise EpigError(f"{self.name} must be {wanted}, not the {type(value).__name__} {quoted(value)}.")

    def _number(self, value: Any) -> Any:
        self._check_type(value, isinstance(value, Real), "a number")
        if not self.low <= value <= self.high or (self.kind is int and value != int(value)):
            wanted = "a whole number" if self.kind is int else "a number"
            raise EpigError(f"{self.name} is {value}. Give {wanted} from {self.low:,} to {self.high:,}.")
        return self.kind(value)

    def _choice(self, text: str) -> str:
        choice = text.strip().lower().replace("color", "colour")
        if choice not in self.choices:
            raise EpigError(
                f"Unknown {self.name.removesuffix('s')} {quoted(text)}. Choose from {', '.join(self.choices)}."
            )
        return choice

    def _words(self, value: Any) -> tuple[str, ...]:
        self._check_type(value, isinstance(value, Iterable), "text or a list of words")
        entries = _ENTRY_SEPARATOR.split(value) if isinstance(value, str) else map(str, value)
        words = tuple(dict.fromkeys(" ".join(entry.lower().split()) for entry in entries if entry.strip()))
        if self.choices:  # single words, so spaces part them too
            return tuple(dict.fromkeys(self._choice(word) for entry in words for word in entry.split()))
        if len(words) > self.high:
            raise EpigError(f"The {self.name} list has more than {self.high:,} entries. Shorten it.")
        return words


def _setting(default: _Default, step: Step, help: str, **limits: Any) -> _Default:
    about = {"kind": type(default), "step": step, "help": help, **limits}
    return field(default=default, metadata=about)


@dataclass(frozen=True)
class Settings:
    """How to enrich. Make one with `Settings.of`, which checks the names and the values."""

    subject: str = _setting("", "reading", "Words of the prompt to take as its subject. Empty finds it.")
    pipeline: str = _setting(
        "", "reading", "Another spaCy pipeline, as a package or a folder. Empty uses the pack's own.", kind=os.PathLike
    )

    strategy: str = _setting(
        "visual",
        "choosing",
        "visual names the feeling and shows it in face, light, colour and camera. paper is the paper's Algorithm 1.",
        choices=tuple(STRATEGIES),
    )
    dialect: str = _setting(
        "auto",
        "choosing",
        "How to write: phrases (SD, SDXL), tags (booru models), prose (Flux, Qwen-Image), edit (Kontext) or video "
        "(Wan, LTX). auto tells it from the prompt.",
        choices=("auto", "phrases", "tags", "prose", "edit", "video"),
    )
    channels: tuple[str, ...] = _setting(
        (), "choosing", f"What may be directed, from {', '.join(CHANNELS)}. Empty allows all.", choices=CHANNELS
    )
    k: int = _setting(
        3, "choosing", "How many cues to add. The word that names the feeling comes on top.", low=1, high=20
    )
    intensity: float = _setting(
        1.0,
        "choosing",
        "How strong the words are: mild under 0.75, strong from 1.5, and none at 0. For paper, it multiplies k.",
        high=2,
        increment=0.1,
    )
    variation: int = _setting(0, "choosing", "Change this for other cues that show the same emotion.", high=2**64 - 1)
    keep: tuple[str, ...] = _setting(
        (), "choosing", "Words or cues to use whatever else is chosen, with commas between.", high=20
    )
    ban: tuple[str, ...] = _setting((), "choosing", "Words or cues never to insert, with commas between.", high=5000)
    lexicon: "LexiconLike" = _setting(
        None, "choosing", "A rating file (NRC VAD, Glasgow, Warriner) or your own descriptors.", kind=os.PathLike
    )
    gamma: float = _setting(
        2.0,
        "choosing",
        "The paper's γ. It scales the relevance shown, and never changes which words are chosen.",
        low=0.01,
        high=100,
        increment=0.1,
    )

    context_words: bool = _setting(
        False, "writing", "Also put the paper strategy's context words into the stimulus: 'in a gloomy room'."
    )
    phrases: bool = _setting(True, "writing", "Add the cues for the scene. Off leaves only those for the subject.")
    weight: float = _setting(
        1.0,
        "writing",
        "A prompt weight for the inserted words. It is not written at 1, nor in prose, edit or video.",
        low=0.01,
        high=2,
        increment=0.05,
    )
    replace_clashes: bool = _setting(False, "writing", "Take out your own words where they oppose the target.")

    @classmethod
    def of(cls, **values: Any) -> "Settings":
        return cls(**{name: setting_named(name).checked(value) for name, value in values.items()})


SETTINGS = {each.name: Setting(each.name, default=each.default, **each.metadata) for each in fields(Settings)}
ROW_SETTINGS = {name: setting for name, setting in SETTINGS.items() if not setting.is_file}
"""Those that each row of a table may set for itself."""


def setting_named(name: str) -> Setting:
    if name not in SETTINGS:
        close = get_close_matches(name, SETTINGS, 1)
        hint = f"Did you mean {quoted(close[0])}?" if close else f"The settings are {', '.join(SETTINGS)}."
        raise EpigError(f"Unknown setting {quoted(name)}. {hint}")
    return SETTINGS[name]
