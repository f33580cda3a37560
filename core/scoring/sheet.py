"""A contact sheet: pictures in rows, each above its label."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ...errors import EpigError, needs
from .images import Picture, thumbnail

with needs("matplotlib"):
    import matplotlib

MAX_PIXELS = 32_000_000
_MAX_LINES = 4
_SMALLEST = 16
_FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"


def contact_sheet(pictures: Iterable[Picture], labels: Sequence[str], columns: int, cell: int = 256) -> Image.Image:
    """Lay out a picture for each label. Cells shrink from `cell` px if the sheet would pass 32 megapixels."""
    if not labels:
        raise EpigError("There are no images to lay out. Connect a batch of at least one.")
    columns = max(1, min(columns, len(labels)))
    rows = math.ceil(len(labels) / columns)
    cell = min(cell, math.isqrt(MAX_PIXELS // (2 * rows * columns)))  # a label takes less room than its picture
    if cell < _SMALLEST:
        raise EpigError(f"{len(labels):,} images are too many for one sheet. Split them into several.")
    thumbnails = [thumbnail(picture, cell) for picture in pictures]
    width, height = max(cell // 2, *(each.width for each in thumbnails)), max(each.height for each in thumbnails)
    text_size, gap = max(10, cell // 18), max(2, cell // 32)
    font, leading = ImageFont.truetype(_FONT, text_size), round(text_size * 1.3)
    captions = {label: _wrap(label, font, width)[: cell // leading] for label in set(labels)}
    step = height + gap + leading * max(map(len, captions.values()))

    sheet = Image.new("RGB", (gap + columns * (width + gap), gap + rows * step), "white")
    draw = ImageDraw.Draw(sheet)
    for position, (image, label) in enumerate(zip(thumbnails, labels, strict=True)):
        row, column = divmod(position, columns)
        left, top = gap + column * (width + gap), gap + row * step
        sheet.paste(image, (left + (width - image.width) // 2, top + (height - image.height) // 2))
        for number, line in enumerate(captions[label]):
            draw.text((left + width / 2, top + height + 2 + number * leading), line, "#222222", font, anchor="ma")
    return sheet


def _wrap(label: str, font: ImageFont.FreeTypeFont, width: int) -> list[str]:
    """Break a label at spaces where it can be, and end it with … where it is cut."""
    rest = " ".join(label.split())
    lines: list[str] = []
    while rest and len(lines) < _MAX_LINES:
        last = len(lines) == _MAX_LINES - 1
        end = 1
        while end < min(len(rest), 200) and font.getlength(rest[: end + 1] + "…" * last) <= width:
            end += 1
        if end < len(rest) and not last and " " in rest[: end + 1]:
            end = rest.rindex(" ", 0, end + 1)
        lines.append(rest[:end] + "…" * (last and end < len(rest)))
        rest = rest[end:].lstrip()
    return lines
