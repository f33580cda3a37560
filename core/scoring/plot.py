"""The valence–arousal plane, with the targets and a thumbnail for each image."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from PIL import Image, ImageOps

from ...errors import needs
from ..emotion import PROTOTYPES
from .images import Picture, thumbnail
from .score import Score

with needs("matplotlib"):
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

_INCHES = 8
_MARGIN = 0.08  # around the unit square, so that a thumbnail at its edge is whole
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_GREY = "#666666"
_MOST_NUMBERED = 64


def plot_plane(pictures: Iterable[Picture], scores: Sequence[Score], size: int = 1024) -> Image.Image:
    """Draw each picture where it scored, numbered, and joined to its target by a line in that target's colour."""
    figure = Figure((_INCHES, _INCHES), dpi=size / _INCHES, facecolor="white")
    axes = figure.add_axes((0.085, 0.075, 0.895, 0.895))
    _draw_plane(axes, {(each.target_valence, each.target_arousal) for each in scores})
    colours: dict[tuple[float, float], str] = {}
    half = max(0.02, min(0.065, 0.22 / math.sqrt(len(scores) or 1)))
    one_batch = len({each.image for each in scores}) == len(scores)  # else count through the batches
    side = max(8, round(2 * half * size))
    for position, (picture, each) in enumerate(zip(pictures, scores, strict=True)):
        x, y, colour = each.valence, each.arousal, _GREY
        if each.target_valence is not None and each.target_arousal is not None:
            goal = (each.target_valence, each.target_arousal)
            if goal not in colours:
                colours[goal] = _COLOURS[len(colours) % len(_COLOURS)]
                _draw_target(axes, goal, each.emotion or "", colours[goal])
            colour = colours[goal]
            axes.plot((x, goal[0]), (y, goal[1]), color=colour, linewidth=0.8, alpha=0.6, zorder=2)
        small = ImageOps.expand(thumbnail(picture, side), max(1, size // 400), colour)
        layer = 3 + position / len(scores)  # a number is hidden with its picture
        across, up = (half * length / max(small.size) for length in small.size)
        axes.imshow(np.asarray(small), extent=(x - across, x + across, y - up, y + up), zorder=layer)
        if len(scores) <= _MOST_NUMBERED:
            box = {"facecolor": colour, "linewidth": 0, "pad": 1.5}
            number = str(each.image if one_batch else position)
            axes.text(x - across, y + up, number, color="white", size=8, va="top", bbox=box, zorder=layer)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def _draw_plane(axes: Axes, taken: Collection[tuple[float | None, float | None]]) -> None:
    limits = (-_MARGIN, 1 + _MARGIN)
    axes.set(xlim=limits, ylim=limits, facecolor="#fafafa")
    axes.set_xlabel("Valence: unpleasant → pleasant", size=12)
    axes.set_ylabel("Arousal: calm → intense", size=12)
    axes.axhline(0.5, color="#cccccc", linewidth=1, zorder=1)
    axes.axvline(0.5, color="#cccccc", linewidth=1, zorder=1)
    for name, place in PROTOTYPES.items():
        if (place.valence, place.arousal) in taken:
            continue
        axes.text(place.valence, place.arousal, name, color="#bbbbbb", size=16, ha="center", va="center", zorder=1)


def _draw_target(axes: Axes, place: tuple[float, float], label: str, colour: str) -> None:
    axes.plot(*place, marker="*", markersize=20, color=colour, markeredgecolor="white", zorder=5)
    axes.annotate(
        label if len(label) <= 40 else label[:39] + "…",
        place,
        xytext=(0, 13),
        textcoords="offset points",
        ha="left" if place[0] < 0.15 else "right" if place[0] > 0.85 else "center",
        color=colour,
        weight="bold",
        bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1.5},
        parse_math=False,
        zorder=5,
    )
