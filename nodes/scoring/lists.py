"""Pairing list inputs. Left to the host, a short list repeats its last item and mislabels the rest."""

from collections.abc import Sequence, Sized
from typing import Any

from ...errors import EpigError


def paired(**inputs: Sequence[Any] | None) -> list[tuple[Any, ...]]:
    """Zip the inputs. A single item goes with every row, and an input that is not connected gives None."""
    lists = {name: [None] if items is None else items for name, items in inputs.items()}
    lengths = {name: len(items) for name, items in lists.items() if len(items) != 1}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise EpigError(
            f"The lists differ in length ({found}), so their items cannot be paired. Give each input one item, or "
            "one for each batch: connect the target and prompt outputs of Emotion Prompt or Role-Aware Augmenter."
        )
    count = next(iter(lengths.values()), 1)
    return [tuple(items[row % len(items)] for items in lists.values()) for row in range(count)]


def check_scored(images: Sized, others: Sized, what: str = "scores") -> None:
    if len(images) != len(others):
        raise EpigError(
            f"There are {len(images)} images but {len(others)} {what}. Connect the {what} of these same images."
        )
