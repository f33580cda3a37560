"""A quicker start for the commands that parse prompts."""

import os
import sys

from ...errors import needs


def import_spacy(pipeline: str | None = None) -> None:
    """spaCy imports torch wherever it finds it, which doubles the start-up. Only a user's own pipeline can need it."""
    if not pipeline and "torch" not in sys.modules:
        # The matrices are small, and numpy's own threads would fight the workers for the cores.
        os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            with needs("spacy"):
                import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]
