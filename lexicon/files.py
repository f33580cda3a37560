"""Reads the data files that ship in this folder."""

import csv
import re
from pathlib import Path

FOLDER = Path(__file__).parent
_WORD = re.compile(r"[^\W_]+")


def records(name: str) -> list[dict[str, str]]:
    """The rows of a CSV file."""
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_lists(path: Path) -> dict[str, list[str]]:
    """Read a file of `[title]` lines, each followed by words. `#` lines are comments."""
    text = re.sub(r"\n#.*", "", "\n" + path.read_text(encoding="utf-8"))
    sections = (section.partition("]") for section in text.split("\n[")[1:])
    return {title: words.split() for title, _, words in sections}


def words_of(text: str) -> list[str]:
    """The lower-case words of a descriptor or a cue: "sun-kissed" has two."""
    return _WORD.findall(text.lower())
