"""CLIP under the host's memory management, and long loops and downloads under its progress bar."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeVar

import comfy.model_management
import comfy.model_patcher
import comfy.utils
from comfy_execution.utils import get_executing_context
from server import PromptServer

from .. import files

if TYPE_CHECKING:
    from ...core.scoring.clip import Clip

_Item = TypeVar("_Item")
_WORKING_MEMORY = 300 * 2**20  # for one batch's activations
_loaded: dict[str, tuple["Clip", Any]] = {}


def managed_clip(name: str) -> "Clip":
    """The model, read once and put where the host puts text encoders: on the CPU in its low-memory modes."""
    if name not in _loaded:
        from ...core.scoring.clip import Clip
        from ...core.scoring.models import model_named

        host = comfy.model_management
        device = host.text_encoder_device()
        half = device.type != "cpu" and host.text_encoder_dtype(device).itemsize < 4
        with closing(_DownloadProgress(name)) as progress:
            clip = Clip(model_named(name), files.folders(), half, progress.show)
        _loaded[name] = clip, comfy.model_patcher.ModelPatcher(clip.network, device, host.text_encoder_offload_device())
    clip, patcher = _loaded[name]
    comfy.model_management.load_models_gpu([patcher], memory_required=_WORKING_MEMORY, force_full_load=True)
    return clip


class _DownloadProgress:
    """A download as a bar and a line of text on the running node. Cancel stops it."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._bar = comfy.utils.ProgressBar(1)
        self._text = ""

    def show(self, done: int, total: int) -> None:
        comfy.model_management.throw_exception_if_processing_interrupted()
        self._bar.update_absolute(done, total)
        self._say(f"Downloading {self._model}, once: {done / total:.0%} of {total / 1e6:,.0f} MB")

    def close(self) -> None:
        self._say("")

    def _say(self, text: str) -> None:
        if text != self._text and (running := get_executing_context()):
            server = PromptServer.instance
            server.send_progress_text(text, running.node_id, server.client_id)
        self._text = text


class Progress:
    """One progress bar over any number of loops, which stop when the user interrupts."""

    def __init__(self, total: int) -> None:
        self._bar = comfy.utils.ProgressBar(total)

    def over(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            comfy.model_management.throw_exception_if_processing_interrupted()
            yield item
            self._bar.update(1)
