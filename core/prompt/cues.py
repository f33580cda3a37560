"""The cue words of the rules, read from data/cues.txt."""

from __future__ import annotations

from pathlib import Path

from ...lexicon.wordnet import read_lists

DATA = Path(__file__).parent / "data"
_LISTS = read_lists(DATA / "cues.txt") | read_lists(DATA / "names.txt")


def cues(*titles: str) -> frozenset[str]:
    """The union of the named lists. An underscore in the file stands for a space."""
    return frozenset(word.replace("_", " ") for title in titles for word in _LISTS[title])
