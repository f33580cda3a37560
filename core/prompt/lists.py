"""The word lists in data/, and the class of a noun."""

from functools import lru_cache
from pathlib import Path

from ...lexicon.files import read_lists
from ...lexicon.wordnet import noun_class, singular

DATA = Path(__file__).parent / "data"
_LISTS = read_lists(DATA / "words.txt") | read_lists(DATA / "names.txt")


def listed(*titles: str) -> frozenset[str]:
    """The union of the named lists. An underscore in the file stands for a space."""
    return frozenset(word.replace("_", " ") for title in titles for word in _LISTS[title])


_CORRECTED_CLASSES = {
    word: title for title in ("person", "animal", "scene", "object", "abstract") for word in listed(f"class_{title}")
} | dict.fromkeys(listed("single_names"), "person")


@lru_cache(maxsize=16_384)
def class_of(noun: str) -> str | None:
    """WordNet's class of a lower-case noun, corrected for prompts. "sea-cave" and "black_cat" go by their last part."""
    joined = noun.replace("-", "_")
    found = _CORRECTED_CLASSES.get(noun) or _CORRECTED_CLASSES.get(singular(noun)) or noun_class(joined)
    last = joined.rpartition("_")[2]
    return found or (class_of(last) if last != noun else None)
