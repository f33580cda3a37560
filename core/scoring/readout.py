"""From CLIP embeddings to valence and arousal: the calibrated head and the paper's anchors."""

import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .models import DEFAULT_MODEL, model_named

LOGIT_SCALE = 100  # CLIP's own; the paper does not state one


@dataclass(frozen=True)
class Head:
    """A linear read-out of valence and arousal, and for pictures a bend in arousal.

    People find a picture more arousing the further its valence is from neutral, on either side. The bend adds the
    part of that V shape which the linear weights miss. Texts lie elsewhere in CLIP's space, and are read without it.
    """

    weights: NDArray[np.float64]  # (2, dimension)
    bias: NDArray[np.float64]
    neutral: float  # the valence at the foot of the V
    gain: float
    expected_weights: NDArray[np.float64]  # the linear estimate of the distance from neutral
    expected_bias: float

    def linear(self, embeddings: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(embeddings, np.float64) @ self.weights.T + self.bias

    def pictures(self, embeddings: ArrayLike) -> NDArray[np.float64]:
        """The calibrated scores of unit image embeddings: (n, 2), from 0 to 1."""
        scores = self.linear(embeddings)
        expected = np.asarray(embeddings, np.float64) @ self.expected_weights + self.expected_bias
        scores[:, 1] += self.gain * (abs(scores[:, 0] - self.neutral) - expected)
        return scores.clip(0, 1)


def head_path(model: str) -> Path:
    return Path(__file__).parent / "heads" / f"{model_named(model).name.replace('/', '-')}.json"


@cache
def load_head(model: str = DEFAULT_MODEL) -> Head:
    stored = json.loads(head_path(model).read_text(encoding="utf-8"))
    values: dict[str, Any] = {field.name: np.array(stored[field.name]) for field in fields(Head)}
    return Head(**values)


def read_out(embeddings: ArrayLike, model: str = DEFAULT_MODEL) -> NDArray[np.float64]:
    """The head's linear part, which also reads texts: (n, 2), not clipped to 0..1."""
    return load_head(model).linear(embeddings)


def paper_read_out(embeddings: ArrayLike, anchors: ArrayLike) -> NDArray[np.float64]:
    """On each axis, the softmax share of the high anchor against the low one: (n, 2)."""
    logits = LOGIT_SCALE * np.asarray(embeddings, np.float64) @ np.asarray(anchors, np.float64).T
    shares: NDArray[np.float64] = 1 / (1 + np.exp(logits[:, 0::2] - logits[:, 1::2]))
    return shares
