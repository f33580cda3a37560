"""Reading files, folders, PIL images, arrays and tensors as 8-bit RGB pictures."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps, UnidentifiedImageError
from torch import Tensor

from ...errors import EpigError
from .files import RAW, image_files

Picture = Path | Image.Image | Tensor  # a tensor is one image: (row, column, channel)


def pictures(images: Any, skip: Callable[[EpigError], None] | None = None) -> Iterator[Picture]:
    """Flatten paths, folders, PIL images, arrays, batches and iterables of those, lazily. `skip` takes bad paths."""
    if isinstance(images, str | os.PathLike):
        try:
            yield from image_files(images)
        except EpigError as error:
            if skip is None:
                raise
            skip(error)
    elif isinstance(images, Image.Image):
        yield images
    elif isinstance(images, np.ndarray | Tensor):
        yield from _frames(images)
    elif isinstance(images, Iterable) and not isinstance(images, bytes | bytearray):
        for item in images:
            yield from pictures(item, skip)
    else:
        raise EpigError(
            f"Cannot score {type(images).__name__} as an image. Pass paths, folders, PIL images, arrays or tensors."
        )


def as_rgb(picture: Picture) -> Image.Image:
    """The picture as a viewer shows it: upright, 8-bit RGB, and on white where transparent."""
    if isinstance(picture, Tensor):
        return Image.fromarray(eight_bit(picture).cpu().numpy())
    try:
        if isinstance(picture, Image.Image):
            return _flatten(picture)
        if picture.suffix.lower() in RAW:  # Pillow would take some for a TIFF, and give their thumbnail
            raise UnidentifiedImageError
        with picture.open("rb") as file:
            return _flatten(Image.open(file))
    except Exception as error:  # Pillow's decoders raise many kinds on a damaged file
        name = picture if isinstance(picture, Path) else "given as a PIL object"
        raise EpigError(f"Cannot read the image {name}: {_trouble(error)}.") from error


def thumbnail(picture: Picture, side: int) -> Image.Image:
    """The whole picture, scaled so that its longer side is `side`."""
    image = as_rgb(picture)
    width, height = (max(1, round(length * side / max(image.size))) for length in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)


def as_batch(image: Image.Image) -> Tensor:
    """An RGB image as a batch of one: floats from 0 to 1, channels last."""
    return torch.from_numpy(np.array(image)).unsqueeze(0).float().div_(255)


def _trouble(error: Exception) -> str:
    if isinstance(error, UnidentifiedImageError):
        return "it is empty or not in an image format that EPIG reads. Save it as PNG or JPEG"
    if isinstance(error, Image.DecompressionBombError):
        return f"it has more than {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels. Scale it down"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Check the path"
    return f"it is damaged ({error}). Save or copy it again"


def _frames(array: Any) -> Iterator[Tensor]:
    shape = tuple(array.shape)
    batch = array[..., None] if len(shape) == 2 else array
    batch = batch[None] if batch.ndim == 3 else batch
    if batch.ndim != 4 or not 1 <= batch.shape[3] <= 4 or 0 in batch.shape[1:]:
        raise EpigError(
            f"An image of shape {shape} is not (height, width, channels) with 1 to 4 channels, "
            "or a batch of those. Put the channels last."
        )
    for frame in batch:
        if isinstance(frame, np.ndarray):
            frame = torch.from_numpy(np.array(frame, frame.dtype.newbyteorder("="), order="C"))
        # Overshoot from filters is clamped later; a mean far outside the range is another scale.
        if frame.is_floating_point() and not -0.1 < frame[::8, ::8].float().nan_to_num(0, 1, 0).mean() < 2:
            raise EpigError("An image of floats must run from 0 to 1. Divide it by its peak, or pass bytes.")
        yield frame.detach()


def eight_bit(image: Tensor) -> Tensor:
    """RGB bytes. Floats are truncated and NaN is black, as in the file that ComfyUI would save."""
    if image.dtype != torch.uint8:
        if image.is_floating_point() or image.dtype == torch.bool:
            image = image.float().mul(255).nan_to_num_(0)
        else:
            image = image.float() / (257 if image.dtype == torch.uint16 else 1)
        image = image.clamp_(0, 255).to(torch.uint8)
    if image.shape[2] in (2, 4):
        alpha = image[..., -1:] / 255
        image = (image[..., :-1] * alpha + 255 * (1 - alpha)).round_().to(torch.uint8)
    return image.expand(-1, -1, 3).contiguous()


def _flatten(image: Image.Image) -> Image.Image:
    image.load()
    if 0 in image.size:
        raise ValueError("it has no pixels")
    if image.getexif().get(0x0112, 1) != 1:
        image = ImageOps.exif_transpose(image) or image
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        values = np.nan_to_num(np.array(image, np.float32), copy=False)
        peak = 65535 if image.mode.startswith("I;16") else values.max()
        values *= 255 / (1 if peak <= 1 else 255 if peak <= 255 else 65535)
        image = Image.fromarray(values.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")
