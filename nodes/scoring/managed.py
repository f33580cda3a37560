"""CLIP under the host's memory management, and long loops under its progress bar."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import comfy.model_management
import comfy.model_patcher
import comfy.utils

from .. import files

if TYPE_CHECKING:
    from ...core.scoring.clip import Clip

_Item = TypeVar("_Item")
_WORKING_MEMORY = 600 * 2**20  # for resizing, and one batch's activations
_loaded: dict[str, tuple["Clip", Any]] = {}


def managed_clip(name: str) -> "Clip":
    """The model, read once and put where the host puts text encoders: on the CPU in its low-memory modes."""
    if name not in _loaded:
        from ...core.scoring.clip import Clip
        from ...core.scoring.models import find_weights, model_named

        host, model = comfy.model_management, model_named(name)
        device = host.text_encoder_device()
        half = device.type != "cpu" and host.text_encoder_dtype(device).itemsize < 4
        clip = Clip(model, find_weights(model, files.folders()), half)
        _loaded[name] = clip, comfy.model_patcher.ModelPatcher(clip.network, device, host.text_encoder_offload_device())
    clip, patcher = _loaded[name]
    comfy.model_management.load_models_gpu([patcher], memory_required=_WORKING_MEMORY, force_full_load=True)
    return clip


class Progress:
    """One progress bar over any number of loops, which stop when the user interrupts."""

    def __init__(self, total: int) -> None:
        self._bar = comfy.utils.ProgressBar(total)

    def over(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            comfy.model_management.throw_exception_if_processing_interrupted()
            yield item
            self._bar.update(1)
