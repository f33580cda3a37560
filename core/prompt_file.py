"""Users' files of prompts: a table, or a .txt with a prompt on each line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..lexicon.table import Row, read_lines, read_table


def is_table(path: Path) -> bool:
    return path.suffix.lower() != ".txt"


def read_prompt_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """A table's rows with these columns, or a row with only a prompt for each line of a text file."""
    if is_table(path):
        return read_table(path, required, optional)
    return (Row(f"{path.name}, prompt {n}", {"prompt": line}, {}) for n, line in enumerate(read_lines(path), 1))
