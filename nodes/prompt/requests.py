"""What an Emotion Prompt's inputs ask for. Emotion Search reads them in the same way."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...core.emotion import Target, as_target
from ...core.settings import Settings
from .combinations import combinations
from .inputs import settings_from


class Request(NamedTuple):
    prompt: str
    target: Target
    settings: Settings


def requests_of(
    prompt: list[str],
    emotion: list[str],
    target: list[Target] | None = None,
    every_combination: Sequence[bool] = (False,),
    **settings: list[Any],
) -> list[Request]:
    """One for each combination of the lists."""
    lists: dict[str, list[Any]] = {
        "prompt": prompt,
        "emotion": target or [as_target(text) for text in emotion],
        **settings,
    }
    jobs = combinations(lists, pair_equal=not every_combination[0])
    return [Request(job["prompt"], job["emotion"], settings_from(job)) for job in jobs]
