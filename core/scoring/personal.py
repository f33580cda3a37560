"""A scorer fitted to one user's ratings, and the JSON file that holds it. fit.py makes one."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np

from ...errors import EpigError, quoted
from ...tables.files import write_whole
from ..look import Look
from .heads import Array, Linear, Shipped, from_json, to_json
from .models import MODELS
from .scorers import Scorer

KIND = "epig-scorer"
FORMAT = 1
MAX_BYTES = 4 * 2**20  # over ten times the largest that is written
_ADVICE = "Fit it to your ratings again, or choose another scorer."

# The columns of `features`.
EXPRESSED, CALIBRATED, LOOK, EMBEDDING = slice(0, 2), slice(2, 4), slice(4, 8), slice(8, None)


def features(shipped: Shipped, embeddings: Array, looks: Sequence[Look]) -> Array:
    """All that a taste may depend on: (picture, feature)."""
    measures = [astuple(look) for look in looks]
    return np.hstack([shipped.expressed(embeddings), shipped.calibrated(embeddings), measures, embeddings])


@dataclass(frozen=True)
class Personal:
    shipped: Shipped  # a copy, so that the file scores the same after the pack's heads have changed
    taste: Linear  # from `features` to valence and arousal

    def __call__(self, embeddings: Array, looks: Sequence[Look]) -> Array:
        return self.taste(features(self.shipped, embeddings, looks)).clip(0, 1)


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a place that cannot hold a scorer or that holds another file."""
    if not path.parent.is_dir():
        raise EpigError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    if path.exists():
        with path.open("rb") as file:
            start = file.read(100)
        if start and KIND.encode() not in start:
            raise EpigError(f"{path} exists and is not a scorer file, so it was left alone. Choose another name.")


def write_scorer(path: Path, head: Personal, model: str) -> None:
    stored = {"kind": KIND, "format": FORMAT, "model": model, "head": to_json(head)}
    write_whole(path, json.dumps(stored, separators=(",", ":"), allow_nan=False).encode("utf-8") + b"\n")


def read_scorer(path: Path) -> Scorer:
    stored = _read_json(path)
    if not isinstance(stored, dict) or stored.get("kind") != KIND:
        raise EpigError(f"{path.name} is not a scorer file of EPIG's. {_ADVICE}")
    if stored.get("format") != FORMAT:
        found = quoted(stored.get("format"))
        raise EpigError(f"{path.name} has the format {found}, and this EPIG reads format {FORMAT}. Update EPIG.")
    if (model := MODELS.get(str(stored.get("model")))) is None:
        found = quoted(stored.get("model"))
        raise EpigError(f"{path.name} is for the model {found}, which this EPIG does not have. {_ADVICE}")
    try:
        head = from_json(Personal, stored["head"])
        with np.errstate(over="raise", invalid="raise"):
            trial = head(np.eye(3, model.width), [Look(*[0.5] * len(fields(Look)))] * 3)
        if trial.shape != (3, 2):
            raise ValueError("it does not give two scores")
    except (KeyError, TypeError, ValueError, ArithmeticError) as error:
        raise EpigError(
            f"{path.name} is damaged: its weights are missing, or are not numbers that fit {model.name}. {_ADVICE}"
        ) from error
    return Scorer(path.name, "", lambda _, embeddings, looks: head(embeddings, looks), model.name, any_model=False)


def _read_json(path: Path) -> object:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        return None if len(data) > MAX_BYTES else json.loads(data)
    except OSError as error:
        raise EpigError(f"Cannot read the scorer file {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise EpigError(f"The scorer file {path.name} is damaged, or is not JSON. {_ADVICE}") from error
