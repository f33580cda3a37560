"""The valence–arousal plane: a dot for each picture, its thumbnail nearby, and the targets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from ...errors import needs
from ..emotion import PROTOTYPES
from .images import Picture, thumbnail
from .plot_layout import Point, Window, place_thumbnails, zoom
from .score import Score

with needs("matplotlib"):
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.markers import MarkerStyle

MOST_THUMBNAILS = 100
_INCHES = 8
_AXES_SHARE = 0.885  # of the figure's side
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_GREY = "#666666"
_BACKDROP, _LINES, _THUMBNAILS, _DOTS, _TARGETS = range(1, 6)  # what is drawn over what


@dataclass(frozen=True)
class _Aim:
    label: str
    colour: str


def plot_plane(pictures: Iterable[Picture], scores: Sequence[Score], size: int = 1024) -> Image.Image:
    """Draw a dot where each picture scored, in its target's colour, and join it to its numbered thumbnail."""
    goals = [_goal(each) for each in scores]
    aims: dict[Point, _Aim] = {}
    for goal, each in zip(goals, scores, strict=True):
        if goal is not None:
            aims.setdefault(goal, _Aim(each.emotion or "", _COLOURS[len(aims) % len(_COLOURS)]))
    colours = [_GREY if goal is None else aims[goal].colour for goal in goals]
    dots = [(each.valence, each.arousal) for each in scores]
    window = zoom(dots, list(aims))

    figure = Figure((_INCHES, _INCHES), dpi=size / _INCHES, facecolor="white")
    axes = figure.add_axes((0.095, 0.075, _AXES_SHARE, _AXES_SHARE))
    _draw_plane(axes, window, aims)
    for goal, aim in aims.items():
        _draw_target(axes, window, goal, aim)
    valences, arousals = np.reshape(dots, (-1, 2)).T
    axes.scatter(valences, arousals, s=36, c=colours, edgecolors="white", linewidths=0.7, zorder=_DOTS)

    places, side = place_thumbnails(dots[:MOST_THUMBNAILS], [window.nearest(goal) for goal in aims], window)
    pixels = max(8, round(side / window.side * _AXES_SHARE * size))
    for position, (place, picture) in enumerate(zip(places, pictures, strict=False)):
        framed = ImageOps.expand(thumbnail(picture, pixels), max(1, size // 400), colours[position])
        number = position if scores[position].number is None else scores[position].number
        axes.plot(*zip(dots[position], place, strict=True), color=colours[position], linewidth=0.9, zorder=_LINES)
        _draw_thumbnail(axes, framed, place, side, str(number), colours[position], 11 if len(places) <= 36 else 7)
    if len(scores) > MOST_THUMBNAILS:
        axes.set_title(f"The first {MOST_THUMBNAILS} of {len(scores):,} pictures have thumbnails.", size=10)

    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def _goal(score: Score) -> Point | None:
    if score.target_valence is None or score.target_arousal is None:
        return None
    return score.target_valence, score.target_arousal


def _draw_plane(axes: Axes, window: Window, taken: Iterable[Point]) -> None:
    axes.set(xlim=window.valences, ylim=window.arousals, facecolor="#fafafa")
    axes.set_xlabel("Valence: unpleasant → pleasant", size=12)
    axes.set_ylabel("Arousal: calm → intense", size=12)
    axes.axhline(0.5, color="#cccccc", linewidth=1, zorder=_BACKDROP)
    axes.axvline(0.5, color="#cccccc", linewidth=1, zorder=_BACKDROP)
    for name, prototype in PROTOTYPES.items():
        place = (prototype.valence, prototype.arousal)
        if place not in taken and window.nearest(place) == place:
            axes.text(*place, name, color="#bbbbbb", size=16, ha="center", va="center", zorder=_BACKDROP)


def _draw_target(axes: Axes, window: Window, goal: Point, aim: _Aim) -> None:
    """A star, or for a target outside the window an arrow at its edge that points the way."""
    place = window.nearest(goal)
    label = aim.label if len(aim.label) <= 40 else aim.label[:39] + "…"
    if place == goal:
        axes.plot(*place, marker="*", markersize=20, color=aim.colour, markeredgecolor="white", zorder=_TARGETS)
    else:
        turn = math.degrees(math.atan2(goal[1] - place[1], goal[0] - place[0]))
        arrow = MarkerStyle("$→$").rotated(deg=turn)
        axes.plot(*place, marker=arrow, markersize=22, color=aim.colour, zorder=_TARGETS)
        coordinates = f"{goal[0]:.2f}, {goal[1]:.2f}"
        label = label if label.startswith(coordinates) else f"{label} ({coordinates})"
    across = (place[0] - window.valences[0]) / window.side
    axes.annotate(
        label,
        place,
        xytext=(0, 14),
        textcoords="offset points",
        ha="left" if across < 0.25 else "right" if across > 0.75 else "center",
        color=aim.colour,
        weight="bold",
        bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1.5},
        parse_math=False,
        zorder=_LINES,  # under the thumbnails, so that it hides no number
    )


def _draw_thumbnail(
    axes: Axes, image: Image.Image, place: Point, side: float, number: str, colour: str, text_size: int
) -> None:
    x, y = place
    across, up = (side / 2 * length / max(image.size) for length in image.size)
    axes.imshow(np.asarray(image), extent=(x - across, x + across, y - up, y + up), zorder=_THUMBNAILS)
    box = {"facecolor": colour, "linewidth": 0, "pad": 1.5}
    axes.text(x - across, y + up, number, color="white", size=text_size, va="top", bbox=box, zorder=_TARGETS)
