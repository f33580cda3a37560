"""A user's table of jobs as a plan, and the table of results that answers it row for row."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from ...errors import EpigError, quoted
from ...lexicon.table import Row
from ..emotion import as_target
from ..enrich import Enrichment, enrich, enrich_many
from ..prompt.roles import check_prompt
from ..prompt_file import is_table, read_prompt_rows
from .graph import Workflow
from .plan import Json, Plan, group_jobs
from .row_options import OPTIONS
from .spreadsheet import write_csv
from .store import Store, load_run

RESULTS = "results.csv"
MAX_ROWS = 1_000_000
_AXES = ("valence", "arousal")
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def plan_table(path: Path, workflow: Workflow, defaults: Json, settings: Json) -> tuple[Plan, list[Json]]:
    """The plan for a table's good rows, and its bad rows, each with an `error`.

    `defaults` fill empty cells, and may also hold a lexicon and a pipeline for `enrich`.
    """
    rows: list[Json] = []
    for number, row in enumerate(_read(path, defaults), start=1):
        if number > MAX_ROWS:
            raise EpigError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it into smaller tables.")
        try:
            rows.append({"id": number, **_labels(row, workflow, defaults)})
        except EpigError as error:
            message = str(error) if str(error).startswith(row.where) else f"{row.where}: {error}"
            rows.append({**row.cells, "id": number, "error": message})
    if not rows:
        raise EpigError(f"{path.name} holds no prompts. Add a row for each image.")
    if workflow.text_node is None:
        shared: Json = {name: defaults[name] for name in ("lexicon", "pipeline") if name in defaults}
        _add_texts([row for row in rows if "error" not in row], shared)
    jobs = group_jobs((workflow.used(row), row) for row in rows if "error" not in row)
    return Plan("batch", settings, asdict(workflow), jobs), [row for row in rows if "error" in row]


def write_results(store: Store, rejected: Sequence[Json], failures: Mapping[int, str]) -> Path:
    """A line for each image, and for each row of the table that has none."""
    rows = [{**row, **_errors(row), "status": "done"} for row in load_run(store.folder).rows]
    rows += [{**row, "status": "failed"} for row in rejected]
    for labels in (labels for job in store.pending() for labels in job.labels):
        error = failures.get(labels["id"])
        rows.append({**labels, "status": "failed" if error else "waiting", "error": error})
    rows.sort(key=lambda row: row["id"])
    present = {name for row in rows for name in row}
    columns = [
        *("id", "prompt", "emotion", "seed", *(name for name in OPTIONS if name in present)),
        *("text", "image", "status", "error", "target_valence", "target_arousal", *_AXES),
        *("valence_error", "arousal_error", "clip_score", "paper_valence", "paper_arousal", "notes"),
    ]
    write_csv(store.folder / RESULTS, rows, columns)
    return store.folder / RESULTS


def _errors(row: Json) -> Json:
    scores = {axis: row[f"calibrated_{axis}"] for axis in _AXES if f"calibrated_{axis}" in row}
    errors = {f"{axis}_error": round(abs(score - row[f"target_{axis}"]), 6) for axis, score in scores.items()}
    return {**scores, **errors}


def _read(path: Path, defaults: Json) -> Iterator[Row]:
    if "emotion" not in defaults and not is_table(path):
        raise EpigError(f"{path.name} is read as a prompt on each line. Add --emotion, or save a table as .csv.")
    required = ["prompt"] if "emotion" in defaults else ["prompt", "emotion"]
    return read_prompt_rows(path, required, ["emotion", "seed", *OPTIONS])


def _labels(row: Row, workflow: Workflow, defaults: Json) -> Json:
    prompt, emotion = row["prompt"], row.get("emotion", defaults.get("emotion", ""))
    if not prompt.strip():
        raise EpigError("The prompt is empty. Write one, or remove the row.")
    check_prompt(prompt)
    target = as_target(emotion)
    given = {name: _cell(row, name, kind) for name, kind in {"seed": int, **OPTIONS}.items() if row.get(name)}
    given = {**{name: defaults[name] for name in ("seed", *OPTIONS) if name in defaults}, **given}
    for name in given:
        if (name == "seed" or workflow.text_node) and not workflow.slots.get(name):
            fix = "Name its input with --seed-input" if name == "seed" else "Add the EPIG node that has it"
            raise EpigError(f"The workflow has no input for the {name}. {fix}, or leave the {name} out.")
    return {
        "prompt": prompt,
        "emotion": emotion,
        "seed": 0 if workflow.slots.get("seed") else None,
        **given,
        "target_valence": target.valence,
        "target_arousal": target.arousal,
    }


def _cell(row: Row, name: str, kind: type) -> object:
    text = row[name].strip()
    if kind is float:
        return row.number(name)
    if kind is bool:
        if text.lower() not in _SWITCH:
            raise EpigError(f"{name} is {quoted(text)}. Write true or false.")
        return _SWITCH[text.lower()]
    if kind is int:
        # Never through a float: seeds have up to 20 digits. "1,000" and "1.23E+17" are refused as unsure.
        whole = re.fullmatch(r"\+?([0-9]{1,20})([.,]00?)?", text)
        if not whole or int(whole[1]) >= 2**64:
            raise EpigError(f"{name} is {quoted(text)}. Write a whole number from 0 to 2^64 - 1, in digits alone.")
        return int(whole[1])
    return text.lower() if name == "strategy" else text


def _add_texts(rows: Sequence[Json], shared: Json) -> None:
    """Give each row its final text, or an error. Rows with equal options are enriched together."""
    groups: dict[tuple[tuple[str, object], ...], list[Json]] = defaultdict(list)
    for row in rows:
        groups[tuple((name, row[name]) for name in OPTIONS if name in row)].append(row)
    for options, group in groups.items():
        pairs = list(dict.fromkeys((row["prompt"], row["emotion"]) for row in group))
        results = dict(zip(pairs, _enrich(pairs, {**shared, **dict(options)}), strict=True))
        for row in group:
            result = results[row["prompt"], row["emotion"]]
            if isinstance(result, EpigError):
                row["error"] = str(result)
            else:
                row.update(text=result.enriched, negative=result.negative, notes=list(result.notes))


def _enrich(pairs: Sequence[tuple[str, str]], options: Json) -> Sequence[Enrichment | EpigError]:
    try:
        if len(pairs) == 1:
            return [enrich(*pairs[0], **options)]
        if "subject" not in options:
            return list(enrich_many(pairs, **options))
    except EpigError as error:
        if len(pairs) == 1:
            return [error]
    return [result for pair in pairs for result in _enrich([pair], options)]
