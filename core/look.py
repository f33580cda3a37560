"""How a picture is lit and coloured, whatever it shows. core/scoring/colour.py measures it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import fmean


@dataclass(frozen=True)
class Look:
    """Four measures of the whole frame in CIELAB, each from 0 to 1, where 0.5 is a typical photograph.

    About one photograph in seven lies below 0.3 on a measure, and one in seven above 0.7.

    brightness  The mean lightness. 0.3 is dusk, a storm or a dim room; 0.7 is snow, pale walls or a white sky.
    saturation  The root mean square of chroma, so that a fire in the dark counts as vivid. 0 is black and white;
                0.3 is nearly grey, like stone or an overcast day; 0.7 has strong colour over much of the frame.
    contrast    The standard deviation of lightness. 0.3 is even and flat, like haze or a lawn; 0.7 has both deep
                shadows and bright lights.
    warmth      The mean colour, from blue (0) to orange (1). 0.3 is plainly bluish, like snow in shade or open sea;
                0.7 is plainly warm, like lamplight or bare wood. Grey is 0.5, as is the faint warmth of most
                photographs, and so are green, purple, and an even mix of warm and cool.
    """

    brightness: float
    saturation: float
    contrast: float
    warmth: float


def mean_look(looks: Sequence[Look]) -> Look:
    measures = zip(*map(astuple, looks), strict=True)
    return Look(*(round(fmean(values), 3) for values in measures))
