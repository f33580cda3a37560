"""Every figure of a report, computed once for the page, the graph's table and the CSV."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import product
from typing import Literal, NamedTuple

import pandas as pd

from .frame import AXES, PAIRING, SCORERS, by_method
from .statistics import Estimate, compare, correlation, mean

CONSTANT = "constant 0.5"
ERRORS = tuple(f"{axis}_error" for axis in AXES)
# (scorer, measure): ("paper", "valence_error") and the like, then CLIPScore, which belongs to neither scorer.
MEASURES = (*product(SCORERS, ERRORS), ("", "clip_score"))
TESTED = ("epig", "visual")  # each is set against every other method


class Key(NamedTuple):
    """What a figure is of. With `against`, it is `method` minus that method, pair by pair."""

    subset: str  # all, animate or ablation
    scorer: str  # empty for CLIPScore, which both scorers share
    measure: str
    method: str
    against: str = ""
    k: int | None = None


COLUMNS = (*Key._fields, *asdict(Estimate()), "alternative")


@dataclass(frozen=True)
class Analysis:
    subsets: dict[str, pd.DataFrame]  # only those that have rows
    figures: dict[Key, Estimate]

    def get(
        self,
        subset: str,
        scorer: str,
        measure: str,
        method: str,
        against: str = "",
        k: int | None = None,
    ) -> Estimate:
        scorer = "" if measure == "clip_score" else scorer
        return self.figures.get(Key(subset, scorer, measure, method, against, k), Estimate())

    def methods(self, subset: str) -> list[str]:
        return list(by_method(self.subsets[subset]))

    def tested(self, subset: str) -> list[str]:
        """The methods that are tested against the others; Table 3's marks are the first's."""
        methods = self.methods(subset)
        return [method for method in TESTED if method in methods and len(methods) > 1]

    def ablation(self) -> dict[int, pd.DataFrame]:
        """The ablation's rows at each k. They are all EPIG's."""
        return _by_k(self.subsets["ablation"]) if "ablation" in self.subsets else {}

    def records(self) -> Iterator[dict[str, object]]:
        for key, estimate in self.figures.items():
            direction = alternative(key.measure) if key.against else None
            yield {**key._asdict(), **asdict(estimate), "alternative": direction}


def alternative(measure: str) -> Literal["less", "greater"]:
    """Each test asks whether the tested method is the better one."""
    return "greater" if measure == "clip_score" else "less"


def analyse(frame: pd.DataFrame) -> Analysis:
    main = frame[frame["part"] == "main"]
    subsets = {
        "all": main,
        "animate": main[main["animate"]],
        "ablation": frame[frame["part"] == "ablation"],
    }
    subsets = {name: rows for name, rows in subsets.items() if len(rows)}
    figures: dict[Key, Estimate] = {}
    for name, rows in subsets.items():
        figures.update(_ablation(rows) if name == "ablation" else _comparison(name, rows))
        figures.update(_constant(name, rows))
    return Analysis(subsets, figures)


def _column(scorer: str, measure: str) -> str:
    return f"{scorer}_{measure}" if scorer else measure


def _means(subset: str, method: str, rows: pd.DataFrame, k: int | None = None) -> Iterator[tuple[Key, Estimate]]:
    for scorer, measure in MEASURES:
        estimate = mean(rows[_column(scorer, measure)], rows["prompt"])
        yield Key(subset, scorer, measure, method, k=k), estimate


def _comparison(subset: str, frame: pd.DataFrame) -> Iterator[tuple[Key, Estimate]]:
    methods = by_method(frame)
    for method, rows in methods.items():
        yield from _means(subset, method, rows)
        yield from _correlations(subset, method, rows)
    for method, against in product(TESTED, methods):
        if method in methods and method != against:
            for scorer, measure in MEASURES:
                difference = compare(methods[method], methods[against], _column(scorer, measure), alternative(measure))
                yield Key(subset, scorer, measure, method, against), difference


def _correlations(subset: str, method: str, rows: pd.DataFrame) -> Iterator[tuple[Key, Estimate]]:
    for scorer, axis in product(SCORERS, AXES):
        estimate = correlation(rows[f"target_{axis}"], rows[f"{scorer}_{axis}"], rows["prompt"])
        yield Key(subset, scorer, f"{axis}_r", method), estimate


def _by_k(frame: pd.DataFrame) -> dict[int, pd.DataFrame]:
    return {int(k): rows for k, rows in frame.groupby("k")}


def _ablation(frame: pd.DataFrame) -> Iterator[tuple[Key, Estimate]]:
    for k, rows in _by_k(frame).items():
        yield from _means("ablation", "epig", rows, k)


def _constant(subset: str, frame: pd.DataFrame) -> Iterator[tuple[Key, Estimate]]:
    """The error of a scorer that says 0.5 of every picture, on this run's targets."""
    cases = frame.drop_duplicates(PAIRING)
    for axis in AXES:
        estimate = mean((cases[f"target_{axis}"] - 0.5).abs(), cases["prompt"])
        for scorer in SCORERS:
            yield Key(subset, scorer, f"{axis}_error", CONSTANT), estimate
