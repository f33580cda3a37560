"""The one kind of error that EPIG's users are meant to see."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class EpigError(ValueError):
    """Something that the user can put right. The message names the cause and the fix."""


@contextmanager
def needs(package: str) -> Iterator[None]:
    """Wrap the import of `package` (its name for pip), so that a failure says what to install.

    A library built against another numpy raises ValueError rather than ImportError, hence the wide net.
    """
    try:
        yield
    except EpigError:
        raise
    except Exception as error:
        raise EpigError(
            f"EPIG needs {package}, which failed to import ({type(error).__name__}: {error}). "
            f'Install it with: "{sys.executable}" -m pip install --upgrade {package}'
        ) from error


def quoted(text: object, limit: int = 60) -> str:
    """A user's text for a message: in quotes, on one line, and cut if it is long."""
    text = str(text)
    return repr(text if len(text) <= limit else text[:limit] + "...")
