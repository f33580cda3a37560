"""The whole method in one call: decompose, select, augment."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ..lexicon.ratings import LexiconLike
from .augment import Enrichment, augment
from .emotion import EmotionLike, as_target
from .prompt.roles import decompose, decompose_many
from .selection.limits import GAMMA, STRATEGIES
from .selection.options import Words, make_options
from .selection.select import nearest_words, select

__all__ = ["Enrichment", "enrich", "enrich_many", "nearest_words"]

CHUNK = 500  # prompts parsed at once
SWITCHES = ("context_words", "phrases", "weight", "replace_clashes")


def enrich(
    prompt: str,
    emotion: EmotionLike,
    strategy: str = STRATEGIES[0],
    k: int | None = None,
    lexicon: LexiconLike = None,
    *,
    intensity: float = 1.0,
    variation: int = 0,
    keep: Words = (),
    ban: Words = (),
    gamma: float = GAMMA,
    context_words: bool = False,
    phrases: bool = True,
    weight: float = 1.0,
    replace_clashes: bool = False,
    subject: str = "",
    pipeline: str = "",
) -> Enrichment:
    """Add words to `prompt` that steer it towards `emotion`. Bad input raises EpigError.

    Args:
        emotion: "sadness", "70% joy + 30% calm", "0.8, 0.3", a (valence, arousal) pair or a Target.
        strategy: "visual", or "paper" for the paper's Algorithm 1.
        k: How many descriptors to choose at intensity 1. The default is 3.
        lexicon: A rating file or a pool of your own, in place of the pack's.
        intensity: From 0 (no change) to 2. It scales the number of descriptors.
        variation: Any number above 0 gives other words for the same target.
        keep: Words to use whatever else is chosen. If they are in the prompt, they are never replaced.
        ban: Words never to insert.
        gamma: Scales the relevance that is reported. It never changes the choice.
        context_words: Also insert the paper strategy's context words, into the stimulus.
        phrases: Insert the visual strategy's phrases for light, colour, composition and atmosphere.
        weight: A prompt weight for the inserted words. At 1 no weight syntax is written.
        replace_clashes: Replace the prompt's own words where they pull against the target.
        subject: Words of the prompt to take as its subject, in place of the one found.
        pipeline: The name or folder of another spaCy pipeline.
    """
    target = as_target(emotion)
    options = make_options(strategy, k, gamma, lexicon, intensity, variation, keep, ban)
    roles = decompose(prompt, subject, pipeline)
    return augment(roles, select(roles, target, options), context_words, phrases, weight, replace_clashes)


def enrich_many(jobs: Iterable[tuple[str, EmotionLike]], pipeline: str = "", **settings: Any) -> Iterator[Enrichment]:
    """What `enrich` gives for each (prompt, emotion), in order, much faster and in flat memory.

    It takes `enrich`'s settings by name, but for `subject`.
    """
    switches = {name: settings.pop(name) for name in SWITCHES if name in settings}
    options = make_options(**settings)
    remaining = iter(jobs)
    while chunk := list(islice(remaining, CHUNK)):
        parsed = decompose_many([prompt for prompt, _ in chunk], pipeline)
        for roles, (_, emotion) in zip(parsed, chunk, strict=True):
            yield augment(roles, select(roles, as_target(emotion), options), **switches)
