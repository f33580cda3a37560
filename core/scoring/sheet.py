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


def contact_sheet(
    pictures: Iterable[Picture], labels: Sequence[str], columns: int, side: int = 256, counts: Sequence[int] = ()
) -> Image.Image:
    """Lay out a picture for each label, in rows of `columns` cells.

    `counts` says how many pictures stand side by side in each cell; without it, one does. Pictures shrink from `side`
    px if the sheet would pass 32 megapixels.
    """
    if not labels:
        raise EpigError("There are no images to lay out. Connect a batch of at least one.")
    counts = counts or [1] * len(labels)
    columns = max(1, min(columns, len(counts)))
    rows, widest = math.ceil(len(counts) / columns), max(counts)
    side = min(side, math.isqrt(MAX_PIXELS // (2 * rows * columns * widest)))  # a label is smaller than its picture
    if side < _SMALLEST:
        raise EpigError(f"{len(labels):,} images are too many for one sheet. Split them into several.")
    thumbnails = [thumbnail(picture, side) for picture in pictures]
    width, height = max(side // 2, *(each.width for each in thumbnails)), max(each.height for each in thumbnails)
    text_size, gap = max(10, side // 18), max(2, side // 32)
    font, leading = ImageFont.truetype(_FONT, text_size), round(text_size * 1.3)
    captions = {label: _wrap(label, font, width)[: side // leading] for label in set(labels)}
    cell_width, cell_height = widest * (width + gap), height + gap + leading * max(map(len, captions.values()))
    stride = width + gap // 4  # a cell's pictures stand closer than the cells do

    sheet = Image.new("RGB", (gap + columns * cell_width, gap + rows * cell_height), "white")
    draw = ImageDraw.Draw(sheet)
    places = [(*divmod(cell, columns), place) for cell, count in enumerate(counts) for place in range(count)]
    for image, label, (row, column, place) in zip(thumbnails, labels, places, strict=True):
        left, top = gap + column * cell_width + place * stride, gap + row * cell_height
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
