"""The prompts of the LLM baseline: one expansion for each base prompt and emotion.

The 40 in expansions.csv are model-written, in the manner of the paper's Table 2, and were not
tuned against any scorer. They are not the ones behind the paper's figures.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...errors import EpigError, quoted
from ...tables.reading import read_table

SHIPPED = Path(__file__).with_name("expansions.csv")
COLUMNS = ("base_prompt|prompt", "emotion", "expanded_prompt|expansion")
_NAMED = 10  # missing prompts that a message spells out
_BARE_PARENTHESIS = re.compile(r"(?<!\\)[()]")  # both of those in "(smile:1.2)", neither in "crane \(bird\)"

Pair = tuple[str, str]  # (base prompt, emotion)


class MissingExpansionsError(EpigError):
    """The file has no row for some prompt and emotion. The message speaks of the Benchmark node's inputs."""


def load_expansions(path: str | Path | None, prompts: Iterable[str], emotions: Iterable[str]) -> dict[Pair, str]:
    """The expansion of every (prompt, emotion), from `path` or else from the shipped file.

    Rows match on their whole text, apart from letter case, spacing and a final full stop: a
    near match could put another scene's picture under a prompt's name.
    """
    prompts, emotions = list(dict.fromkeys(prompts)), list(dict.fromkeys(emotions))
    table = _read(Path(path) if path else SHIPPED)
    found: dict[Pair, str] = {}
    missing: dict[str, list[str]] = {}
    for prompt in prompts:
        for emotion in emotions:
            rows = table.get((_key(prompt), _key(emotion)), {})
            if len(rows) > 1:
                raise EpigError(
                    f"There are different expansions of {quoted(prompt)} for {emotion} "
                    f"({' and '.join(list(rows.values())[:2])}). Keep one of them."
                )
            if rows:
                found[prompt, emotion] = next(iter(rows))
            else:
                missing.setdefault(prompt, []).append(emotion)
    if missing:
        source = Path(path).name if path else "The shipped file of LLM expansions"
        raise MissingExpansionsError(_explain(source, missing, prompts, {prompt for prompt, _ in table}))
    return found


def escape_parentheses(text: str) -> str:
    r"""Make ComfyUI read "(smile:1.2)" as diffusers does: as the text "\(smile:1.2\)", and not as a weight."""
    return _BARE_PARENTHESIS.sub(r"\\\g<0>", text)


def _key(text: str) -> str:
    composed = unicodedata.normalize("NFKC", text)  # "é" may be stored as one character or as two
    return " ".join(composed.casefold().split()).removesuffix(".")


def _read(path: Path) -> dict[Pair, dict[str, str]]:
    """Each pair's distinct expansions, with the place where each stands: {pair: {text: "mine.csv, line 2"}}."""
    table: dict[Pair, dict[str, str]] = {}
    for row in read_table(path, required=COLUMNS):
        if text := row["expanded_prompt"].strip():
            pair = _key(row["base_prompt"]), _key(row["emotion"])
            table.setdefault(pair, {}).setdefault(text, row.where)
    return table


def _explain(source: str, missing: dict[str, list[str]], prompts: Sequence[str], known: set[str]) -> str:
    """What is missing, and the ways to go on. `missing` has each prompt's emotions, and `known` the file's prompts."""
    lines = [f"{source} has no expansion for:"]
    unused = sorted(known - {_key(prompt) for prompt in prompts})
    for prompt, emotions in list(missing.items())[:_NAMED]:
        lines.append(f"  {quoted(prompt)}: {', '.join(emotions)}")
        if _key(prompt) not in known and (fused := _run_together(_key(prompt), unused)):
            lines.append(f"    Its rows for {quoted(fused)} look like two prompts run together, so they are not used.")
    if len(missing) > _NAMED:
        lines.append(f"  and {len(missing) - _NAMED} more prompts")
    lines.append(
        "Use an expansions file that has these rows (columns base_prompt, emotion, expanded_prompt), or turn llm off."
    )
    if complete := [prompt for prompt in prompts if prompt not in missing]:
        others = "prompt" if len(complete) == 1 else f"{len(complete)} prompts"
        lines.append(f"To use the file as it is, put only the other {others} in prompts.")
        if len(complete) <= _NAMED:
            lines += [f"  {prompt}" for prompt in complete]
    return "\n".join(lines)


def _run_together(prompt: str, others: Iterable[str]) -> str | None:
    """The one of `others` that goes on from `prompt` with no space, as "a garden with flowersa child" does."""
    return next((other for other in others if other.startswith(prompt) and other[len(prompt)].isalpha()), None)
