"""What a reader must know before trusting a run's tables. The page, the node and the terminal all say it."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from ...pages.wording import counted, listed
from ...runs.store import Run
from ..design import LLM_SKIPPED
from .analysis import Analysis
from .frame import by_method, count_unchanged, label


def caveats(run: Run, frame: pd.DataFrame, analysis: Analysis) -> list[str]:
    return [*_gaps(run, frame), *_unchanged(analysis), *_unchanged_in_ablation(analysis)]


def _gaps(run: Run, frame: pd.DataFrame) -> Iterator[str]:
    if len(run.rows) < run.planned:
        yield (
            f"This run is unfinished: {len(run.rows)} of {run.planned} rows. Means may cover different pictures for "
            "each method; the paired differences compare like with like. Start the same run again to resume it."
        )
    if unscored := int(frame.select_dtypes("float").isna().any(axis=1).sum()):
        yield f"A score is missing from {counted(unscored, 'row')}. Each figure uses the rows that have its score."
    if run.settings.get("llm_skipped"):
        yield LLM_SKIPPED


def _unchanged(analysis: Analysis) -> Iterator[str]:
    if "all" not in analysis.subsets:
        return
    for method, rows in by_method(analysis.subsets["all"]).items():
        unchanged, cases = count_unchanged(rows)
        if unchanged and method != "standard":
            yield (
                f"{label(method)} left the prompt unchanged in {unchanged} of {counted(cases, 'case')} of prompt and "
                "emotion. Those pictures are the plain prompt's."
            )


def _unchanged_in_ablation(analysis: Analysis) -> Iterator[str]:
    places = []
    for k, rows in analysis.ablation().items():
        unchanged, cases = count_unchanged(rows)
        if unchanged:
            places.append(f"{unchanged} of {counted(cases, 'case')} at k = {k}")
    if places:
        yield f"In Table 4, EPIG left the prompt unchanged in {listed(places)}. Those pictures are the plain prompt's."
