"""Embedding a stream of pictures in batches, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import starmap
from pathlib import Path

import torch
from PIL import Image

from ...errors import EpigError
from ..look import Look
from ..read_ahead import read_ahead
from .clip import Clip, Matrix
from .colour import measure_look
from .images import Picture, as_rgb
from .resize import clip_pixels

_READERS = 4
Name = str | int  # a file's path, or else the picture's position from 0


def embed_pictures(
    clip: Clip, pictures: Iterable[Picture], exact: bool, skip: Callable[[EpigError], None] | None = None
) -> Iterator[tuple[list[Name], Matrix, list[Look]]]:
    """Yield names and embeddings a batch at a time. With `skip`, unreadable files go to it, and are left out."""
    names: list[Name] = []
    squares = []
    for name, job in _read_ahead(pictures, clip.device):
        try:
            squares.append(job.result())
            names.append(name)
        except EpigError as error:
            if skip is None:
                raise
            skip(error)
        if len(names) == clip.model.batch:
            yield (
                names,
                clip.embed_pixels(torch.stack(squares), exact),
                [measure_look(each.cpu().numpy()) for each in squares],
            )
            names, squares = [], []
    if names:
        yield (
            names,
            clip.embed_pixels(torch.stack(squares), exact),
            [measure_look(each.cpu().numpy()) for each in squares],
        )


def _read_ahead(pictures: Iterable[Picture], device: torch.device) -> Iterator[tuple[Name, Future[torch.Tensor]]]:
    """Decode and resize in threads, a few pictures ahead of the caller."""

    def start(position: int, picture: Picture) -> tuple[Name, Future[torch.Tensor]]:
        if isinstance(picture, Image.Image):
            # Copied now: its owner may list it twice, close its file, or seek to its next frame.
            picture = as_rgb(picture).copy()
        name = str(picture) if isinstance(picture, Path) else position
        return name, pool.submit(clip_pixels, picture, device)

    readers = min(_READERS, torch.get_num_threads())
    with ThreadPoolExecutor(readers) as pool:
        yield from read_ahead(starmap(start, enumerate(pictures)), 2 * readers)
