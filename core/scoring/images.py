"""Reading files, folders, PIL images, arrays and tensors as 8-bit RGB pictures."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from torch import Tensor

from ...errors import EpigError
from .files import RAW, image_files

Picture = Path | Image.Image | Tensor  # a tensor is one image: (row, column, channel)
Pixels = NDArray[np.uint8]  # RGB bytes: (row, column, 3)
_BAND = 2**17  # values converted at once, few enough to stay in the processor's cache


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
        return Image.fromarray(as_pixels(picture))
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


def as_pixels(picture: Picture) -> Pixels:
    """`as_rgb` as an array. Floats are truncated and NaN is black, as in the file that ComfyUI would save."""
    if not isinstance(picture, Tensor):
        return np.array(as_rgb(picture))
    pixels = _bytes(picture.cpu())
    if pixels.shape[2] in (2, 4):
        return np.array(_flatten(Image.fromarray(pixels)))
    return np.ascontiguousarray(pixels) if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)


def with_masks(images: Tensor, masks: Tensor) -> Iterator[Tensor]:
    """Each image of a batch, made transparent where its mask is 1. The masks are ComfyUI's: (mask, row, column)."""
    masks = masks.reshape(-1, *masks.shape[-2:])
    if len(masks) not in (1, len(images)):
        raise EpigError(f"There are {len(images)} images but {len(masks)} masks. Give one mask, or one for each image.")
    for position, image in enumerate(images):
        mask = masks[position % len(masks)].cpu().float().nan_to_num(0).clamp(0, 1)
        # Load Image gives a blank 64 px mask for a picture without transparency.
        mask = torch.nn.functional.interpolate(mask[None, None], image.shape[:2], mode="bilinear")[0, 0]
        alpha = (255 * (1 - mask)).round().to(torch.uint8)
        colours = as_pixels(image[..., :3] if image.shape[2] == 4 and mask.any() else image)
        yield torch.dstack([torch.from_numpy(colours), alpha])


def _bytes(image: Tensor) -> Pixels:
    if image.dtype == torch.uint8:
        return image.numpy()
    if image.dtype == torch.uint16:
        return np.asarray(image.numpy() // 257, np.uint8)
    scale = 255 if image.is_floating_point() or image.dtype == torch.bool else 1
    values = image.float().numpy()
    result = np.empty(values.shape, np.uint8)
    rows = max(1, _BAND // values[0].size)
    for top in range(0, len(values), rows):
        band = values[top : top + rows] * np.float32(scale)
        band[np.isnan(band)] = 0
        result[top : top + rows] = band.clip(0, 255, out=band)
    return result


def _white_level(values: NDArray[np.float32], mode: str) -> int:
    """A file of floats or 32-bit integers does not state it. Most pixels decide, not a few that overshoot."""
    if mode.startswith("I;16"):
        return 65535
    most = np.percentile(values, 99, method="lower")
    if most <= 4 if mode == "F" else values.max() <= 1:
        return 1
    return 255 if most <= 2 * 255 else 65535


def _flatten(image: Image.Image) -> Image.Image:
    image.load()
    if 0 in image.size:
        raise ValueError("it has no pixels")
    if image.getexif().get(0x0112, 1) != 1:
        image = ImageOps.exif_transpose(image) or image
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        values = np.nan_to_num(np.array(image, np.float32), copy=False)
        white = _white_level(values, image.mode)
        image = Image.fromarray((values.clip(0, white) * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")
