"""EPIG steers a prompt towards an emotion and scores the picture that comes of it.

This folder is both the `epig` package and a ComfyUI node pack. Public names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import EpigError

if TYPE_CHECKING:
    from .core.emotion import Target
    from .core.enrich import Enrichment, enrich, enrich_many
    from .core.scoring.score import Score, score

__all__ = ["Enrichment", "EpigError", "Score", "Target", "enrich", "enrich_many", "score"]
__version__ = "0.2.0"

WEB_DIRECTORY = "./nodes/web"

_HOMES = {
    "Target": ".core.emotion",
    "Enrichment": ".core.enrich",
    "enrich": ".core.enrich",
    "enrich_many": ".core.enrich",
    "Score": ".core.scoring.score",
    "score": ".core.scoring.score",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name], __name__), name)
    return value


async def comfy_entrypoint() -> Any:
    """Called by ComfyUI when it loads the pack."""
    from .nodes import Extension

    return Extension()
