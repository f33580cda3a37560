"""The ratings, labels and embeddings that tools/fit_heads.py and tools/measure_heads.py work on."""

import argparse
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from epig.core.scoring.clip import load_clip
from epig.core.scoring.embed import embed_pictures
from epig.core.scoring.heads import Array, Linear
from epig.core.scoring.images import as_rgb
from epig.core.scoring.models import DEFAULT_MODEL, MODELS
from PIL import Image, ImageOps
from tqdm import tqdm

DATA = Path(__file__).parent / "data" / "scorer"
AXES = ["valence", "arousal"]

Edit = Callable[[Image.Image], Image.Image]
# The two views that are scored, then others that should feel the same.
VIEWS: dict[str, Edit] = {
    "frame": lambda image: image,
    "centre": lambda image: ImageOps.fit(image, (224, 224)),
    "tall": lambda image: ImageOps.mirror(ImageOps.fit(image, (224, 328))),
    "wide": lambda image: ImageOps.fit(image, (398, 224), centering=(0.5, 0.3)),
    "mirror": ImageOps.mirror,
}
VIEW_COUNTS = {"ViT-B/32": 5, "SigLIP-B/16": 3, "ViT-L/14": 2}  # each takes ViT-L/14 minutes, for little gain

SUBJECTS = ("man", "woman", "child", "crowd", "dog", "bird", "landscape", "sea", "street", "room", "meal", "machine")
PEOPLE = (
    "a photo of a woman",
    "a close-up photo of a man",
    "an anime girl",
    "a digital painting of a woman",
    "a 3d render of a character",
    "a drawing of a face",
)
MEDIA = ("a photo of", "a painting of", "an anime drawing of", "a cartoon of", "a 3d render of")
PORTRAITS = (
    *("a face", "the face of a woman", "the face of a man", "the face of a child"),
    *("a girl, a portrait", "a man, a portrait", "a facial expression"),
)
SCENES = (
    *("a landscape", "a room", "a street", "an object", "a meal", "a vehicle", "a building"),
    *("a plant", "the sky", "a distant crowd", "a texture", "the sea", "a fire"),
)


@dataclass(frozen=True)
class Pictures:
    """Labelled pictures. The table's columns are in tools/data/scorer/README.md, and in `Data`."""

    table: pd.DataFrame
    views: Array  # (view, picture, dimension); in the order of VIEWS; a drawing has only its frame

    def __getitem__(self, rows: Array | pd.Series) -> "Pictures":
        chosen = np.asarray(rows)
        return Pictures(self.table[chosen], self.views[:, chosen])

    @property
    def both(self) -> Array:
        """What `calibrated` reads: the mean of the frame and the centre."""
        return np.asarray(self.views[:2].mean(axis=0))

    @property
    def shown(self) -> Array:
        """What each picture shows: (picture, axis)."""
        return np.asarray(self.table[AXES])

    @property
    def felt(self) -> Array:
        """People's ratings of a photograph, on the targets' scale: (picture, axis)."""
        return np.column_stack([(self.table["valence_mean"] - 1) / 6, (self.table["arousal_mean"] - 1.5) / 4])


@dataclass(frozen=True)
class Texts:
    """All that the heads learn without a picture."""

    directions: list[Array]  # for each axis, rows of directions in which rated words and mood contrasts point
    expressions: Array  # "an anime girl gasping in shock": (person, expression, dimension)
    places: Array  # (expression, axis)
    portrait: Array  # the direction from scenes to portraits


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oasis", type=Path, help="ratings.csv: file, theme, and valence_ and arousal_ mean and sd")
    parser.add_argument("glasgow", type=Path, help="the Glasgow Norms, as published")
    parser.add_argument("drawings", type=Path, help="the folder that tools/draw_faces.mjs was run in")
    parser.add_argument("--model", choices=MODELS, default=DEFAULT_MODEL)
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings; empty it when a picture changes")
    return parser.parse_args()


class Data:
    """Everything, as one backbone embeds it."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.model, self._cache = args.model, args.cache
        self.photos = self._photos(args.oasis)
        self.drawings = self._drawings(args.drawings)
        self.texts = Texts(self._directions(args.glasgow), *self._expressions(), self._portrait())

    def _photos(self, ratings: Path) -> Pictures:
        table = pd.read_csv(ratings, encoding="utf-8")
        table["picture"] = [Path(file).stem for file in table["file"]]
        table = table.merge(pd.read_csv(DATA / "photographs.csv", encoding="utf-8"))
        table["valence"] = table["valence"].fillna((table["valence_mean"] - 1) / 6)
        table["character"] = table["kind"]  # nobody is photographed twice, so they are compared kind by kind
        files = [ratings.parent / file for file in table["file"]]
        return Pictures(table, np.stack([self._embed(files, view) for view in list(VIEWS)[: VIEW_COUNTS[self.model]]]))

    def _drawings(self, folder: Path) -> Pictures:
        labels = pd.read_csv(DATA / "drawings.csv", encoding="utf-8").rename(columns={"set": "kind"})
        files = sorted(file for kind in set(labels["kind"]) for file in folder.glob(f"{kind}/*/*.png"))
        rows = [(file.parts[-3], "/".join(file.parts[-3:-1]), file.stem) for file in files]
        table = pd.DataFrame(rows, columns=["kind", "character", "expression"]).merge(labels, how="left")
        return Pictures(table, self._embed(files, "frame")[None])

    def _directions(self, glasgow: Path) -> list[Array]:
        norms = pd.read_csv(glasgow, header=None, skiprows=2, keep_default_na=False, encoding="utf-8")
        if MODELS[self.model].tokenizer:  # every text takes it as long as a paragraph, so it gets a share of them
            norms = norms[::4]
        valence, arousal = (norms[5] - 5) / 8, (norms[2] - 5) / 8
        words = self._read([f"a photo of {word}" for word in norms[0]])
        # People rate pictures of either strong valence as arousing, more than they do words.
        by_words = ridge(words, np.column_stack([valence, arousal, valence.abs()]), 1).weights

        pairs = pd.read_csv(DATA / "mood_contrasts.csv", encoding="utf-8")
        texts = [form.format(subject) for form in (*pairs["low"], *pairs["high"]) for subject in SUBJECTS]
        low, high = self._read(texts).reshape(2, len(pairs), len(SUBJECTS), -1)
        by_mood = (high - low).mean(axis=1)
        return [
            np.vstack([by_words[rows], by_mood[pairs["axis"] == axis].mean(axis=0)])
            for axis, rows in (("valence", [0]), ("arousal", [1, 2]))
        ]

    def _expressions(self) -> tuple[Array, Array]:
        table = pd.read_csv(DATA / "expressions.csv", encoding="utf-8")
        embeddings = self._read([f"{person} {phrase}" for person in PEOPLE for phrase in table["expression"]])
        return embeddings.reshape(len(PEOPLE), len(table), -1), np.asarray(table[AXES])

    def _portrait(self) -> Array:
        portraits, scenes = (
            self._read([f"{medium} {thing}" for medium in MEDIA for thing in things]) for things in (PORTRAITS, SCENES)
        )
        return np.asarray(portraits.mean(axis=0) - scenes.mean(axis=0))

    def _embed(self, files: Sequence[Path], view: str) -> Array:
        def compute() -> Array:
            images = (VIEWS[view](as_rgb(file)) for file in tqdm(files, leave=False, disable=None))
            batches = embed_pictures(load_clip(self.model), images)
            return np.vstack([batch.embeddings["frame"] for batch in batches])

        return self._cached([view, *(file.name for file in files)], compute)

    def _read(self, texts: list[str]) -> Array:
        return self._cached(texts, lambda: load_clip(self.model).embed_texts(texts, exact=False))

    def _cached(self, inputs: list[str], compute: Callable[[], Array]) -> Array:
        if self._cache is None:
            return compute().astype(float)
        path = self._cache / f"{hashlib.sha256(repr([self.model, inputs]).encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            np.save(path, compute())
        return np.asarray(np.load(path), float)


def ridge(inputs: Array, outputs: Array, penalty: float, weights: Array | None = None) -> Linear:
    """Plain ridge regression, with a free bias. `weights` says how much each row counts."""
    weights = np.ones(len(inputs)) if weights is None else weights
    centre = np.average(inputs, axis=0, weights=weights)
    weighted = (inputs - centre).T * weights
    rows = np.linalg.solve(weighted @ (inputs - centre) + penalty * np.eye(len(centre)), weighted @ outputs).T
    return Linear(rows, np.average(outputs, axis=0, weights=weights) - rows @ centre)
