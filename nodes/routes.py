"""What the emotion pad asks the server, so that the page never reads the emotion grammar itself."""

import asyncio
from collections.abc import Mapping
from typing import Any

from aiohttp import web
from server import PromptServer

from ..errors import EpigError

WORD_COUNT = 8


def register() -> None:
    routes = PromptServer.instance.routes
    routes.get("/epig/emotions")(_emotions)
    routes.get("/epig/target")(_target)


async def _emotions(request: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(_list_emotions))


async def _target(request: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(_describe, request.query))


def _list_emotions() -> list[dict[str, Any]]:
    """The named emotions, in the order in which the pad should find room for their labels."""
    from ..core.emotion import PROTOTYPES, named_emotions

    return [
        {"name": name, "valence": target.valence, "arousal": target.arousal}
        for name, target in (PROTOTYPES | named_emotions()).items()
    ]


def _describe(query: Mapping[str, str]) -> dict[str, Any]:
    """Where `?emotion=TEXT` lands and its nearest words. Half-typed text is an answer, not a failed request."""
    from ..core.emotion import as_target
    from ..core.enrich import nearest_words

    try:
        target = as_target(query.get("emotion", ""))
        words = [each.word for each in nearest_words(target, WORD_COUNT)]
    except EpigError as error:
        return {"error": str(error)}
    return {"valence": target.valence, "arousal": target.arousal, "label": target.label, "words": words}
