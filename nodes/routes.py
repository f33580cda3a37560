"""What the page asks of the server: where an emotion lands, and what a run would write. So each is worked out once."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from aiohttp import web
from server import PromptServer

from ..errors import EpigError
from .prompt.all_in_one import preview

PACK = Path(__file__).parents[1]
WORD_COUNT = 8


def register() -> None:
    routes = PromptServer.instance.routes
    routes.get("/epig/emotions")(_emotions)
    routes.get("/epig/target")(_target)
    routes.post("/epig/preview")(_preview)
    if quote(PACK.name) != PACK.name:
        _serve(routes, "/extensions", PACK / "nodes" / "web")
        _serve(routes, "/workflow_templates", PACK / "workflows")


def _serve(routes: web.RouteTableDef, prefix: str, folder: Path) -> None:
    """Serve a folder where the host means to.

    aiohttp never matches a static route whose prefix holds a space or an accent, so in a folder such as
    "EPIG-main (1)" the pack would have no scripts, help pages or templates.
    """

    def find(name: str) -> Path | None:
        return next((path for path in folder.rglob("*.*") if path.relative_to(folder).as_posix() == name), None)

    async def send(request: web.Request) -> web.FileResponse:
        if path := await asyncio.to_thread(find, request.match_info["file"]):
            return web.FileResponse(path)
        raise web.HTTPNotFound

    exactly_this_pack = "".join(rf"\U{ord(character):08x}" for character in PACK.name)
    routes.get(f"{prefix}/{{pack:{exactly_this_pack}}}/{{file:.+}}")(send)


async def _emotions(request: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(_list_emotions))


async def _target(request: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(_describe, request.query))


async def _preview(request: web.Request) -> web.Response:
    """Emotion Prompt's card for its widgets' values. Values that a run would refuse are answered with its message."""
    try:
        values = await request.json()
    except ValueError:
        values = None
    if not isinstance(values, dict):
        raise web.HTTPBadRequest(text="Send Emotion Prompt's inputs as one JSON object.")
    try:
        return web.json_response(await asyncio.to_thread(preview, values))
    except EpigError as error:
        return web.json_response({"error": str(error)})


def _list_emotions() -> list[dict[str, Any]]:
    from ..core.emotion import named_emotions

    return [
        {"name": name, "valence": target.valence, "arousal": target.arousal}
        for name, target in named_emotions().items()
    ]


def _describe(query: Mapping[str, str]) -> dict[str, Any]:
    """Where `?emotion=TEXT` lands and its nearest words. Half-typed text is an answer, not a failed request."""
    from ..core.emotion import as_target
    from ..core.enrich import nearest_words

    try:
        target = as_target(query.get("emotion", ""))
        words = [each.word for each in nearest_words(target, 8 * WORD_COUNT) if not each.is_phrase][:WORD_COUNT]
    except EpigError as error:
        return {"error": str(error)}
    return {"valence": target.valence, "arousal": target.arousal, "label": target.label, "words": words}
