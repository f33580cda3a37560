"""The page's charts, as PNG bytes.

Users' words stay out of them and go in the page's legend instead, where any script, emoji or `$x$` shows as typed.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping

import pandas as pd
from matplotlib.figure import Figure

from ...pages.charts import ACCENT, FAINT, INK, RULE, WIDTH, as_png, style
from .analysis import CONSTANT, ERRORS, Analysis
from .frame import AXES, by_method, label
from .paper import PUBLISHED
from .tables import TITLES

_PROTOTYPES = {"joy": "#e69f00", "calm": "#009e73", "sadness": "#0072b2", "anxiety": "#cc4f8a"}
_OTHERS = ("#d55e00", "#56b4e9", "#7b52ab", "#8c6d31", "#5c8a00", "#555555", "#b2182b", "#17a2a2")


def colours(emotions: Iterable[str]) -> dict[str, str]:
    others = itertools.cycle(_OTHERS)
    return {name: _PROTOTYPES.get(name) or next(others) for name in dict.fromkeys(emotions)}


def errors(analysis: Analysis, scorer: str) -> bytes:
    """Each method's mean errors with their intervals, against the constant's."""
    methods = analysis.methods("all")
    height = 0.8 + 0.32 * len(methods)
    figure = Figure(figsize=(WIDTH, height))
    figure.subplots_adjust(left=0.11, bottom=0.32 / height, right=0.98, top=1 - 0.34 / height, wspace=0.07)
    for axes, measure in zip(figure.subplots(1, 2, sharex=True), ERRORS, strict=True):
        for place, method in enumerate(methods):
            estimate = analysis.get("all", scorer, measure, method)
            axes.plot([estimate.low, estimate.high], [place] * 2, color=ACCENT, linewidth=2)
            axes.plot(estimate.value, place, "o", color=ACCENT, zorder=3)
            if scorer == "paper" and method in PUBLISHED["table3"]:
                published = PUBLISHED["table3"][method][measure]["mean"]
                axes.plot(published, place, "D", color=FAINT, markerfacecolor="none", markersize=7)
        constant = analysis.get("all", scorer, measure, CONSTANT).value
        axes.axvline(constant, color=INK, linestyle="--", linewidth=1)
        names = [label(method) if measure == ERRORS[0] else "" for method in methods]
        axes.set_yticks(range(len(methods)), names)
        axes.set_ylim(len(methods) - 0.5, -0.5)
        axes.grid(axis="x", color=RULE, linewidth=0.6)
        style(axes, TITLES[measure])
    axes.set_xlim(0, axes.get_xlim()[1] * 1.05)
    return as_png(figure)


def plane(frame: pd.DataFrame, scorer: str, palette: Mapping[str, str]) -> bytes:
    """A valence-arousal panel for each method: its pictures, and each emotion's mean and target."""
    methods = by_method(frame)
    slots = max(len(methods), 4)
    height = 0.8 + 9.2 / slots
    figure = Figure(figsize=(WIDTH, height))
    figure.subplots_adjust(left=0.05, bottom=0.48 / height, right=0.99, top=1 - 0.32 / height, wspace=0.12)
    scores, targets = [f"{scorer}_{axis}" for axis in AXES], [f"target_{axis}" for axis in AXES]
    for slot, (method, rows) in enumerate(methods.items()):
        axes = figure.add_subplot(1, slots, slot + 1)
        # Shuffled, so that no emotion always lies on top of the others.
        points = rows.sample(frac=1, random_state=0)
        shades = [palette[emotion] for emotion in points["emotion"]]
        axes.scatter(points[scores[0]], points[scores[1]], c=shades, s=11, alpha=0.45, linewidths=0)
        centres = rows.groupby("emotion", sort=False)[[*scores, *targets]].mean()
        x, y, target_x, target_y = centres.to_numpy().T  # each (emotions,)
        shades = [palette[emotion] for emotion in centres.index]
        axes.plot([x, target_x], [y, target_y], color=INK, linewidth=0.8)
        axes.scatter(target_x, target_y, c=shades, s=170, marker="*", edgecolors=INK, zorder=3)
        axes.scatter(x, y, c=shades, s=60, edgecolors=INK, zorder=4)
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), aspect="equal", axisbelow=True)
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"] if slot == 0 else [""] * 3)
        axes.set_xlabel("Valence", color=FAINT, fontsize=9)
        axes.set_ylabel("Arousal" if slot == 0 else "", color=FAINT, fontsize=9)
        axes.grid(color=RULE, linewidth=0.6)
        style(axes, label(method))
    return as_png(figure)
