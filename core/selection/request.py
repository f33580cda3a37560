"""All that a strategy is given."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

from ...errors import EpigError, quoted
from ...lexicon.blocklist import is_blocked
from ...lexicon.cues import Cue, library
from ...lexicon.emotions import emotions
from ...lexicon.files import words_of
from ...lexicon.pool import Lexicon, pack_pool
from ...lexicon.ratings import MAX_DESCRIPTOR, PLAIN_TEXT
from ...lexicon.wordnet import is_adjective, singular
from ..emotion import Target
from ..prompt.phrases import Phrase
from ..prompt.reading import Reading
from ..settings import Settings
from .stated import Stated

_SMALL_WORDS = frozenset({"a", "an", "and", "in", "of", "the", "with"})


@dataclass(frozen=True)
class Request:
    reading: Reading
    stated: Stated
    target: Target
    settings: Settings
    lexicon: Lexicon
    dialect: str
    kept: tuple[Cue, ...]
    _facts: dict[Phrase | None, frozenset[str]] = field(default_factory=dict)

    def facts_for(self, phrase: Phrase | None) -> frozenset[str]:
        """The facts of the picture, with those of one character or subject."""
        if (known := self._facts.get(phrase)) is None:
            known = self._facts[phrase] = self.stated.facts_for(self.reading, phrase)
        return known

    def is_banned(self, text: str) -> bool:
        """Whether a banned word or phrase, singular or plural, stands anywhere in the text."""
        if not self.settings.ban:
            return False
        return _banned_pattern(self.settings.ban, self.lexicon).search(_comparable(text)) is not None


def kept_cues(settings: Settings, target: Target, lexicon: Lexicon) -> tuple[Cue, ...]:
    for word in settings.keep:
        if len(word) > MAX_DESCRIPTOR or not PLAIN_TEXT.fullmatch(word):
            raise EpigError(f"Cannot keep {quoted(word)}. List plain words or short phrases, with commas between.")
        if is_blocked(word):
            raise EpigError(f"Cannot keep {quoted(word)}: EPIG never inserts it. Take it off the list.")
        if word in settings.ban:
            raise EpigError(f"{quoted(word)} is both kept and banned. Take it off one list.")
    return tuple(_kept_cue(word, target, lexicon) for word in settings.keep)


@lru_cache(maxsize=1024)
def _kept_cue(word: str, target: Target, lexicon: Lexicon) -> Cue:
    """The cue or descriptor of that name. One that nothing rates is taken to be on target."""
    own = {cue.name: cue for cue in lexicon.cues}
    rated = lexicon.by_word.get(word) or pack_pool().by_word.get(word)
    if known := own.get(word) or _library_by_name().get(word) or (rated and rated.cue):
        return known
    channel = "feeling" if is_adjective(word) or word.endswith(" mood") else "atmosphere"
    return Cue(word, channel, target.valence, target.arousal, aspect=word, tags=(word,))


@cache
def _library_by_name() -> dict[str, Cue]:
    return {cue.name: cue for cue in library()}


def _comparable(text: str) -> str:
    return f" {' '.join(map(singular, words_of(text)))} "


@lru_cache(maxsize=16)
def _banned_pattern(ban: tuple[str, ...], lexicon: Lexicon) -> re.Pattern[str]:
    """An entry of several words that no cue holds was typed without its commas: it bans each of its words."""
    wordings = _all_wordings(lexicon)
    runs = []
    for entry in map(_comparable, ban):
        words = entry.split()
        runs += [entry] if entry in wordings else [f" {word} " for word in words if word not in _SMALL_WORDS]
    return re.compile("|".join(map(re.escape, runs)) or "(?!)")


@lru_cache(maxsize=4)
def _all_wordings(lexicon: Lexicon) -> str:
    cues = (*library(), *lexicon.cues)
    moods = (f"{word} mood" for each in emotions().values() for word in each.moods)
    texts = [*(cue.name for cue in cues), *(tag for cue in cues for tag in cue.tags), *lexicon.by_word, *moods]
    return "|".join(map(_comparable, texts))
