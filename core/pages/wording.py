"""Counts and lists, as a sentence has them."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """As in "1 row" and "2 rows"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(items: Sequence[str]) -> str:
    """As in "a", "a and b" and "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
