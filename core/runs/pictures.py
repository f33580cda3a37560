"""Image files as a run keeps them: with their scores, and able to name their own prompt."""

from __future__ import annotations

import io
import json
import math
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from PIL.PngImagePlugin import ChunkStream, putchunk

from ...errors import EpigError
from ..comfy.graph import Json
from ..comfy.savers import MARK
from ..png_entry import png_entry
from .plan import Job
from .store import Picture

SCORES = (
    *("valence", "arousal", "clip_score", "brightness", "saturation"),
    *("paper_valence", "paper_arousal", "calibrated_valence", "calibrated_arousal"),
)
_PNG = b"\x89PNG\r\n\x1a\n"


def picture(data: bytes, suffix: str, job: Job, score: Json | None, text: str | None = None) -> Picture:
    """An image file of `job`. `text` is the final prompt, if it was the server that wrote it."""
    fields = score_fields(score) if score else {}
    if text is not None:
        fields["text"] = text
    row = {**job.labels[0], **fields}
    if suffix.lower() == ".png":
        data = _with_note(data, png_entry(row.get("text"), row["seed"]))
    return Picture(data, fields, suffix if re.fullmatch(r"\.\w{1,8}", suffix) else ".bin")


def score_fields(score: Json) -> Json:
    """What a run keeps of a scorer's record."""
    fields = {name: score.get(name) for name in SCORES}
    if any(value is not None and not math.isfinite(value) for value in fields.values()):
        raise EpigError("The image's scores are not numbers. A VAE that gives black images is the usual cause.")
    return fields


def mean_score(frames: Sequence[Json]) -> Json:
    return {name: fmean(frame[name] for frame in frames) for name in SCORES if frames[0].get(name) is not None}


def _with_note(png: bytes, note: Json) -> bytes:
    """The PNG with `note` as its `epig` text. Chunks are copied, since Pillow would save 16-bit colour as 8-bit."""
    source, result = io.BytesIO(png), io.BytesIO()
    chunks, kind = ChunkStream(source), b""
    try:
        if source.read(len(_PNG)) != _PNG:
            raise SyntaxError("it is no PNG")
        result.write(_PNG)
        while kind != b"IEND":
            kind, _, length = chunks.read()
            body = source.read(length)
            chunks.crc(kind, body)
            if kind != b"tEXt":
                putchunk(result, kind, body)
            elif not body.startswith(b"epig\0"):
                putchunk(result, kind, _strict(body))
            if kind == b"IHDR":
                putchunk(result, b"tEXt", b"epig\0" + json.dumps(note).encode("ascii"))
    except (SyntaxError, struct.error) as error:
        raise EpigError(f"The server's image is damaged ({error}). Check that its disk has room.") from error
    return result.getvalue()


def _strict(chunk: bytes) -> bytes:
    """The chunk's JSON without the NaN that ComfyUI writes and other readers refuse, and without the savers' mark."""
    key, _, text = chunk.partition(b"\0")
    with suppress(ValueError):
        value = json.loads(text, parse_constant=lambda _: None, object_hook=_unmarked)
        return key + b"\0" + json.dumps(value).encode("ascii")
    return chunk


def _unmarked(inputs: Json) -> Json:
    return {name: value for name, value in inputs.items() if name != MARK}
