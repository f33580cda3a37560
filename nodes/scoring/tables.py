"""The table of images that the scorer and the picker show on themselves."""

from collections.abc import Sequence
from typing import Any

from ..sockets import card

_MOST_ROWS = 200


def table_card(columns: Sequence[str], rows: Sequence[Sequence[str]], above: Sequence[Any] = ()) -> dict[str, Any]:
    """`above` holds [label, value] pairs that all the rows share."""
    return card(
        rows=above,
        table={"columns": columns, "rows": rows[:_MOST_ROWS]},
        notes=[f"The first {_MOST_ROWS} of {len(rows)} images are shown."] if len(rows) > _MOST_ROWS else [],
    )


def cell(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    text = "" if value is None else str(value)
    return text if len(text) <= 40 else text[:39] + "…"
