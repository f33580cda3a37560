"""The public prompts, which the project does not ship, joined with the subject labels in tools/data."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"
Label = dict[str, Any]


def read_jsonl(path: Path) -> list[Label]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def public_prompts(folder: Path) -> list[str]:
    """The distinct prompts of a folder of .jsonl files with a `prompt` key."""
    return list(dict.fromkeys(row["prompt"] for path in sorted(folder.glob("*.jsonl")) for row in read_jsonl(path)))


def read_labels() -> list[Label]:
    return [label for path in sorted(DATA.glob("*.jsonl")) for label in read_jsonl(path)]


def all_prompts(folder: Path) -> Iterator[tuple[str, Label]]:
    """Each public or model-written prompt with its label. One that has none is in the half "unlabelled"."""
    by_hash = {hashlib.sha256(prompt.encode("utf-8")).hexdigest()[:16]: prompt for prompt in public_prompts(folder)}
    for label in read_labels():
        if prompt := label.get("prompt") or by_hash.pop(label["sha256"], None):
            yield prompt, label
    yield from ((prompt, {"half": "unlabelled"}) for prompt in by_hash.values())


def is_right(head: str | None, label: Label) -> bool:
    """A head of several parts ("ocasio - cortez", "__animals__") is right if its last part is."""
    if head is None:
        return not label["heads"]
    return not {head.lower(), *re.findall(r"[^\W_]+", head.lower())[-1:]}.isdisjoint(label["heads"])
