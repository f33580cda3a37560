"""Measure a backbone's heads on pictures that they were not fitted on, beside the alternatives.

    python tools/measure_heads.py oasis/ratings.csv glasgow.csv drawings [--model SigLIP-B/16]

Faces: the heads are fitted without the `report` half of the labels, and measured on it. For drawings, r and the slope
of scores on labels are taken within each character or font. The error is absolute, with nothing taken away.

Photographs: themes are dealt into ten folds, and each regression chooses its settings without the held-out fold.
Within-theme r takes each theme's mean from ratings and scores alike. Best of 8 draws eight photographs from one
held-out fold, picks the one that scores nearest to a prototype, and gives its distance by people's ratings.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from epig.core.emotion import PROTOTYPES
from epig.core.scoring.clip import load_clip
from epig.core.scoring.heads import Array, Linear
from epig.core.scoring.scorers import SCORERS
from fit_calibrated import BENDS, best_fit, fit_calibrated
from fit_expressed import fit_expressed, within
from head_data import Data, Pictures, arguments

FOLDS, SEEDS, DRAWS = 10, (101, 102, 103), 500
FACE_COLUMNS = ("Pictures", "r, valence", "r, arousal", "Slope, V", "Slope, A", "Error, V", "Error, A")
PHOTO_COLUMNS = ("r, valence", "r, arousal", "Within theme, V", "Within theme, A", "Error, V", "Error, A", "Best of 8")


def correlations(scores: Array, ratings: Array) -> list[float]:
    return [np.corrcoef(x, y)[0, 1] if x.std() else np.nan for x, y in zip(scores.T, ratings.T, strict=True)]


def paper_scores(data: Data, pictures: Pictures) -> Array:
    return SCORERS["paper"].read(load_clip(data.model), pictures.views[1], [])


def measure_faces(data: Data) -> dict[str, list[float]]:
    photos, drawings = (each[each.table["half"] == "tune"] for each in (data.photos, data.drawings))
    expressed = fit_expressed(photos, drawings, data.texts)
    calibrated = fit_calibrated(photos, data.texts.directions, BENDS[data.model])
    columns = ["kind", "character", "half", "valence", "arousal"]
    every = Pictures(
        pd.concat([data.photos.table[columns], data.drawings.table[columns]]),
        np.concatenate([data.photos.views[:2], data.drawings.views[[0, 0]]], axis=1),
    )
    report = every[every.table["half"] == "report"]
    sets = {kind: report[report.table["kind"] == kind] for kind in report.table["kind"].unique()} | {"all": report}
    rows = {}
    for kind, pictures in sets.items():
        readings = {
            "expressed": expressed(pictures.views[0]),
            "calibrated": calibrated(pictures.both),
            "paper": paper_scores(data, pictures),
        }
        for name, scores in readings.items():
            scored, labelled = (within(each, pictures.table["character"]) for each in (scores, pictures.shown))
            slopes = (scored * labelled).sum(axis=0) / (labelled * labelled).sum(axis=0)
            errors = abs(scores - pictures.shown).mean(axis=0)
            rows[f"{kind}: {name}"] = [len(scores), *correlations(scored, labelled), *slopes, *errors]
    return rows


def plain_ridge(photos: Pictures) -> Linear:
    inputs, themes = photos.both, pd.factorize(photos.table["theme"])[0]
    fits = [best_fit(inputs, axis, themes, np.eye(inputs.shape[1]), np.ones(len(inputs))) for axis in photos.felt.T]
    return Linear(np.array([fit[1] for fit in fits]), np.array([fit[2] for fit in fits]))


def figures(scores: Array, ratings: Array, themes: pd.Series, draws: Array) -> list[float]:
    """The values under PHOTO_COLUMNS. Of equal scores the first is picked, so a constant picks at random."""
    distances = []
    for prototype in PROTOTYPES.values():
        goal = (prototype.valence, prototype.arousal)
        picked = draws[np.arange(len(draws)), np.linalg.norm(scores[draws] - goal, axis=2).argmin(axis=1)]
        distances.append(np.linalg.norm(ratings[picked] - goal, axis=1).mean())
    in_themes = correlations(within(scores, themes), within(ratings, themes))
    return [*correlations(scores, ratings), *in_themes, *abs(scores - ratings).mean(axis=0), float(np.mean(distances))]


def measure_photos(data: Data, seed: int) -> dict[str, list[float]]:
    photos, random = data.photos, np.random.default_rng(seed)
    themes = pd.factorize(photos.table["theme"])[0]
    folds = random.permutation(themes.max() + 1)[themes] % FOLDS
    held = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    draws = np.array([random.choice(rows, 8, replace=False) for rows in held for _ in range(DRAWS)])
    scores: dict[str, Array] = {}
    for fold, rows in enumerate(held):
        training, unseen = photos[folds != fold], photos[folds == fold]
        readings = {
            "expressed": fit_expressed(training, data.drawings, data.texts)(unseen.views[0]),
            "calibrated": fit_calibrated(training, data.texts.directions, BENDS[data.model])(unseen.both),
            "plain ridge": plain_ridge(training)(unseen.both).clip(0, 1),
        }
        for name, values in readings.items():
            scores.setdefault(name, np.empty((len(folds), 2)))[rows] = values
    scores["paper"] = paper_scores(data, photos)
    scores["always 0.5 (a random pick)"] = np.full((len(folds), 2), 0.5)
    scores["the ratings (a perfect pick)"] = photos.felt
    results = {name: figures(values, photos.felt, photos.table["theme"], draws) for name, values in scores.items()}
    for name in ("expressed", "calibrated"):
        results[f"{name}, against what is shown"] = figures(scores[name], photos.shown, photos.table["theme"], draws)
    return results


def print_table(title: str, columns: Sequence[str], rows: Iterable[tuple[str, Iterable[float]]]) -> None:
    print(f"\n{title}\n\n| |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name, values in rows:
        cells = (str(x) if isinstance(x, int) else "" if np.isnan(x) else f"{x:.3f}" for x in values)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    data = Data(arguments(__doc__))
    print_table(f"{data.model}: faces left out, against model labels", FACE_COLUMNS, measure_faces(data).items())
    deals = [measure_photos(data, seed) for seed in SEEDS]
    means = ((name, np.mean([deal[name] for deal in deals], axis=0)) for name in deals[0])
    print_table(f"{data.model}: photographs of unseen themes, against people's ratings", PHOTO_COLUMNS, means)


if __name__ == "__main__":
    main()
