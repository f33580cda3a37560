"""The small fitted functions, called heads, that turn embeddings into valence and arousal, and their form as JSON.

A head is a frozen tree of `Linear` maps. It takes unit embeddings (picture, dimension) and gives scores (picture, 2).
"""

import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .models import model_named

Array = NDArray[Any]
_Head = TypeVar("_Head")
_DIGITS = 4


@dataclass(frozen=True)
class Linear:
    weights: Array  # (output, input)
    bias: Array  # (output,)

    def __call__(self, inputs: Array) -> Array:
        outputs: Array = inputs @ self.weights.T + self.bias
        return outputs


@dataclass(frozen=True)
class Calibrated:
    """What viewers feel: a linear reading, and a bend in arousal.

    People find a picture more arousing the further its valence is from neutral, on either side. The bend adds the
    part of that V shape which the linear reading misses.
    """

    axes: Linear
    off_neutral: Linear  # the valence less that at the foot of the V, times the strength of the bend
    expected: Linear  # the linear estimate of that value's size, which `axes` holds already

    def __call__(self, embeddings: Array) -> Array:
        scores = self.axes(embeddings)
        scores[:, 1:] += abs(self.off_neutral(embeddings)) - self.expected(embeddings)
        return scores.clip(0, 1)


@dataclass(frozen=True)
class Vote:
    """Written expressions, such as "gasping in shock", vote for their own places by how like the picture they are."""

    features: Linear  # the few directions in which the expressions differ
    likeness: Linear  # from those to a logit for each expression
    places: Linear  # from each one's share of the vote to logits of valence and arousal

    def __call__(self, embeddings: Array) -> Array:
        logits = self.likeness(self.features(embeddings))  # (picture, expression)
        votes = np.exp(logits - logits.max(axis=1, keepdims=True))
        return self.places(votes / votes.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Expressed:
    """What the picture shows: a reading as a scene and one as a face, mixed by how much it is a portrait.

    An expression moves an embedding far less than a change of scene does, so no one linear reading can give both
    their full range. Every part gives logits.
    """

    portrait: Linear
    scene: Linear
    face: Linear
    vote: Vote  # added to `face`

    def __call__(self, embeddings: Array) -> Array:
        share = sigmoid(self.portrait(embeddings))  # (picture, 1)
        as_face = self.face(embeddings) + self.vote(embeddings)
        return sigmoid(share * as_face + (1 - share) * self.scene(embeddings))


@dataclass(frozen=True)
class Shipped:
    """The heads that come with one backbone. tools/fit_heads.py makes them."""

    expressed: Expressed
    calibrated: Calibrated


def sigmoid(logits: Array) -> Array:
    shares: Array = (1 + np.tanh(logits / 2)) / 2
    return shares


def heads_path(model: str) -> Path:
    return Path(__file__).parent / "data" / f"{model_named(model).name.replace('/', '-')}.json"


@cache
def shipped_heads(model: str) -> Shipped:
    return from_json(Shipped, json.loads(heads_path(model).read_text(encoding="utf-8")))


def to_json(head: Any) -> dict[str, Any]:
    if isinstance(head, Linear):
        return {"weights": head.weights.round(_DIGITS).tolist(), "bias": head.bias.round(_DIGITS).tolist()}
    return {field.name: to_json(getattr(head, field.name)) for field in fields(head)}


def from_json(kind: type[_Head], stored: Any) -> _Head:
    """Raises KeyError, TypeError or ValueError if `stored` is not what `to_json` gives for this kind."""
    if kind is not Linear:
        parts: Any = fields(kind)  # type: ignore[arg-type]
        return kind(**{part.name: from_json(part.type, stored[part.name]) for part in parts})
    weights, bias = np.array(stored["weights"], float), np.array(stored["bias"], float)
    if weights.ndim != 2 or bias.shape != weights.shape[:1] or not np.isfinite([*weights.flat, *bias]).all():
        raise ValueError("the weights are not a table of numbers with a bias for each row")
    return kind(**{"weights": weights, "bias": bias})
