"""The whole method in one call: read the prompt, choose the words, write them in."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ..lexicon.ratings import LexiconLike
from .emotion import EmotionLike, as_target
from .prompt.reading import read, read_many
from .selection.select import nearest_words, select
from .settings import Settings, Value
from .writing.augment import Enrichment, augment

__all__ = ["Enrichment", "enrich", "enrich_many", "enrich_with", "nearest_words"]

CHUNK = 500  # rows that are handed on together
PARSED_AT_ONCE = 40  # with more, the readings live long enough to burden the garbage collector


def enrich(
    prompt: str,
    emotion: EmotionLike,
    strategy: str | None = None,
    k: int | None = None,
    lexicon: LexiconLike = None,
    **settings: Value,
) -> Enrichment:
    """Add words to `prompt` that steer it towards `emotion`. Bad input raises EpigError.

    `emotion` is "sadness", "70% joy + 30% calm", "0.8, 0.3", a (valence, arousal) pair or a Target.
    The settings are those that `epig enrich --help` lists, with _ for -.
    """
    return enrich_with(prompt, emotion, Settings.of(strategy=strategy, k=k, lexicon=lexicon, **settings))


def enrich_with(prompt: str, emotion: EmotionLike, settings: Settings) -> Enrichment:
    target = as_target(emotion)
    reading = read(prompt, settings.subject, settings.pipeline)
    return augment(reading, select(reading, target, settings), settings)


def enrich_many(jobs: Iterable[tuple[str, EmotionLike]], pipeline: str = "", **settings: Value) -> Iterator[Enrichment]:
    """What `enrich` gives for each (prompt, emotion), in order, faster and in flat memory."""
    checked = Settings.of(pipeline=pipeline, **settings)
    remaining = iter(jobs)
    while chunk := list(islice(remaining, PARSED_AT_ONCE)):
        prompts = [prompt for prompt, _ in chunk]
        readings = read_many(prompts, checked.subject, checked.pipeline)
        for reading, (_, emotion) in zip(readings, chunk, strict=True):
            yield augment(reading, select(reading, as_target(emotion), checked), checked)
