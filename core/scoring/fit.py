"""Fitting a scorer to one user's ratings, and finding out by cross-validation whether it is any better.

Each axis is Bayesian linear regression on what `expressed` misses, so with few or random ratings it stays near that
scorer. Nobody knows beforehand whether a taste follows the shipped scores, a picture's look or its subject. So several
priors are tried, and averaged by how well each explains the ratings.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...errors import EpigError, needs
from ..look import Look
from .embed import Batch
from .heads import Array, Linear, Shipped, shipped_heads
from .personal import CALIBRATED, EMBEDDING, EXPRESSED, LOOK, Personal, features
from .ratings import AXES, FEWEST_RATINGS, Ratings
from .score import DIGITS

with needs("scipy"):
    from scipy import special, stats

FOLDS = 10

# The prior variance of a weight, as a multiple of the ratings' noise: for the shipped scores, the look and the rest.
_SCORE_PRIORS, _LOOK_PRIORS, _EMBEDDING_PRIORS = (1, 20), (0.05, 20), (0.1, 1, 4, 16)
_SAME = 0.01  # a rating this near to a shipped score may be a copy of it
_MOST_BY_CHANCE = 0.25  # of rows, on both axes at once
_LUCK = 0.05  # the chance of taking luck for a gain
_LUCK_IN_ORDER = 0.002  # the chance of finding order in ratings that have none
_SMALLEST_GAIN = 0.03  # as a share of the error, or in rank correlation
_RESAMPLES = 400


@dataclass(frozen=True)
class Comparison:
    """One axis of both scorers against the ratings. The fitted one is measured on pictures that it did not see."""

    ratings: int
    shipped_error: float  # mean absolute
    fitted_error: float
    shipped_order: float  # Spearman's rank correlation
    fitted_order: float
    is_nearer: bool  # by more than luck
    has_order: bool  # it follows the ratings at all
    orders_better: bool


@dataclass(frozen=True)
class Fit:
    head: Personal
    comparisons: dict[str, Comparison]  # for each axis that was fitted
    notes: list[str]


def fit_ratings(ratings: Ratings, batches: Iterable[Batch], model: str) -> Fit:
    """`batches` are the rated pictures, embedded by `model`."""
    embeddings: list[Array] = []
    looks: list[Look] = []
    for batch in batches:
        embeddings += list(batch.embeddings["frame"])
        looks += batch.looks
    return fit_embedded(shipped_heads(model), np.array(embeddings), looks, np.array(ratings.values))


def fit_embedded(shipped: Shipped, embeddings: Array, looks: Sequence[Look], values: Array) -> Fit:
    inputs = features(shipped, embeddings, looks)  # (picture, feature)
    values, notes = _without_copies(inputs, values)
    weights, bias = np.eye(len(AXES), inputs.shape[1]), np.zeros(len(AXES))  # which pass `expressed` on as it is
    comparisons = {}
    for column, axis in enumerate(AXES):
        rated = ~np.isnan(values[:, column])
        if rated.sum() < FEWEST_RATINGS or np.ptp(values[rated, column]) == 0:
            notes.append(f"The {axis} is left as it is: it needs {FEWEST_RATINGS} ratings of your own, not all alike.")
            continue
        start, wanted = inputs[rated][:, EXPRESSED][:, column], values[rated, column]
        correction = _regress(inputs[rated], wanted - start)
        weights[column] += correction.weights[0]
        bias[column] = correction.bias[0]
        unseen = (start + _cross_validate(inputs[rated], wanted - start)).clip(0, 1)
        comparisons[axis] = _compare(wanted, start, unseen)
    if not comparisons:
        raise EpigError(" ".join([*notes, "So there is nothing to fit. Rate more pictures; 60 is a good number."]))
    return Fit(Personal(shipped, Linear(weights, bias)), comparisons, notes)


def _without_copies(inputs: Array, values: Array) -> tuple[Array, list[str]]:
    """Blank the ratings that are a shipped scorer's own numbers, as in a table made from `epig score`."""
    values, notes = values.copy(), []
    for name, columns in (("expressed", EXPRESSED), ("calibrated", CALIBRATED)):
        same = abs(values - inputs[:, columns]) < _SAME  # (picture, axis)
        whole_rows = same.all(axis=1, keepdims=True)
        whole_columns = same.mean(axis=0) > 0.9
        copies = same & (whole_columns | (whole_rows & (whole_rows.mean() > _MOST_BY_CHANCE)))
        if copies.any():
            values[copies] = np.nan
            notes.append(f"{copies.sum():,} cells hold the scorer's own numbers ({name}), and were left out.")
    return values, notes


def _regress(inputs: Array, outputs: Array) -> Linear:
    centre, count = inputs.mean(axis=0), len(outputs)
    x, y = inputs - centre, outputs - outputs.mean()
    # The weights lie in the span of each group's rows, which is small while the ratings are few.
    basis = np.linalg.svd(x[:, EMBEDDING], full_matrices=False)[2]  # (direction, dimension)
    x = np.hstack([x[:, : EMBEDDING.start], x[:, EMBEDDING] @ basis.T])
    gram, moments = x.T @ x, x.T @ y
    candidates, evidence = [], []
    for by_scores, by_look, by_embedding in product(_SCORE_PRIORS, _LOOK_PRIORS, _EMBEDDING_PRIORS):
        prior = np.full(x.shape[1], float(by_scores))
        prior[LOOK], prior[EMBEDDING] = by_look, by_embedding
        precision = gram + np.diag(1 / prior)
        candidates.append(np.linalg.solve(precision, moments))
        # The log of the marginal likelihood, with the noise's size integrated out.
        unexplained = max(y @ y - moments @ candidates[-1], 1e-12)
        complexity = np.linalg.slogdet(precision)[1] + np.log(prior).sum()
        evidence.append(-((count - 1) * math.log(unexplained) + complexity) / 2)
    mean = special.softmax(evidence) @ np.array(candidates)
    weights = np.concatenate([mean[: EMBEDDING.start], mean[EMBEDDING] @ basis])
    return Linear(weights[None], np.array([outputs.mean() - weights @ centre]))


def _cross_validate(inputs: Array, outputs: Array) -> Array:
    """Each output as estimated from the other folds."""
    folds = np.random.default_rng(0).permutation(len(outputs)) % FOLDS
    estimates = np.empty(len(outputs))
    for held in (folds == fold for fold in range(FOLDS)):
        estimates[held] = _regress(inputs[~held], outputs[~held])(inputs[held])[:, 0]
    return estimates


def _compare(ratings: Array, shipped: Array, fitted: Array) -> Comparison:
    """A gain counts if it is not tiny, and if it holds in nearly every resample of the pictures."""
    count = len(ratings)
    # The first sample is the pictures themselves: (sample, picture).
    samples = np.vstack([np.arange(count), np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))])
    shipped_error, fitted_error = (abs(each - ratings)[samples].mean(axis=1) for each in (shipped, fitted))
    shipped_order, fitted_order = (_rank_correlations(each[samples], ratings[samples]) for each in (shipped, fitted))
    # Beating a shipped scorer that happens to run against random ratings is no gain.
    has_order = bool(fitted_order[0] > stats.norm.isf(_LUCK_IN_ORDER) / math.sqrt(count - 1))
    return Comparison(
        count,
        shipped_error=round(float(shipped_error[0]), DIGITS),
        fitted_error=round(float(fitted_error[0]), DIGITS),
        shipped_order=round(float(shipped_order[0]), DIGITS),
        fitted_order=round(float(fitted_order[0]), DIGITS),
        is_nearer=_is_gain((shipped_error - fitted_error) / max(shipped_error[0], 1e-9)),
        has_order=has_order,
        orders_better=has_order and _is_gain(fitted_order - shipped_order),
    )


def _is_gain(by_sample: Array) -> bool:
    return bool(by_sample[0] >= _SMALLEST_GAIN and np.quantile(by_sample, _LUCK) > 0)


def _rank_correlations(first: Array, second: Array) -> Array:
    """Spearman's, between each pair of rows. It is 0 where a row's values are all alike."""
    middle = (first.shape[1] + 1) / 2
    a, b = stats.rankdata(first, axis=1) - middle, stats.rankdata(second, axis=1) - middle
    correlations: Array = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)).clip(1e-9)
    return correlations
