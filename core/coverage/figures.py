"""The coverage page's charts, as PNG bytes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..comfy.graph import Json
from ..pages.charts import ACCENT, FAINT, INK, RULE, WIDTH, as_png, style
from .cells import Cell, place_of, target_of
from .looks import Correlation, pairs

_MISSED, _EMPTY, _UNAIMED = "#d55e00", "#fbe3d0", "#f0f1f3"
_MOST_LINES = 500  # more would hide the dots


def plane(cells: Sequence[Cell], kept: Sequence[Json]) -> bytes:
    """Where the pictures landed, each joined to its target, over cells that are shaded if they stayed empty."""
    figure = Figure(figsize=(6.4, 6.4))
    axes = figure.add_axes((0.1, 0.085, 0.87, 0.87))
    for cell in cells:
        (left, right), (bottom, top) = cell.valences, cell.arousals
        shade = "white" if cell.pictures else _EMPTY if cell.aimed else _UNAIMED
        axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, facecolor=shade, edgecolor=RULE))
    if len(kept) <= _MOST_LINES:
        paths = [(target_of(row), place_of(row)) for row in kept]
        axes.add_collection(LineCollection(paths, colors=FAINT, linewidths=0.5, alpha=0.5))
    targets, places = np.array([*dict.fromkeys(map(target_of, kept))]), np.array([*map(place_of, kept)])
    axes.scatter(targets[:, 0], targets[:, 1], marker="+", s=70, color=INK, zorder=3)
    colours = [ACCENT if row.get("on_target", True) else _MISSED for row in kept]
    axes.scatter(places[:, 0], places[:, 1], c=colours, s=24, linewidths=0, zorder=4, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_xlabel("Valence: unpleasant → pleasant", color=FAINT)
    axes.set_ylabel("Arousal: calm → intense", color=FAINT)
    style(axes, "")
    return as_png(figure)


def looks(kept: Sequence[Json], correlations: Sequence[Correlation]) -> bytes:
    """A panel for each measure against each axis of the target."""
    figure = Figure(figsize=(WIDTH, 3))
    figure.subplots_adjust(left=0.04, bottom=0.17, right=0.99, top=0.89, wspace=0.2)
    for axes, each in zip(figure.subplots(1, len(correlations)), correlations, strict=True):
        axes.scatter(*pairs(kept, each.measure, each.axis), color=ACCENT, s=12, alpha=0.6, linewidths=0)
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
        axes.set_xlabel(f"Target {each.axis}", color=FAINT, fontsize=9)
        style(axes, each.measure.title() + ("" if each.r is None else f", r = {each.r:.2f}"))
    return as_png(figure)
