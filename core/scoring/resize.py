"""The 224 px square that CLIP sees, with the very pixels that open_clip's preprocessing gives.

Close is not enough. With torch's antialiased bicubic resize, one pixel in 200 is a level off
Pillow's, and that alone moves the paper's score of some photographs by 0.04.
"""

from functools import lru_cache

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from .images import Picture, as_rgb, eight_bit

SIDE = 224
_LONGEST = 100 * SIDE  # past this, only the middle of a strip is resized
_BITS = 22  # the fractional bits of Pillow's filter weights
_PRODUCTS = 2**24  # products held at once by the device's resize


def clip_pixels(picture: Picture, device: torch.device) -> Tensor:
    """The central square, as bytes of shape (224, 224, 3). Tensors are resized on a GPU if given one."""
    if isinstance(picture, Tensor) and device.type != "cpu":
        return resize_tensor(eight_bit(picture.to(device)))
    return torch.from_numpy(np.array(resize_image(as_rgb(picture)))).to(device)


def resize_image(image: Image.Image) -> Image.Image:
    width, height, left, top = _geometry(*image.size)
    if max(width, height) <= _LONGEST:
        return image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + SIDE, top + SIDE))
    x, y = image.width / width, image.height / height
    box = (left * x, top * y, min((left + SIDE) * x, image.width), min((top + SIDE) * y, image.height))
    return image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, box)


def resize_tensor(pixels: Tensor) -> Tensor:
    """`resize_image` in Pillow's own integer arithmetic, on the device that holds the pixels."""
    rows, columns = pixels.shape[:2]
    width, height, left, top = _geometry(columns, rows)
    down, down_weights, first, last = _filter(rows, height, top, pixels.device)
    across, across_weights, _, _ = _filter(columns, width, left, pixels.device)
    narrow = _convolve(pixels[first : last + 1], across, across_weights)
    return _convolve(narrow.transpose(0, 1), down - first, down_weights).transpose(0, 1)


def _geometry(width: int, height: int) -> tuple[int, int, int, int]:
    """The size whose short side is 224, and the corner of its central square."""
    short = min(width, height)
    width, height = SIDE * width // short, SIDE * height // short
    return width, height, round((width - SIDE) / 2), round((height - SIDE) / 2)


@lru_cache(maxsize=16)
def _filter(source: int, size: int, start: int, device: torch.device) -> tuple[Tensor, Tensor, int, int]:
    """The pixels that 224 outputs from `start` read, their weights, and the first and last one read."""
    scale = source / size
    stretch = max(scale, 1)
    centres = (np.arange(start, start + SIDE)[:, None] + 0.5) * scale
    taps = np.floor(centres - 2 * stretch + 0.5) + np.arange(int(4 * stretch) + 2)
    x = np.abs((taps - centres + 0.5) / stretch)
    weights = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, (((x - 5) * x + 8) * x - 4) * -0.5)
    weights[(x >= 2) | (taps < 0) | (taps >= source)] = 0
    weights *= 2**_BITS / weights.sum(axis=1, keepdims=True)
    fixed = np.trunc(weights + np.copysign(0.5, weights)).astype(np.int32)
    taps = taps.clip(0, source - 1).astype(np.int64)
    return torch.from_numpy(taps).to(device), torch.from_numpy(fixed).to(device), int(taps.min()), int(taps.max())


def _convolve(pixels: Tensor, taps: Tensor, weights: Tensor) -> Tensor:
    """Resample the second axis, rounding and clamping to bytes."""
    bands = pixels.split(max(1, _PRODUCTS // (3 * taps.numel())))
    sums = torch.cat([(band[:, taps] * weights[..., None]).sum(dim=2, dtype=torch.int32) for band in bands])
    return sums.add_(2 ** (_BITS - 1)).div_(2**_BITS, rounding_mode="floor").clamp_(0, 255).to(torch.uint8)
