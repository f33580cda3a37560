"""Work on a long stream in a pool, in order and in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def read_ahead(items: Iterable[_Item], count: int) -> Iterator[_Item]:
    """The same items, each drawn `count` items before it is handed on.

    Give it a generator that submits jobs: unlike an executor's own `map`, it then keeps only a few under way.
    """
    drawn: deque[_Item] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > count:
            yield drawn.popleft()
    yield from drawn
