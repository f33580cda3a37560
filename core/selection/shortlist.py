"""Which cues fit a prompt and the cues already chosen, and in what order of preference."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache

from ...lexicon.cues import STRENGTHS, Cue, library
from ...lexicon.emotions import emotions
from ...lexicon.pool import Lexicon
from ..prompt.phrases import Phrase
from .aim import DOMINANCE_WEIGHT, Aim
from .facts import has_child
from .request import Request
from .stated import ruled_out_by, with_entailed

REACH = 0.25  # how far from the target a user's own cue may lie
SPECIFIC_BONUS = 0.6  # for a cue that draws on what the prompt holds, such as its water
_REPEATABLE = frozenset({"a", "an", "and", "at", "by", "from", "in", "of", "on", "the", "with", "mood"})
# The things that cues direct. The prompt may name them too, but two cues may not.
_DIRECTED = frozenset(
    {"eyes", "eye", "brows", "eyebrows", "lips", "mouth", "jaw", "teeth", "cheeks", "ears", "tail", "head", "face"}
    | {"shoulders", "hands", "water", "window", "sky", "light", "colors", "tones", "shadows"}
)
_KINDS = frozenset({"person", "animal", "robot", "character", "thing", "graphic"})


@dataclass
class Shortlister:
    """One pass of choosing. It remembers what it has taken, so that no later cue repeats or contradicts that."""

    request: Request
    seed: str  # breaks ties, so that two prompts, or two variations, get different cues
    used_before: Counter[Cue]  # by earlier variations
    ruled_out: frozenset[str] = field(init=False)  # by the cues taken
    written: set[str] = field(init=False)

    def __post_init__(self) -> None:
        stated = self.request.stated
        self.ruled_out = frozenset()
        is_tags = self.request.dialect == "tags"
        self.written = set(stated.tags if is_tags else (stated.words - _DIRECTED) | stated.words_of_cues)

    def take(self, cue: Cue, is_passing: bool = False) -> None:
        """`is_passing` says that a clip only starts with it. The face that it ends with has the same eyes and mouth."""
        if cue.channel not in ("face", "body"):  # each character has their own
            self.ruled_out |= ruled_out_by(with_entailed(cue.implies))
        elif cue.channel == "face":  # it would be lost in a far view
            self.ruled_out |= {"distant"}
        self.written.update(self._units(cue) - _DIRECTED if is_passing else self._units(cue))

    def best(self, channel: str, aim: Aim, about: Phrase | None, aspects: Iterable[str] = ("",)) -> list[Cue]:
        """The cues that fit, the best first. If none does at the aim's strength, those of the next strength."""
        facts = self.request.facts_for(about)
        own = self.own_cues(channel, aim, facts) if "" in aspects else []
        wanted = aim.strength
        if channel == "colour" and aim.colour_of != aim.emotion.scene_of:  # a mix's second emotion never shouts
            wanted = min(wanted, 2)
        # A mild feeling is better with a cue less than with a loud one, but a face is always due.
        strengths = (1,) if wanted == 1 and channel != "face" and aim.emotion.arousal > 0.6 else STRENGTHS
        nearest_first = sorted(strengths, key=lambda strength: abs(strength - wanted))
        for emotion, may_repeat in self._attempts(channel, aim, facts):
            for strength in nearest_first:
                listed = _index()[channel, emotion, strength]
                found = [cue for cue in listed if cue.aspect in aspects and self.fits(cue, facts, may_repeat)]
                if found:
                    return sorted(own + sorted(found, key=self._preference), key=self.used_before.__getitem__)
        # With the eyes or the mouth out of play, half a face is better than none.
        return own or (self.best(channel, aim, about, ("part",)) if channel == "face" and "" in aspects else [])

    def own_cues(self, channel: str, aim: Aim, facts: frozenset[str]) -> list[Cue]:
        """Those of the user's lexicon, the nearest first. Beside a child, only its single adjectives count."""
        if not self.request.lexicon.cues:
            return []
        near = _near(self.request.lexicon, channel, aim)
        if near and has_child(self.request.reading):
            near = [cue for cue in near if cue.channel == "feeling" and _is_one_word(cue)]
        return [cue for cue in near if self.fits(cue, facts)]

    def fits(self, cue: Cue, facts: frozenset[str], may_repeat: bool = False) -> bool:
        if cue.needs and any(map(facts.isdisjoint, cue.needs)):
            return False
        if not (self.ruled_out.isdisjoint(cue.implies) and ruled_out_by(facts).isdisjoint(cue.implies)):
            return False
        units = self._units(cue)
        if self.request.dialect == "video" and "unchanging" in cue.implies:  # worn walls would morph in mid-clip
            return False
        if self.request.dialect == "tags":  # one new tag is enough, since the others are left out
            return not self.written.issuperset(units) and not any(map(self.request.is_banned, (cue.name, *units)))
        if not may_repeat and not self.written.isdisjoint(units):
            return False
        if not self.request.settings.ban:
            return True
        return not any(map(self.request.is_banned, (cue.name, getattr(cue, self.request.dialect, ""))))

    def _units(self, cue: Cue) -> frozenset[str]:
        """What would count as saying it twice."""
        return frozenset(cue.tags) if self.request.dialect == "tags" else _telling_words(cue)

    def _attempts(self, channel: str, aim: Aim, facts: frozenset[str]) -> list[tuple[str, bool]]:
        """Whose cues to try, and whether they may repeat a word. A face is worth that, or a broader emotion's."""
        if channel in ("light", "colour") and self.request.target.look:
            return [("", False)]
        if channel != "face":
            return [(aim.colour_of if channel == "colour" else aim.emotion.scene_of, False)]
        own, broad = aim.emotion.face_of, aim.emotion.scene_of
        if "asleep" in facts:
            return [(broad, False), (broad, True)]
        closest_first = dict.fromkeys((own, emotions()[own].scene_of, broad, emotions()[broad].face_of))
        return [(emotion, may_repeat) for emotion in closest_first for may_repeat in (False, True)]

    def _preference(self, cue: Cue) -> float:
        chance = zlib.crc32(f"{self.seed} {cue.name}".encode()) * 2654435761 % 2**32 / 2**32
        return chance - SPECIFIC_BONUS * any(_KINDS.isdisjoint(need) for need in cue.needs)


@lru_cache(maxsize=4096)
def _telling_words(cue: Cue) -> frozenset[str]:
    return cue.words - _REPEATABLE


def _is_one_word(cue: Cue) -> bool:
    return " " not in cue.name and cue.name.count("-") < 2 and set(cue.tags) <= {cue.name}


@cache
def _index() -> dict[tuple[str, str, int], list[Cue]]:
    """The library by channel, emotion and strength. The cues for a reference's look have the emotion ""."""
    index = defaultdict(list)
    for cue in library():
        for emotion in cue.emotions or ("",):
            for strength in cue.strengths:
                index[cue.channel, emotion, strength].append(cue)
    return index


@lru_cache(maxsize=1024)
def _near(lexicon: Lexicon, channel: str, aim: Aim) -> list[Cue]:
    valence, arousal, dominance = aim.point

    def flat_distance(cue: Cue) -> float:
        return math.hypot(cue.valence - valence, cue.arousal - arousal)

    cues = (cue for cue in lexicon.cues if cue.channel == channel and aim.strength in cue.strengths)
    near = (cue for cue in cues if flat_distance(cue) <= REACH)
    return sorted(near, key=lambda cue: math.hypot(flat_distance(cue), DOMINANCE_WEIGHT * (cue.dominance - dominance)))
