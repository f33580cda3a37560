"""Reading and writing files, so that a failure names the file and a crash never leaves half of one."""

import os
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ..errors import EpigError

LOCK_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # seconds
_Result = TypeVar("_Result")


def read_limited(path: Path | zipfile.Path, limit: int, advice: str) -> bytes:
    """A file's or a pipe's bytes. `advice` says what to do about one that has more than `limit`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise EpigError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > limit:
        raise EpigError(f"{path.name} is larger than {limit >> 20} MB. {advice}")
    return data


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that no reader ever sees part of it."""
    partial = path.with_name(f".{path.name}.part")
    with writing(path):
        try:
            _write(partial, "wb", data)
            patiently(lambda: partial.replace(path))
        finally:
            with suppress(OSError):
                partial.unlink()


def append(path: Path, data: bytes) -> None:
    with writing(path):
        _write(path, "ab", data)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Puts a failure into plain words. The system's own error for a full disk names no file."""
    try:
        yield
    except OSError as error:
        raise EpigError(
            f"Cannot write {path}: {error.strerror or error}. Close it if another program has it "
            "open, and check that its folder exists, is writable and has room."
        ) from error


def patiently(action: Callable[[], _Result]) -> _Result:
    """On Windows, a virus scanner, an indexer or a sync client locks each new file for a moment."""
    for pause in LOCK_PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def _write(path: Path, mode: str, data: bytes) -> None:
    with patiently(lambda: path.open(mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
