"""The widgets that choose a scorer and its model, for the nodes that measure pictures."""

from collections.abc import Sequence
from typing import Any

from comfy_api.latest import io

from ...core.scoring.models import DEFAULT_MODEL, MODELS, MODELS_HELP
from ...core.scoring.scorers import DEFAULT_SCORER, SCORERS, SCORERS_HELP, Scorer, scorer_named
from .. import files


def inputs() -> list[Any]:
    return [
        io.Combo.Input(
            "scorer",
            options=[*SCORERS, *(name for name in files.choices([".json"]) if name != files.BUILT_IN)],
            default=DEFAULT_SCORER,
            tooltip=f"{SCORERS_HELP} A .json file in models/epig is a scorer fitted to your own ratings.",
        ),
        io.Combo.Input(
            "model",
            options=list(MODELS),
            default=DEFAULT_MODEL,
            advanced=True,
            tooltip=f"Downloaded on first use. {MODELS_HELP}",
        ),
    ]


def chosen(name: str) -> Scorer:
    return scorer_named(name if name in SCORERS else files.resolve(name))


def fingerprint(names: Sequence[str | None]) -> str:
    """Changes when a scorer file does."""
    return " ".join(files.fingerprint(name) for name in names if name not in SCORERS)
