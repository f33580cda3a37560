"""One record of a table."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import EpigError, quoted

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)  # "-0.5", ".5", "1e-3"


@dataclass(frozen=True)
class Row:
    """A malformed record raises only when its cells are read, so that it can fail alone."""

    where: str  # "jobs.csv, line 7"
    cells: Mapping[str, str]  # of the columns that the reader asked for
    headings: Mapping[str, str]  # each of those that the file has, and its heading there in lower case
    problem: str = ""
    others: Mapping[str, str] = field(default_factory=dict)  # the remaining cells, under the file's own headings

    def get(self, column: str, default: str = "") -> str:
        """The cell's text, or `default` if it is empty or the file lacks the column."""
        if self.problem:
            raise EpigError(f"{self.where}: {self.problem}")
        return self.cells.get(column) or default

    def __getitem__(self, column: str) -> str:
        return self.get(column)

    def number(self, column: str) -> float:
        value = as_number(self[column])
        if value is None:
            raise EpigError(f"{self.where}: {column} is {quoted(self[column])}. Write a number there.")
        return value


def as_number(text: str) -> float | None:
    """A finite number, written with a decimal point or a decimal comma."""
    text = text.strip().replace(",", ".").replace("−", "-")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None
