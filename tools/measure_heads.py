"""Cross-validate the calibrated head by theme, beside plain ridge and the paper's scorer.

    python tools/measure_heads.py oasis/ratings.csv glasgow.csv [--model ViT-L/14]

Themes are dealt into ten folds, three times over, and each regression chooses its settings without the held-out fold.
Within-theme r takes each theme's mean from ratings and scores alike. Best of 8 draws eight photographs from one
held-out fold, picks the one that scores nearest to a prototype, and gives its distance by people's ratings.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from epig.core.emotion import PROTOTYPES
from epig.core.scoring.clip import load_clip
from epig.core.scoring.readout import Head, paper_read_out
from fit_heads import BEND_GAINS, best_fit, fit_head
from head_data import Array, Photos, arguments, load_directions, load_photos

FOLDS, SEEDS, DRAWS = 10, (101, 102, 103), 500
COLUMNS = ("r, valence", "r, arousal", "Within theme, V", "Within theme, A", "Error, V", "Error, A", "Best of 8")


def plain_ridge(photos: Photos) -> Head:
    inputs, count = photos.views[0], len(photos.themes)
    fits = [best_fit(inputs, axis, photos.themes, np.eye(inputs.shape[1]), np.ones(count)) for axis in photos.ratings.T]
    return Head(np.array([fit[1] for fit in fits]), np.array([fit[2] for fit in fits]), 0, 0, 0 * inputs[0], 0)


def correlations(scores: Array, ratings: Array) -> list[float]:
    return [np.corrcoef(x, y)[0, 1] if x.std() else np.nan for x, y in zip(scores.T, ratings.T, strict=True)]


def figures(scores: Array, photos: Photos, draws: Array) -> list[float]:
    """The values under COLUMNS. Of equal scores the first is picked, so a constant picks at random."""
    ratings = photos.ratings
    within = [
        each - pd.DataFrame(each).groupby(photos.themes).transform("mean").to_numpy() for each in (scores, ratings)
    ]
    distances = []
    for prototype in PROTOTYPES.values():
        goal = (prototype.valence, prototype.arousal)
        picked = draws[np.arange(len(draws)), np.linalg.norm(scores[draws] - goal, axis=2).argmin(axis=1)]
        distances.append(np.linalg.norm(ratings[picked] - goal, axis=1).mean())
    errors = abs(scores - ratings).mean(axis=0)
    return [*correlations(scores, ratings), *correlations(*within), *errors, float(np.mean(distances))]


def main() -> None:
    args = arguments(__doc__)
    photos, directions = load_photos(args), load_directions(args)
    paper = paper_read_out(photos.views[0], load_clip(args.model).anchors)
    results: dict[str, list[list[float]]] = {}
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        folds = random.permutation(photos.themes.max() + 1)[photos.themes] % FOLDS
        held = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
        draws = np.array([random.choice(rows, 8, replace=False) for rows in held for _ in range(DRAWS)])
        scores: dict[str, Array] = {}
        for fold, rows in enumerate(held):
            head = fit_head(training := photos[folds != fold], directions, BEND_GAINS[args.model])
            heads = {"calibrated": head, "its linear part": replace(head, gain=0), "plain ridge": plain_ridge(training)}
            for name, each in heads.items():
                scores.setdefault(name, np.empty_like(paper))[rows] = each.pictures(photos.views[0, rows])
        scores |= {"paper": paper, "always 0.5 (a random pick)": np.full_like(paper, 0.5)}
        scores["the ratings (a perfect pick)"] = photos.ratings
        for name, values in scores.items():
            results.setdefault(name, []).append(figures(values, photos, draws))
    print(f"{args.model}: {len(paper)} photographs in {photos.themes.max() + 1} themes\n")
    print("| Scorer |", " | ".join(COLUMNS), "|\n" + "|---" * (1 + len(COLUMNS)) + "|")
    for name, runs in results.items():
        print(f"| {name} |", " | ".join("" if np.isnan(x) else f"{x:.3f}" for x in np.mean(runs, axis=0)), "|")
    for axis, values in zip(("valence", "arousal"), np.array(results["calibrated"]).T, strict=False):
        print(f"\ncalibrated r for {axis}, by deal: {', '.join(f'{value:.3f}' for value in values)}", end="")
    print()


if __name__ == "__main__":
    main()
