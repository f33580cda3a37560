"""From CLIP embeddings to valence and arousal: the calibrated head and the paper's anchors."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .models import DEFAULT_MODEL, model_named

LOGIT_SCALE = 100  # CLIP's own; the paper does not state one


def head_path(model: str) -> Path:
    return Path(__file__).parent / "heads" / f"{model_named(model).name.replace('/', '-')}.json"


def read_out(embeddings: ArrayLike, model: str = DEFAULT_MODEL) -> NDArray[np.float64]:
    """The calibrated head on unit embeddings of images or texts: (n, 2), not clipped to 0..1."""
    weights, bias = _head(model)
    return np.asarray(embeddings, np.float64) @ weights.T + bias


def paper_read_out(embeddings: ArrayLike, anchors: ArrayLike) -> NDArray[np.float64]:
    """On each axis, the softmax share of the high anchor against the low one: (n, 2)."""
    logits = LOGIT_SCALE * np.asarray(embeddings, np.float64) @ np.asarray(anchors, np.float64).T
    shares: NDArray[np.float64] = 1 / (1 + np.exp(logits[:, 0::2] - logits[:, 1::2]))
    return shares


@cache
def _head(model: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    head = json.loads(head_path(model).read_text(encoding="utf-8"))
    return np.array(head["weights"], np.float64), np.array(head["bias"], np.float64)
