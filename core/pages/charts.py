"""How the reports' charts look. They are drawn without pyplot, whose state other node packs share."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, FAINT, RULE, ACCENT = "#1f2630", "#5d6775", "#d9dde3", "#1f5fa8"
WIDTH = 11.0  # inches, drawn at the page's width


def style(axes: Axes, title: str) -> None:
    # A fixed height spares matplotlib measuring every tick label to place the title.
    axes.set_title(title, color=INK, fontsize=10, fontweight="bold", y=1.0)
    axes.set_facecolor("white")
    axes.tick_params(length=0, labelsize=9, labelcolor=INK)
    for spine in axes.spines.values():
        spine.set_color(RULE)


def as_png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=180, facecolor="white")
    return file.getvalue()
