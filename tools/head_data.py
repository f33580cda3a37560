"""The ratings and embeddings that tools/fit_heads.py and tools/measure_heads.py work on."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from epig.core.scoring.clip import load_clip
from epig.core.scoring.embed import embed_pictures
from epig.core.scoring.images import as_rgb
from epig.core.scoring.models import DEFAULT_MODEL, MODELS
from numpy.typing import NDArray
from PIL import Image, ImageOps
from tqdm import tqdm

Array = NDArray[Any]

SUBJECTS = "man woman child crowd dog bird landscape sea street room meal machine"
# The picture as it is scored, then views of it that should feel the same.
VIEWS: tuple[Callable[[Image.Image], Image.Image], ...] = (
    lambda image: image,
    ImageOps.mirror,
    lambda image: ImageOps.fit(image, (224, 224), centering=(0, 0.5)),
    lambda image: ImageOps.mirror(ImageOps.fit(image, (224, 224), centering=(1, 0.5))),
    lambda image: ImageOps.fit(image, (224, 224), bleed=0.1),
)


@dataclass(frozen=True)
class Photos:
    views: Array  # (view, photograph, dimension)
    ratings: Array  # (photograph, axis), on the targets' scale
    spreads: Array  # the raters' standard deviations
    themes: Array  # a number for each photograph

    def __getitem__(self, rows: Array) -> "Photos":
        return Photos(self.views[:, rows], self.ratings[rows], self.spreads[rows], self.themes[rows])


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oasis", type=Path, help="ratings.csv: file, theme, and valence_ and arousal_ mean and sd")
    parser.add_argument("glasgow", type=Path, help="the Glasgow Norms, as published")
    parser.add_argument("--model", choices=MODELS, default=DEFAULT_MODEL)
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings; empty it when the data change")
    return parser.parse_args()


def load_photos(args: argparse.Namespace) -> Photos:
    table = pd.read_csv(args.oasis, encoding="utf-8")

    def embed(view: Callable[[Image.Image], Image.Image]) -> Array:
        images = (view(as_rgb(args.oasis.parent / file)) for file in tqdm(table["file"], leave=False))
        return np.concatenate([rows for _, rows, _ in embed_pictures(load_clip(args.model), images, exact=False)])

    views = VIEWS if args.model == DEFAULT_MODEL else VIEWS[:1]  # each takes ViT-L/14 minutes, for little gain
    return Photos(
        _cached(args, "photos", lambda: np.stack([embed(view) for view in views])),
        np.column_stack([(table["valence_mean"] - 1) / 6, (table["arousal_mean"] - 1.5) / 4]),
        table[["valence_sd", "arousal_sd"]].to_numpy(),
        pd.factorize(table["theme"])[0],
    )


def load_directions(args: argparse.Namespace) -> list[Array]:
    """For each axis, rows of directions in which text says that it should lie. No photograph is used."""
    norms = pd.read_csv(args.glasgow, header=None, skiprows=2, keep_default_na=False, encoding="utf-8")
    valence, arousal = (norms[5] - 5) / 8, (norms[2] - 5) / 8
    words = _cached(args, "words", lambda: _texts(args, [f"a photo of {word}" for word in norms[0]]))
    # People rate pictures of either strong valence as arousing, more than they do words.
    by_words = ridge(words, np.column_stack([valence, arousal, valence.abs()]), 1)[0]

    pairs = pd.read_csv(Path(__file__).parent / "data" / "scorer" / "mood_contrasts.csv", encoding="utf-8")
    texts = [form.format(subject) for form in (*pairs["low"], *pairs["high"]) for subject in SUBJECTS.split()]
    low, high = _cached(args, "contrasts", lambda: _texts(args, texts)).reshape(2, len(pairs), -1, words.shape[1])
    by_mood = (high - low).mean(axis=1)
    return [
        np.vstack([by_words[rows], by_mood[pairs["axis"] == axis].mean(axis=0)])
        for axis, rows in (("valence", [0]), ("arousal", [1, 2]))
    ]


def ridge(inputs: Array, outputs: Array, penalty: float) -> tuple[Array, Array]:
    """Plain ridge regression: a row of weights and a bias for each output."""
    centred = inputs - inputs.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + penalty * np.eye(inputs.shape[1]), centred.T @ outputs).T
    return weights, outputs.mean(axis=0) - weights @ inputs.mean(axis=0)


def _texts(args: argparse.Namespace, texts: list[str]) -> Array:
    return load_clip(args.model).embed_texts(texts, exact=False)


def _cached(args: argparse.Namespace, name: str, compute: Callable[[], Array]) -> Array:
    if args.cache is None:
        return compute().astype(float)
    path = args.cache / f"{MODELS[args.model].repository}.{name}.npy"
    if not path.exists():
        args.cache.mkdir(parents=True, exist_ok=True)
        np.save(path, compute())
    return np.asarray(np.load(path), float)
