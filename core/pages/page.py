"""Fills a page's template, in which users' text stays text, and makes the small pictures that the page carries."""

import base64
import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from .wording import counted


def render_page(template: Path, filters: Mapping[str, Callable[..., str]] | None = None, **values: Any) -> str:
    """`template` extends page.html, and may use the others in its own folder."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent], encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({"counted": counted, "base64": _base64, **(filters or {})})
    return environment.get_template(template.name).render(values)


def thumbnail(folder: Path, name: str, size: int) -> bytes | None:
    """A JPEG, or None for a picture that is gone, damaged or outside the run: its scores still count."""
    file = io.BytesIO()
    try:
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            return None
        with Image.open(path) as image:
            image.thumbnail((size, size))
            image.convert("RGB").save(file, "JPEG", quality=80)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return file.getvalue()


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")
