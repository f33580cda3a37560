"""Means, correlations and paired tests, each with an interval bootstrapped by prompt.

A figure that the data cannot give (a spread of one value, a correlation with a constant, an
interval from one prompt) is NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from .frame import PAIRING

RESAMPLES = 2000
SEED = 0
SIGNIFICANT = 0.05  # a p-value under this counts
_BLOCK = 250  # resamples held in memory at once
_FLAT = 1e-12  # a variance below this is rounding error

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A figure from `n` pictures or pairs of `prompts` prompts, and its 95% interval. `compare` sets the last three."""

    n: int = 0
    prompts: int = 0
    value: float = math.nan
    sd: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    p_opposite: float = math.nan
    change: float = math.nan


def mean(values: pd.Series, prompts: pd.Series) -> Estimate:
    known = values.notna()
    estimate = _bootstrap(prompts[known], [values[known].to_numpy(float)], lambda means: means[0])
    return replace(estimate, sd=float(values.std()))


def correlation(targets: pd.Series, scores: pd.Series, prompts: pd.Series) -> Estimate:
    """Pearson's r between what was asked for and what was measured."""
    known = targets.notna() & scores.notna()
    x, y = targets[known].to_numpy(float), scores[known].to_numpy(float)
    return _bootstrap(prompts[known], [x, y, x * x, y * y, x * y], _pearson)


def compare(ours: pd.DataFrame, theirs: pd.DataFrame, column: str, alternative: Literal["less", "greater"]) -> Estimate:
    """Ours minus theirs over pairs of the same prompt, emotion and seed.

    `p` is Wilcoxon's one-tailed test that ours is less (or greater), and `p_opposite` the other
    tail's. `change` is the mean difference as a share of their mean.
    """
    columns = [*PAIRING, column]
    pairs = ours[columns].merge(theirs[columns], on=PAIRING, suffixes=("", "_theirs")).dropna()
    differences = pairs[column] - pairs[f"{column}_theirs"]
    estimate = mean(differences, pairs["prompt"])
    if differences.any():
        tails = ("less", "greater") if alternative == "less" else ("greater", "less")
        p, opposite = (float(stats.wilcoxon(differences.to_numpy(float), alternative=tail).pvalue) for tail in tails)
        estimate = replace(estimate, p=p, p_opposite=opposite)
    base = float(pairs[f"{column}_theirs"].mean())
    return replace(estimate, change=estimate.value / base) if base > 0 else estimate


def _pearson(means: Floats) -> Floats:
    """From the means of x, y, x², y² and xy: (5,) gives one r, and (5, resamples) one for each."""
    x, y, xx, yy, xy = means
    spreads = np.stack([xx - x * x, yy - y * y])
    scale = np.sqrt(np.where(spreads > _FLAT, spreads, np.nan).prod(axis=0))
    return np.asarray(np.clip((xy - x * y) / scale, -1, 1))


def _bootstrap(prompts: pd.Series, terms: list[Floats], statistic: Callable[[Floats], Floats]) -> Estimate:
    """A statistic of the terms' means, with the percentile interval from redrawing prompts.

    Pictures of one prompt are alike, so a prompt is drawn with all of its pictures. Only its
    sums are needed for that, which makes a resample's cost independent of the pictures.
    """
    if prompts.empty:
        return Estimate()
    codes, names = pd.factorize(prompts, sort=True)
    count = len(names)
    pictures = np.ones(len(codes))
    sums = np.stack([np.bincount(codes, term) for term in [pictures, *terms]])  # (1 + terms, prompts)

    def from_totals(totals: Floats) -> Floats:
        return statistic(totals[1:] / totals[0])

    estimate = Estimate(len(codes), count, float(from_totals(sums.sum(axis=1))))
    if count < 2 or math.isnan(estimate.value):
        return estimate
    random = np.random.default_rng(SEED)
    resampled = []
    for _ in range(RESAMPLES // _BLOCK):
        drawn = random.integers(count, size=(_BLOCK, count))  # (resamples, prompts)
        totals = sums.take(drawn, axis=1).sum(axis=2)  # (1 + terms, resamples)
        resampled.append(from_totals(totals))
    low, high = np.nanpercentile(np.concatenate(resampled), [2.5, 97.5])
    return replace(estimate, low=float(low), high=float(high))
