"""Fit a model's calibrated head to people's ratings of the OASIS photographs, and write it into the package.

    python tools/fit_heads.py oasis/ratings.csv glasgow.csv [--model ViT-L/14]

The head's linear part is ridge regression with an informed prior. It favours directions in which
photographs vary, and those that rated words and mood contrasts point in. It shuns those in which mirroring or
cropping moves a picture. Two settings are chosen for each axis by leaving out one theme at a time.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from epig.core.scoring.readout import Head, head_path
from head_data import Array, Photos, arguments, load_directions, load_photos, ridge

POWERS = (0, 0.3, 0.6)  # how strongly the prior follows the photographs' own variance
PENALTIES = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
TEXT_WEIGHT = 0.25  # the prior variance along the favoured directions, against 1 for all the others together
VIEW_WEIGHT = 6
THEME_POWER = 0.3  # a photograph counts for less in a large theme
BEND_GAINS = {"ViT-B/32": 0.4, "ViT-L/14": 0.0}  # on unseen themes the larger model does better without it
BEND_PENALTY = 0.4
CREDIT = (
    "Fitted to people's ratings of the OASIS photographs (Kurdi, Lozano and Banaji 2017), "
    "with a prior from the Glasgow Norms (Scott et al. 2019, CC BY 4.0)."
)


def fit_head(photos: Photos, directions: Sequence[Array], gain: float) -> Head:
    pictures = photos.views.mean(axis=0)
    centre = pictures.mean(axis=0)
    inputs = pictures - centre
    wobble = (photos.views - pictures).reshape(-1, len(centre))
    nuisance = VIEW_WEIGHT * wobble.T @ wobble / len(photos.views)
    variances, basis = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    variances = variances.clip(0)
    weights, biases = [], []
    for axis, by_text in enumerate(directions):
        favoured = np.vstack([by_text, centre])  # along the centre, a picture is more or less ordinary
        favoured /= (favoured @ inputs.T).std(axis=1, keepdims=True)
        noise = photos.spreads[:, axis] ** 2 * np.bincount(photos.themes)[photos.themes] ** THEME_POWER
        candidates = []
        for power in POWERS:
            prior = (basis * variances**power) @ basis.T / (variances ** (power + 1)).sum()
            prior += TEXT_WEIGHT * favoured.T @ favoured / len(favoured)
            prior = np.linalg.solve(np.eye(len(centre)) + prior @ nuisance, prior)
            candidates.append(best_fit(inputs, photos.ratings[:, axis], photos.themes, prior, noise / noise.mean()))
        _, row, bias = min(candidates, key=lambda candidate: candidate[0])
        weights.append(row)
        biases.append(bias - row @ centre)
    neutral = float(photos.ratings[:, 0].mean())
    distances = abs(photos.views[0] @ weights[0] + biases[0] - neutral)
    (expected,), (offset,) = ridge(photos.views[0], distances[:, None], BEND_PENALTY)
    return Head(
        np.array(weights), np.array(biases), neutral, gain, expected if gain else np.zeros_like(expected), offset
    )


def best_fit(inputs: Array, outputs: Array, themes: Array, prior: Array, noise: Array) -> tuple[float, Array, float]:
    """The leave-one-theme-out error, weights and bias of the regression with the best penalty."""
    free_bias = 100
    kernel = inputs @ prior @ inputs.T + free_bias
    groups = [np.flatnonzero(themes == theme) for theme in np.unique(themes)]
    fits = []
    for penalty in PENALTIES:
        inverse = np.linalg.inv(kernel + np.diag(penalty * noise))
        dual = inverse @ outputs
        error = sum(float((np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows]) ** 2).sum()) for rows in groups)
        fits.append((error, prior @ (inputs.T @ dual), free_bias * float(dual.sum())))
    return min(fits, key=lambda fit: fit[0])


def main() -> None:
    args = arguments(__doc__)
    fitted = asdict(fit_head(load_photos(args), load_directions(args), BEND_GAINS[args.model]))
    head = {"version": 1, "credit": CREDIT} | {name: np.round(value, 4).tolist() for name, value in fitted.items()}
    head_path(args.model).write_text(json.dumps(head, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Wrote {head_path(args.model)}")


if __name__ == "__main__":
    main()
