"""The small network that points at the subject's noun. tools/fit_subjects.py trains it.

A word's vector is the sum of a row for the word and one for each of its traits. Each layer then mixes in the word's
neighbours, and the strongest evidence before and after it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cues import DATA
from .traits import known_form, may_be_subject, traits_of

WEIGHTS = DATA / "subjects.npz"
START = "the start"
"""The row that opens every reading. To point at it is to find no subject."""
NEVER = -1e4
Floats = NDArray[np.float32]


class Pointer(NamedTuple):
    at: int
    animate: bool


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


@cache
def _rows() -> dict[str, int]:
    return {name: row for row, name in enumerate(_weights()["names"].tobytes().decode("utf-8").split("\n"))}


@lru_cache(maxsize=32_768)
def _vector(text: str) -> bytes:
    """The word's vector, and then a penalty if it cannot be a subject. Bytes are the quickest to join."""
    rows, weights = _rows(), _weights()
    names = [START] if text == START else [known_form(text, rows), *traits_of(text)]
    found = [rows[name] for name in names if name in rows]
    vector = weights["scales"][found] @ weights["table"][found]
    return vector.tobytes() + np.float32(0 if may_be_subject(text) else NEVER).tobytes()


def logits(readings: Sequence[Sequence[str]]) -> Floats:
    """For readings of one length, and for the start and each word: that it is the subject, and that it is animate."""
    weights, count, length = _weights(), len(readings), len(readings[0]) + 1
    joined = b"".join([_vector(text) for texts in readings for text in (START, *texts)])
    words = np.frombuffer(joined, np.float32).reshape(count, length, -1).swapaxes(0, 1)
    width = words.shape[2] - 1
    padded = np.zeros((length + 2, count, width), np.float32)
    state = padded[1:-1]
    np.add(words[..., :-1], weights["places"][:length, None], out=state)
    flat = state.reshape(-1, width)
    for near, near_bias, mix in zip(weights["near"], weights["near_bias"], weights["mix"], strict=True):
        window = np.concatenate((padded[:-2], state, padded[2:]), axis=2).reshape(len(flat), -1)
        seen = np.maximum(window @ near + near_bias, 0).reshape(length, count, -1)
        before, after = seen[..., width : width * 5 // 4], seen[::-1, :, width * 5 // 4 :]
        np.maximum.accumulate(before, out=before)
        np.maximum.accumulate(after, out=after)
        flat += seen.reshape(len(flat), -1) @ mix
    found: Floats = (flat @ weights["output"]).reshape(length, count, 2)
    found[..., 0] += words[..., -1]
    return found.swapaxes(0, 1)


def point(readings: Sequence[Sequence[str]]) -> list[Pointer | None]:
    """The subject's noun in each reading."""
    by_length = defaultdict(list)
    for index, texts in enumerate(readings):
        by_length[len(texts)].append(index)
    pointers: list[Pointer | None] = [None] * len(readings)
    for indices in by_length.values():
        found = logits([readings[index] for index in indices])
        for row, (index, option) in enumerate(zip(indices, found[..., 0].argmax(1).tolist(), strict=True)):
            if option:
                pointers[index] = Pointer(option - 1, bool(found[row, option, 1] > 0))
    return pointers


def is_animate(phrase: Sequence[str]) -> bool:
    """Whether the last word of a noun phrase names a person, an animal or a character."""
    return bool(logits([phrase])[0, -1, 1] > 0)
