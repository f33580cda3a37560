"""The scorers on offer, by name. This module loads nothing heavy, since the pack and `epig --help` read it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...errors import EpigError, quoted
from .models import DEFAULT_MODEL, model_named

if TYPE_CHECKING:
    from ..look import Look
    from .clip import Clip
    from .heads import Array

# All of a picture, its central square exactly as open_clip sees it, or the mean of those two embeddings.
View = Literal["frame", "centre", "both"]
ScorerLike = str | os.PathLike[str]  # a name, or a file from `epig fit`

# Low and high valence, then low and high arousal.
PAPER_ANCHORS = (
    "a very negative sad depressing scene",
    "a very positive happy joyful scene",
    "a very low energy calm sleepy scene",
    "a very intense high energy exciting scene",
)
_LOGIT_SCALE = 100  # CLIP's own; the paper does not state one


@dataclass(frozen=True)
class Scorer:
    name: str
    help: str
    read: Callable[["Clip", "Array", "list[Look]"], "Array"]  # embeddings (picture, dimension) to scores (picture, 2)
    model: str = DEFAULT_MODEL  # the backbone that it uses unless another is named
    any_model: bool = True
    view: View = "frame"

    def model_to_use(self, named: str | None) -> str:
        model = model_named(self.model if named is None else named).name
        if model != self.model and not self.any_model:
            raise EpigError(
                f"The scorer {self.name} was fitted on the model {self.model}, and cannot read {model}. "
                f"Set the model to {self.model}."
            )
        return model


def _expressed(clip: "Clip", embeddings: "Array", looks: "list[Look]") -> "Array":
    from .heads import shipped_heads

    return shipped_heads(clip.model.name).expressed(embeddings)


def _calibrated(clip: "Clip", embeddings: "Array", looks: "list[Look]") -> "Array":
    from .heads import shipped_heads

    return shipped_heads(clip.model.name).calibrated(embeddings)


def _paper(clip: "Clip", embeddings: "Array", looks: "list[Look]") -> "Array":
    """On each axis, the softmax share of the high anchor against the low one."""
    from .heads import sigmoid

    logits = _LOGIT_SCALE * embeddings.astype(float) @ clip.embed_remembered(PAPER_ANCHORS).T
    return sigmoid(logits[:, 1::2] - logits[:, 0::2])


_SCORERS = (
    Scorer("expressed", "reads what the picture shows, in a face or a scene", _expressed),
    Scorer("calibrated", "predicts what viewers feel, from people's ratings", _calibrated, view="both"),
    Scorer("paper", "is the paper's, with two sentences for each axis", _paper, view="centre"),
)
SCORERS = {scorer.name: scorer for scorer in _SCORERS}
DEFAULT_SCORER = "expressed"
SCORERS_HELP = " ".join(f"{scorer.name} {scorer.help}." for scorer in _SCORERS)


def scorer_named(name: ScorerLike) -> Scorer:
    """One of SCORERS, or the scorer in a file from `epig fit`."""
    if isinstance(name, str) and name in SCORERS:
        return SCORERS[name]
    if not isinstance(name, str | os.PathLike) or not os.path.exists(name):  # noqa: PTH110 (Path's can raise)
        raise EpigError(
            f"Unknown scorer {quoted(name, 200)}, and no file has that name. "
            f"Choose {' or '.join(SCORERS)}, or a scorer file fitted to your ratings."
        )
    from .personal import read_scorer

    return read_scorer(Path(name))
