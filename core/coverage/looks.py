"""Whether a set's brightness and saturation follow its targets, which would confound an experiment on emotion."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from scipy.stats import pearsonr

from ..comfy.graph import Json
from ..runs.job_file import AXES

MEASURES = ("brightness", "saturation")
FEWEST = 4  # pictures, for an interval


@dataclass(frozen=True)
class Correlation:
    """Pearson's r with its 95% interval. They are None if there are too few pictures, or one side never varies."""

    measure: str
    axis: str
    pictures: int
    r: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def correlations(rows: Sequence[Json]) -> list[Correlation]:
    return [_correlation(rows, measure, axis) for measure, axis in product(MEASURES, AXES)]


def pairs(rows: Sequence[Json], measure: str, axis: str) -> tuple[list[float], list[float]]:
    """The targets on one axis and the measures, of the pictures that have that measure."""
    known = [row for row in rows if row.get(measure) is not None]
    return [row[f"target_{axis}"] for row in known], [row[measure] for row in known]


def _correlation(rows: Sequence[Json], measure: str, axis: str) -> Correlation:
    targets, measures = pairs(rows, measure, axis)
    if len(targets) < FEWEST or len(set(targets)) == 1 or len(set(measures)) == 1:
        return Correlation(measure, axis, len(targets))
    result = pearsonr(targets, measures)
    low, high = result.confidence_interval()
    return Correlation(measure, axis, len(targets), float(result.statistic), float(low), float(high))
