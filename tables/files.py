"""Writing files so that a crash never leaves half of one."""

import os
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that no reader ever sees part of it."""
    partial = path.with_name(f".{path.name}.part")
    _write(partial, "wb", data)
    partial.replace(path)


def append(path: Path, data: bytes) -> None:
    _write(path, "ab", data)


def _write(path: Path, mode: str, data: bytes) -> None:
    with path.open(mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
