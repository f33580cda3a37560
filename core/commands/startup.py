"""A quicker start for the commands that parse prompts."""

import sys

from ...errors import needs


def import_spacy(pipeline: str | None = None) -> None:
    """spaCy imports torch wherever it finds it, which doubles the start-up. Only a user's own pipeline can need it."""
    if not pipeline and "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            with needs("spacy"):
                import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]
