"""Standard output and standard error, whose reader may go away."""

import os
from contextlib import suppress
from typing import Any, TextIO


class Expendable:
    """A stream that nobody has to read: once it is closed, what is written to it is dropped and the work goes on."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream  # None if the process was started without it

    def write(self, text: str) -> int:
        if self._stream:
            try:
                self._stream.write(text)
            except OSError:
                discard(self._stream)
        return len(text)

    def flush(self) -> None:
        if self._stream:
            try:
                self._stream.flush()
            except OSError:
                discard(self._stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def discard(stream: TextIO) -> None:
    """Send the rest of a broken stream nowhere. Python would else fail on its last flush, and exit with 120."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
