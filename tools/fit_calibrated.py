"""Fitting the `calibrated` head to people's ratings of photographs. tools/fit_heads.py runs it.

Its linear part is ridge regression with an informed prior. That favours directions in which photographs vary, and
those that rated words and mood contrasts point in. It shuns those in which mirroring, cropping or squeezing moves a
picture. Two settings are chosen for each axis by leaving out one theme at a time.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from epig.core.scoring.heads import Array, Calibrated, Linear
from head_data import Pictures, ridge

POWERS = (0, 0.3, 0.6)  # how strongly the prior follows the photographs' own variance
PENALTIES = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
TEXT_WEIGHT = 0.25  # the prior variance along the favoured directions, against 1 for all the others together
VIEW_WEIGHT = 6
THEME_POWER = 0.3  # a photograph counts for less in a large theme
BENDS = {"ViT-B/32": 0.4, "SigLIP-B/16": 0.4, "ViT-L/14": 0.0}  # on unseen themes the largest does better without
BEND_PENALTY = 0.4


def fit_calibrated(photos: Pictures, directions: Sequence[Array], bend: float) -> Calibrated:
    spreads = np.asarray(photos.table[["valence_sd", "arousal_sd"]])
    axes = informed_ridge(photos, photos.felt, spreads, directions)
    neutral = photos.felt[:, 0].mean()
    off_neutral = Linear(bend * axes.weights[:1], bend * (axes.bias[:1] - neutral))
    expected = ridge(photos.both, abs(off_neutral(photos.both)), BEND_PENALTY)
    return Calibrated(axes, off_neutral, expected)


def informed_ridge(photos: Pictures, outputs: Array, spreads: Array, directions: Sequence[Array]) -> Linear:
    """A row of weights for each axis of `outputs`, whose noise is in proportion to `spreads`."""
    themes = pd.factorize(photos.table["theme"])[0]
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
        noise = spreads[:, axis] ** 2 * np.bincount(themes)[themes] ** THEME_POWER
        candidates = []
        for power in POWERS:
            prior = (basis * variances**power) @ basis.T / (variances ** (power + 1)).sum()
            prior += TEXT_WEIGHT * favoured.T @ favoured / len(favoured)
            prior = np.linalg.solve(np.eye(len(centre)) + prior @ nuisance, prior)
            candidates.append(best_fit(inputs, outputs[:, axis], themes, prior, noise / noise.mean()))
        _, row, bias = min(candidates, key=lambda candidate: candidate[0])
        weights.append(row)
        biases.append(bias - row @ centre)
    return Linear(np.array(weights), np.array(biases))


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
