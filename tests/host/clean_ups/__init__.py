"""A test-only node pack that records when the host's clean-up of dynamic VRAM is called, and after which node.

Without a GPU the host never cleans up. So while it records, this says that dynamic VRAM is on.
POST /clean_ups/start begins, and POST /clean_ups/stop answers with the names of what was called.
"""

from contextlib import ExitStack
from unittest.mock import patch

import comfy.memory_management
import comfy.model_management
import comfy.model_prefetch
import comfy_aimdo.model_vbar
from aiohttp import web
from server import PromptServer

import nodes

NODE_CLASS_MAPPINGS = {}
CLEAN_UPS = (
    (comfy.model_prefetch, "cleanup_prefetch_queues"),
    (comfy.model_management, "reset_cast_buffers"),
    (comfy_aimdo.model_vbar, "vbars_reset_watermark_limits"),
)
calls, patches = [], ExitStack()


def recorded(name, function=lambda: None):
    def call(*arguments, **named):
        calls.append(name)
        return function(*arguments, **named)

    return call


@PromptServer.instance.routes.post("/clean_ups/start")
async def start(request):
    calls.clear()
    patches.enter_context(patch.object(comfy.memory_management, "aimdo_enabled", True))
    for module, name in CLEAN_UPS:
        patches.enter_context(patch.object(module, name, recorded(name)))
    for node in (nodes.CLIPTextEncode, nodes.EmptyLatentImage, nodes.KSampler, nodes.VAEDecode):
        patches.enter_context(patch.object(node, node.FUNCTION, recorded(node.__name__, getattr(node, node.FUNCTION))))
    return web.json_response(None)


@PromptServer.instance.routes.post("/clean_ups/stop")
async def stop(request):
    patches.close()
    return web.json_response(calls)
