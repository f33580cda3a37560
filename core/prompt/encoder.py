"""The shipped pipeline's tok2vec and tagger, with their layers run as one pass of numpy.

On a prompt of ten words thinc takes ten times longer to call its layers than they take to compute. The weights are the
loaded components' own, and a test holds the two results equal.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from .network import Floats

if TYPE_CHECKING:
    from spacy.tokens import Doc

ATTRIBUTES: list[int | str] = ["NORM", "SUFFIX", "SHAPE"]  # of a token, as in the pipeline's config.cfg
_EPSILON = np.float32(1e-8)  # thinc's


class Layer(NamedTuple):
    """A maxout, and then a layer normalisation."""

    weights: Floats  # [input, piece × width]
    bias: Floats
    gain: Floats  # [width]
    shift: Floats

    @classmethod
    def of(cls, maxout: Any, norm: Any) -> "Layer":
        weights, bias = maxout.get_param("W"), maxout.get_param("b")  # [width, piece, input], [width, piece]
        by_piece = np.ascontiguousarray(weights.T.reshape(weights.shape[2], -1))
        return cls(by_piece, bias.T.flatten(), norm.get_param("G"), norm.get_param("b"))

    def apply(self, inputs: Floats) -> Floats:
        width = len(self.gain)
        pieces = inputs.dot(self.weights)
        pieces += self.bias
        best = pieces[:, :width]
        for start in range(width, pieces.shape[1], width):
            best = np.maximum(best, pieces[:, start : start + width])
        averaging = _averaging(width)  # a product is quicker than a mean
        best -= best.dot(averaging)
        best /= np.sqrt(np.square(best).dot(averaging) + _EPSILON)
        best *= self.gain
        best += self.shift
        return cast(Floats, best)


@cache
def _averaging(width: int) -> Floats:
    return np.full((width, 1), 1 / width, np.float32)


class Encoder:
    """Tags each token, and leaves its vector in `doc.tensor`, where the parser reads it."""

    def __init__(self, tok2vec: Any, tagger: Any) -> None:
        model, softmax = tok2vec.model, tagger.model.get_ref("softmax")
        self._tagger = tagger
        self._tag_weights, self._tag_bias = softmax.get_param("W").T.copy(), softmax.get_param("b")
        nodes = defaultdict(list)
        for node in model.walk(order="dfs_pre"):
            nodes[node.name].append(node)
        self._ops = model.ops
        self._tables = [(each.get_param("E"), each.attrs["seed"]) for each in nodes["hashembed"]]
        self._first, *self._windows = map(Layer.of, nodes["maxout"], nodes["layernorm"])

    def __call__(self, doc: "Doc") -> "Doc":
        self._encode([doc])
        return doc

    def pipe(self, docs: Iterable["Doc"], batch_size: int = 256) -> Iterator["Doc"]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            self._encode(batch)
            yield from batch

    def _encode(self, docs: list["Doc"]) -> None:
        """All docs lie in one array, with as many rows of zeros between them as the layers can see across."""
        gap, width = len(self._windows), len(self._first.gain)
        embedded = self._embed(np.concatenate([doc.to_array(ATTRIBUTES) for doc in docs]))  # [token, width]
        padded = np.zeros((len(embedded) + gap * (len(docs) + 1) + 2, width), np.float32)
        state, done = padded[1:-1], 0
        for number, doc in enumerate(docs, 1):
            view: Any = state[done + gap * number :][: len(doc)]  # which the layers will fill
            view[:] = embedded[done : done + len(doc)]
            doc.tensor = view
            done += len(doc)
        for layer in self._windows:
            state += layer.apply(np.concatenate((padded[:-2], state, padded[2:]), axis=1))
        self._tagger.set_annotations(
            docs, [(doc.tensor @ self._tag_weights + self._tag_bias).argmax(1) for doc in docs]
        )

    def _embed(self, ids: Any) -> Floats:
        """Each attribute's id is hashed to four rows of its table, which are summed."""
        if not len(ids):
            return np.zeros((0, len(self._first.gain)), np.float32)
        columns = np.ascontiguousarray(ids.T)
        vectors = [
            self._ops.gather_add(table, self._ops.hash(column, seed) % len(table))
            for (table, seed), column in zip(self._tables, columns, strict=True)
        ]
        return self._first.apply(np.concatenate(vectors, axis=1))
