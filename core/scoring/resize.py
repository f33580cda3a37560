"""The two 224 px squares that a backbone can be shown: the whole frame, and the centre."""

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

from .images import Pixels
from .models import SIDE

_LONGEST = 100 * SIDE  # past this, only the middle of a strip is resized


def whole_frame(pixels: Pixels) -> Pixels:
    """All of the picture, squeezed into the square. torch does that ten times as fast as Pillow."""
    batch = torch.from_numpy(pixels)[None].permute(0, 3, 1, 2)
    square = functional.interpolate(batch, (SIDE, SIDE), mode="bicubic", antialias=True)
    return square[0].permute(1, 2, 0).numpy()


def central_square(pixels: Pixels) -> Pixels:
    """The very pixels that open_clip's preprocessing gives CLIP.

    Close is not enough. With torch's resize, one pixel in 200 is a level off Pillow's, and that alone moves the
    paper's score of some photographs by 0.04.
    """
    image = Image.fromarray(pixels)
    width, height = (SIDE * length // min(image.size) for length in image.size)
    left, top = round((width - SIDE) / 2), round((height - SIDE) / 2)
    if max(width, height) <= _LONGEST:
        resized = image.resize((width, height), Image.Resampling.BICUBIC)
        return np.array(resized.crop((left, top, left + SIDE, top + SIDE)))
    x, y = image.width / width, image.height / height
    box = (left * x, top * y, min((left + SIDE) * x, image.width), min((top + SIDE) * y, image.height))
    return np.array(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, box))
