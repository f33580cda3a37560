"""Words that are never inserted, whatever the lexicon or strategy."""

import re
import unicodedata
from functools import cache

from .files import FOLDER, words_of

_LONGEST = 4  # words in an entry


@cache
def _entries() -> tuple[frozenset[str], tuple[str, ...]]:
    """The whole entries, and the prefixes of those that end in *."""
    lines = (FOLDER / "blocked.txt").read_text(encoding="utf-8").splitlines()
    entries = [" ".join(re.findall(r"[\w*]+", line.partition("#")[0])) for line in lines]
    return frozenset(filter(None, entries)), tuple(entry[:-1] for entry in entries if entry.endswith("*"))


def is_blocked(text: str) -> bool:
    """Whether the text holds a sexual word, a slur or a word for self-harm, however it is hyphenated or accented."""
    whole, prefixes = _entries()
    words = words_of(_plain_letters(text))
    runs = (words[start : start + size] for start in range(len(words)) for size in range(1, _LONGEST + 1))
    forms = {joint.join(run) for run in runs for joint in (" ", "")}
    return any(form in whole or form.startswith(prefixes) for form in forms)


def _plain_letters(text: str) -> str:
    """Full-width and styled letters become plain ones, and accents and invisible characters go."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(each for each in decomposed if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
