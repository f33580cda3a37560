"""Combining list inputs. Left to the host, three prompts and four emotions would give four runs, not twelve."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from ...errors import EpigError

MAX_COMBINATIONS = 10_000


def combinations(lists: Mapping[str, Sequence[Any]], pair_equal: bool) -> list[dict[str, Any]]:
    """Every combination of the lists' items, the first list changing slowest.

    With `pair_equal`, lists of the same length go item by item, as they do on any other node.
    """
    axis_of = {name: len(items) if pair_equal else name for name, items in lists.items()}
    lengths = {axis_of[name]: len(items) for name, items in lists.items()}
    if (count := math.prod(lengths.values())) > MAX_COMBINATIONS:
        raise EpigError(f"The lists make {count:,} combinations, over {MAX_COMBINATIONS:,}. Shorten one of them.")
    places = (dict(zip(lengths, place, strict=True)) for place in product(*map(range, lengths.values())))
    return [{name: items[place[axis_of[name]]] for name, items in lists.items()} for place in places]
