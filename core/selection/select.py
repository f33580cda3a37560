"""From a prompt's roles and a target to ranked descriptors, by either strategy."""

import math
from dataclasses import dataclass
from functools import lru_cache

from ...errors import EpigError, quoted
from ...lexicon.pool import Descriptor, Lexicon, pack_pool
from ...lexicon.ratings import MAX_DESCRIPTOR, PLAIN_TEXT, LexiconLike, load_lexicon
from ...lexicon.shipped import is_blocked
from ..emotion import EmotionLike, Target, as_target
from ..prompt.cues import cues
from ..prompt.nouns import is_modifier
from ..prompt.roles import Roles
from ..settings import Settings
from . import paper, visual
from .clashes import Clash, find_clashes, with_replacements
from .marks import names_of, ruled_out_by
from .negative import negative_prompt

LIFELESS = cues("lifeless")


@dataclass(frozen=True)
class Choice:
    word: str
    role: str  # "subject" or "context"
    place: str  # where it goes: on the "subject", on the "stimulus", or as a "phrase" of its own
    relevance: float  # exp(−γ·distance to the target)
    valence: float
    arousal: float


@dataclass(frozen=True)
class Selection:
    target: Target
    choices: tuple[Choice, ...]
    clashes: tuple[Clash, ...]
    negative: str
    notes: tuple[str, ...]


def nearest_words(emotion: EmotionLike, count: int = 10, lexicon: LexiconLike = None) -> list[Descriptor]:
    """The descriptors rated nearest to an emotion, the nearest first."""
    return paper.nearest(load_lexicon(lexicon).descriptors, as_target(emotion), count)


def select(roles: Roles, target: Target, options: Settings) -> Selection:
    """Choose the descriptors for one prompt."""
    _check_kept(options)
    lexicon = load_lexicon(options.lexicon)
    notes = lexicon.notes
    count = math.ceil(round(options.k * options.intensity, 9))
    if not count:
        return Selection(target, (), (), "", (*notes, "The intensity is 0."))
    ruled_out = ruled_out_by(roles.words, lexicon)
    kept = tuple(_kept(word, target, lexicon) for word in options.keep)
    if options.strategy == "paper":
        ranked = paper.choose(lexicon, target, count, options.ban + options.keep)
        chosen = ranked[: max(count - len(kept), 0)]
        if options.variation:
            notes += ("The paper strategy has no variations.",)
    else:
        lifeless = roles.animate and not LIFELESS.isdisjoint(roles.subject.lower().split())
        kind = "object" if lifeless else roles.kind
        request = visual.Request(lexicon, target, kind, options.k, options.variation, options.ban, kept)
        chosen = visual.choose(request, count, ruled_out)
    if not kept and not chosen:
        notes += ("The lexicon has no descriptor that suits this target and prompt, and is not banned.",)
    clashes: tuple[Clash, ...] = ()
    clashing = [word for word in find_clashes(roles, target, lexicon) if word not in options.keep]
    if clashing and not visual.poles(target):
        taken = ruled_out.union(*map(names_of, (*kept, *chosen)))
        clashes = with_replacements(clashing, target, lexicon, taken, options.ban, roles.kind)
    choices = _choices(kept, chosen, target, options.strategy, options.gamma)
    return Selection(target, choices, clashes, negative_prompt(target, roles.animate, ruled_out), notes)


def _check_kept(settings: Settings) -> None:
    for word in settings.keep:
        if len(word) > MAX_DESCRIPTOR or not PLAIN_TEXT.fullmatch(word):
            raise EpigError(f"Cannot keep {quoted(word)}. List plain words or short phrases, with commas between.")
        if is_blocked(word):
            raise EpigError(f"Cannot keep {quoted(word)}: EPIG never inserts it. Take it off the list.")
        if word in settings.ban:
            raise EpigError(f"{quoted(word)} is both kept and banned. Take it off one list.")


@lru_cache(maxsize=1024)
def _kept(word: str, target: Target, lexicon: Lexicon) -> Descriptor:
    """A kept word that no lexicon rates is taken to be on target. Only an adjective can go on the subject."""
    known = lexicon.by_word.get(word) or pack_pool().by_word.get(word)
    kind = "being" if " " not in word and is_modifier(word) else "atmosphere"
    return known or Descriptor(word, target.valence, target.arousal, 0.5, kind, word)


@lru_cache(maxsize=4096)
def _choices(
    kept: tuple[Descriptor, ...], chosen: tuple[Descriptor, ...], target: Target, strategy: str, gamma: float
) -> tuple[Choice, ...]:
    choices = []
    for each in (*kept, *chosen):
        on_stimulus = strategy == "paper" and each.role == "context" and each not in kept
        place = "phrase" if each.is_phrase else "stimulus" if on_stimulus else "subject"
        relevance = paper.relevance(each, target, gamma)
        choices.append(Choice(each.word, each.role, place, relevance, each.valence, each.arousal))
    return tuple(choices)
