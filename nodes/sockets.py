"""What nodes pass to each other, and what they show on themselves."""

from typing import Any

from comfy_api.latest import io

TargetSocket = io.Custom("EPIG_TARGET")
RolesSocket = io.Custom("EPIG_ROLES")
DescriptorsSocket = io.Custom("EPIG_DESCRIPTORS")
ScoresSocket = io.Custom("EPIG_SCORES")


def card(**parts: Any) -> dict[str, list[Any]]:
    """A node's `ui` result, which the page draws on the node and /history keeps.

    The parts, all optional: text, spans ([start, end] of inserted words, in code points), rows ([label, value]),
    notes, table ({"columns", "rows"}), link ({"label", "url"}), cues (as prompt/cards.py lists them) and search (as
    search/card.py has it).
    """
    return {"epig": [parts]}
