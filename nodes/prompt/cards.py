"""What the prompt nodes show on themselves."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from ...lexicon.cues import CHANNELS, FEELING, library

if TYPE_CHECKING:
    from ...core.writing.augment import Choice, Enrichment

MAX_ALTERNATIVES = 8
_ORDER = (FEELING, *CHANNELS)


def prompt_card(result: "Enrichment") -> dict[str, Any]:
    written = {cue.channel for cue in result.cues}
    choices = [choice for choice in result.ranking if choice.channel in written]
    return {
        "text": result.enriched,
        "spans": result.spans,
        "cues": listed_cues(choices, result.dialect),
        "rows": [["target", result.emotion], ["subject", result.subject], ["dialect", result.dialect]],
        "notes": result.notes,
    }


def listed_cues(choices: "Iterable[Choice]", dialect: str) -> list[dict[str, Any]]:
    """Each has the `name` that keep and ban know it by, and the `text` that the artist knows from the prompt."""

    def text_of(name: str) -> str:
        return _tags_by_name().get(name, name) if dialect == "tags" else name

    def listed(choice: "Choice") -> dict[str, Any]:
        others: dict[str, str] = {}
        for name in choice.alternatives:
            if text_of(name) != text_of(choice.word):  # two cues may have the same tags
                others.setdefault(text_of(name), name)
        return {
            "name": choice.word,
            "text": text_of(choice.word),
            "channel": choice.channel,
            "relevance": round(choice.relevance, 3),
            "alternatives": [{"name": name, "text": text} for text, name in others.items()][:MAX_ALTERNATIVES],
        }

    return [listed(choice) for choice in sorted(choices, key=lambda choice: _ORDER.index(choice.channel))]


@cache
def _tags_by_name() -> dict[str, str]:
    return {cue.name: ", ".join(cue.tags) for cue in library() if cue.tags}
