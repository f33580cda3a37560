"""Finding the image files that a path names."""

import os
import re
from pathlib import Path

from ...errors import EpigError

SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".bmp", ".gif", ".tif", ".tiff")
RAW = (".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw")
# Each of these is scored if Pillow reads it, and is otherwise reported, never passed over.
_RARE = ".heic .heif .hif .jxl .jp2 .jpe .apng .exr .hdr .psd .xcf .kra .svg .tga .dds .qoi .ppm .pgm .pbm .pnm"
_PICTURES = (*SUFFIXES, *RAW, *_RARE.split())


def image_files(name: str | os.PathLike[str]) -> list[Path]:
    """The file itself, or the visible images in a folder and below it, links included, with 2.png before 10.png."""
    if not os.path.exists(name):  # noqa: PTH110 (unlike Path's, it is false for an empty or impossible name)
        raise EpigError(f"Cannot read the image {name}: there is no such file or folder. Check the path.")
    path = Path(name)
    if not path.is_dir():
        return [path]
    found = _search(path)
    if not found:
        raise EpigError(f"The folder {path} holds no images ({' '.join(SUFFIXES)}). Name one that does.")
    return sorted(found, key=lambda file: (re.sub(r"\d+", lambda number: number[0].zfill(20), str(file)), file))


def _search(root: Path) -> list[Path]:
    """A folder that cannot be listed stays in, to be reported when it is read."""
    found: list[Path] = []
    trees = [root.resolve()]  # each is searched once, however many links lead into it

    def is_new(folder: Path) -> bool:
        if not folder.is_symlink():
            return folder.resolve() not in trees
        target = folder.resolve()
        if any(target.is_relative_to(tree) for tree in trees) or trees[0].is_relative_to(target):
            return False
        trees.append(target)
        return True

    walk = os.walk(root, onerror=lambda error: found.append(Path(error.filename)), followlinks=True)
    for folder, folders, files in walk:
        folders[:] = [child for child in sorted(folders) if not child.startswith(".") and is_new(Path(folder, child))]
        found += [Path(folder, file) for file in files if file.lower().endswith(_PICTURES) and not file.startswith(".")]
    return found
