"""The report as one HTML page that needs no other file, no script and no network."""

from __future__ import annotations

from importlib.metadata import version
from pathlib import Path

import pandas as pd

from ...pages.page import render_page
from ...runs.store import Run
from . import figures, grids, paper, statistics, tables
from .analysis import Analysis
from .conclusion import Conclusion
from .frame import SCORERS, by_method, label


def render(run: Run, frame: pd.DataFrame, analysis: Analysis, conclusion: Conclusion, caveats: list[str]) -> str:
    main = analysis.subsets.get("all")
    return render_page(
        Path(__file__).with_name("templates") / "report.html",
        {"label": label, "number": tables.number, "plain": _plain},
        run=run,
        name=run.folder.resolve().name,
        analysis=analysis,
        conclusion=conclusion,
        caveats=caveats,
        main=main,
        scorers=SCORERS,
        tables=tables,
        figures=figures,
        statistics=statistics,
        palette=figures.colours(frame["emotion"]),
        grids=[] if main is None else grids.grids(run.folder, main),
        counts={name: frame[name].nunique() for name in ("prompt", "emotion", "method", "seed")},
        differences=[*paper.differences(run.settings, list(by_method(frame))), *paper.weighted_expansions(frame)],
        standing=paper.STANDING,
        source=paper.PUBLISHED["source"],
        prompts=_prompts(frame),
        libraries={name: version(name) for name in ("numpy", "pandas", "scipy", "matplotlib")},
    )


def _prompts(frame: pd.DataFrame) -> dict[str, list[dict[str, object]]]:
    """Every text that was rendered, under its base prompt."""
    prompts: dict[str, list[dict[str, object]]] = {}
    texts = frame.drop_duplicates(["part", "prompt", "emotion", "method", "k", "text"])
    for row in texts.to_dict("records"):
        prompts.setdefault(row["prompt"], []).append(row)
    return prompts


def _plain(value: object) -> str:
    """A setting's value without Python's brackets and quotes."""
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_plain(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list):
        items = [_plain(item) for item in value]
        return ("\n" if any(" " in item for item in items) else ", ").join(items) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)
