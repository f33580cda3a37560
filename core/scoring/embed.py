"""Embedding a stream of pictures in batches, in bounded memory.

Other threads read and resize the pictures, in system memory. Only the calling thread touches a GPU, since torch on
MPS can crash otherwise.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ...errors import EpigError
from ..look import Look
from ..read_ahead import read_ahead
from .clip import Clip, Matrix
from .colour import measure_look
from .images import Picture, Pixels, as_pixels, as_rgb
from .resize import central_square, whole_frame
from .scorers import View

Name = str | int  # a file's path, or else the picture's position from 0
_READERS = 4
_FRAME: tuple[View] = ("frame",)


@dataclass(frozen=True)
class Batch:
    names: list[Name]
    looks: list[Look]
    embeddings: Mapping[View, Matrix]  # (picture, dimension), for each view that was asked for


@dataclass(frozen=True)
class _Resized:
    name: Name
    look: Look
    frame: Pixels | None  # None if the centre is the whole frame
    centre: Pixels | None  # None unless asked for


def embed_pictures(
    clip: Clip,
    pictures: Iterable[Picture],
    views: Collection[View] = _FRAME,
    skip: Callable[[EpigError], None] | None = None,
) -> Iterator[Batch]:
    """Yield a batch at a time. With `skip`, unreadable files go to it, and are left out."""
    resized = _readable(_resize_ahead(pictures, with_centre=set(views) != {"frame"}), skip)
    while batch := list(islice(resized, clip.model.batch)):
        yield Batch([each.name for each in batch], [each.look for each in batch], _embed(clip, batch, views))


def _embed(clip: Clip, batch: Sequence[_Resized], views: Collection[View]) -> dict[View, Matrix]:
    """The paper's scorer needs the centre embedded exactly. A square picture needs no second pass for its frame."""
    embeddings: dict[View, Matrix] = {}
    if centres := [each.centre for each in batch if each.centre is not None]:
        embeddings["centre"] = clip.embed_pixels(np.stack(centres), exact="centre" in views)
    if set(views) != {"centre"}:
        embeddings["frame"] = (
            embeddings["centre"].copy() if centres else np.empty((len(batch), clip.model.width), np.float32)
        )
        if frames := {row: each.frame for row, each in enumerate(batch) if each.frame is not None}:
            embeddings["frame"][list(frames)] = clip.embed_pixels(np.stack(list(frames.values())), exact=False)
    if "both" in views:
        embeddings["both"] = (embeddings["centre"] + embeddings["frame"]) / np.float32(2)
    return embeddings


def _resize_ahead(pictures: Iterable[Picture], with_centre: bool) -> Iterator[Future[_Resized]]:
    def start(position: int, picture: Picture) -> Future[_Resized]:
        if isinstance(picture, Image.Image):
            # Copied now: its owner may list it twice, close its file, or seek to its next frame.
            picture = as_rgb(picture).copy()
        elif isinstance(picture, torch.Tensor):
            picture = picture.cpu()
        return pool.submit(_resize, str(picture) if isinstance(picture, Path) else position, picture, with_centre)

    readers = min(_READERS, torch.get_num_threads())
    with ThreadPoolExecutor(readers) as pool:
        yield from read_ahead(starmap(start, enumerate(pictures)), 2 * readers)


def _resize(name: Name, picture: Picture, with_centre: bool) -> _Resized:
    pixels = as_pixels(picture)
    frame = whole_frame(pixels)
    centre = central_square(pixels) if with_centre else None
    centre_is_whole = with_centre and pixels.shape[0] == pixels.shape[1]
    return _Resized(name, measure_look(frame), None if centre_is_whole else frame, centre)


def _readable(jobs: Iterable[Future[_Resized]], skip: Callable[[EpigError], None] | None) -> Iterator[_Resized]:
    for job in jobs:
        try:
            yield job.result()
        except EpigError as error:
            if skip is None:
                raise
            skip(error)
