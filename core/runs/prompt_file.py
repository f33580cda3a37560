"""Users' files of prompts: a table, or a .txt with a prompt on each line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import EpigError
from ...tables.reading import NoHeaderError, Row, read_table


def read_prompt_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """A table's rows. If only prompts are required, a .txt or a pipe that has no header holds one on each line."""
    try:
        yield from read_table(
            path, required, optional, plain=len(required) == 1 and path.suffix.lower() in (".txt", "")
        )
    except NoHeaderError as error:
        if "emotion" not in required:
            raise
        raise EpigError(f"{error} If the file holds no emotions, add --emotion.") from error
