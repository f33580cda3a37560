"""Image files as a run keeps them: with their scores, and able to name their own prompt."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Mapping

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ...errors import EpigError
from .plan import Job, Json
from .store import Picture

SCORES = ("clip_score", "paper_valence", "paper_arousal", "calibrated_valence", "calibrated_arousal")


def picture(data: bytes, suffix: str, job: Job, score: Json | None, text: str | None = None) -> Picture:
    """A file that a server made. `text` is the final prompt, if it was the server that wrote it."""
    if suffix.lower() == ".png":
        try:
            with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
                if not getattr(image, "is_animated", False):
                    return png_picture(image, getattr(image, "text", {}), job, score, text)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise EpigError(f"The server's image cannot be read ({error}). Check its disk and log.") from error
    return Picture(data, _fields(score, text), suffix if re.fullmatch(r"\.\w{1,8}", suffix) else ".bin")


def png_picture(
    image: Image.Image, chunks: Mapping[str, str], job: Job, score: Json | None, text: str | None = None
) -> Picture:
    """A PNG that keeps the host's metadata `chunks`, and gains the final prompt under `epig`."""
    labels = job.labels[0]
    own = {"format": 1, "enriched": labels["text"] if text is None else text, "seed": labels["seed"]}
    metadata = PngInfo()
    for key, value in {**chunks, "epig": json.dumps(own)}.items():
        metadata.add_text(key, _strict(value))
    file = io.BytesIO()
    image.save(file, "PNG", pnginfo=metadata, compress_level=4)
    return Picture(file.getvalue(), _fields(score, text))


def _strict(chunk: str) -> str:
    """ComfyUI writes NaN into the JSON of some graphs, which other readers refuse."""
    try:
        return json.dumps(json.loads(chunk, parse_constant=lambda _: None))
    except ValueError:
        return chunk


def _fields(score: Json | None, text: str | None) -> Json:
    values = {name: score.get(name) for name in SCORES} if score else {}
    if any(value is not None and not math.isfinite(value) for value in values.values()):
        raise EpigError("The image's scores are not numbers. A VAE that gives black images is the usual cause.")
    return values if text is None else {**values, "text": text}
