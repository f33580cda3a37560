"""The text-side proxy: the calibrated head's linear part, fitted on pictures, applied to a prompt's embedding.

Texts and pictures lie apart in CLIP's space, so only differences between read-outs mean anything.
"""

from collections.abc import Sequence

from .clip import Matrix, load_clip
from .models import DEFAULT_MODEL
from .readout import read_out

__all__ = ["embed_texts", "read_out"]


def embed_texts(texts: Sequence[str], model: str = DEFAULT_MODEL, exact: bool = False) -> Matrix:
    """Unit embeddings, a row for each text. Unless `exact`, bfloat16 is used where it is faster."""
    return load_clip(model).embed_texts(texts, exact)
