"""Measuring a picture's look from its pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from ..look import Look

_Scale = dict[float, float]
_STEP = 4  # every fourth row and column is enough for a mean
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)  # sRGB's curve, undone
# From linear RGB to XYZ, as shares of daylight white.
_TO_XYZ = np.array([(0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0178, 0.1095, 0.8727)], np.float32)
_ORANGE = math.radians(50)  # its hue in the a*b* plane

# Each measure in CIELAB's units, and what that is on the scale of a Look. The values for 0.3, 0.5 and 0.7 are near
# the 15th, 50th and 85th percentiles of the OASIS photographs.
_BRIGHTNESS: _Scale = {5: 0, 33: 0.3, 48: 0.5, 62: 0.7, 95: 1}
_SATURATION: _Scale = {0: 0, 8: 0.3, 18: 0.5, 32: 0.7, 65: 1}
_CONTRAST: _Scale = {0: 0, 16: 0.3, 23: 0.5, 29: 0.7, 42: 1}
_WARMTH: _Scale = {-28: 0, -5: 0.3, -0.5: 0.5, 5: 0.5, 17: 0.7, 45: 1}  # grey is 0, and the median photograph 5


def measure_look(pixels: NDArray[np.uint8]) -> Look:
    """The look of RGB bytes of shape (row, column, 3), which have been scaled down already."""
    lightness, red_green, yellow_blue = _cielab(pixels[::_STEP, ::_STEP].reshape(-1, 3))
    chroma = np.sqrt((red_green**2 + yellow_blue**2).mean())
    towards_orange = red_green.mean() * math.cos(_ORANGE) + yellow_blue.mean() * math.sin(_ORANGE)
    if red_green.mean() < 0 < towards_orange:  # the yellow in a lawn's green does not make it warm
        towards_orange = max(towards_orange + red_green.mean(), 0)
    return Look(
        brightness=_scaled(lightness.mean(), _BRIGHTNESS),
        saturation=_scaled(chroma, _SATURATION),
        contrast=_scaled(lightness.std(), _CONTRAST),
        warmth=_scaled(towards_orange, _WARMTH),
    )


def _cielab(colours: NDArray[np.uint8]) -> tuple[NDArray[np.float32], ...]:
    """L*, a* and b* of each row of RGB bytes."""
    xyz = _TO_XYZ @ _LINEAR[colours].T  # (3, pixel)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def _scaled(value: float, scale: _Scale) -> float:
    return round(float(np.interp(value, list(scale), list(scale.values()))), 3)
