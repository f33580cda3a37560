"""A user's table of jobs as a plan, and the table of results that answers it row for row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from ...errors import EpigError
from ...tables.reading import Row
from ...tables.writing import write_csv
from ..comfy.graph import Json, Workflow
from ..emotion import as_target, axis_error
from .plan import Plan, group_jobs
from .rows import OPTIONS, enrich_each, located, options_of, read_jobs
from .store import Store, load_run

RESULTS = "results.csv"
MAX_ROWS = 1_000_000
_AXES = ("valence", "arousal")


def plan_table(path: Path, workflow: Workflow, defaults: Json, settings: Json) -> tuple[Plan, list[Json]]:
    """The plan for a table's good rows, and its bad rows, each with an `error`.

    `defaults` fill empty cells, and may also hold a lexicon and a pipeline for `enrich`.
    """
    rows: list[Json] = []
    for number, row in enumerate(read_jobs(path, "emotion" in defaults, ["seed"]), start=1):
        if number > MAX_ROWS:
            raise EpigError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it into smaller tables.")
        try:
            rows.append({"id": number, **_labels(row, workflow, defaults)})
        except EpigError as error:
            rows.append({**row.cells, "id": number, "error": located(row, error)})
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
    errors = {f"{axis}_error": axis_error(score, row[f"target_{axis}"]) for axis, score in scores.items()}
    return {**scores, **errors}


def _labels(row: Row, workflow: Workflow, defaults: Json) -> Json:
    prompt, emotion = row["prompt"], row.get("emotion", defaults.get("emotion", ""))
    if not prompt.strip():
        raise EpigError("The prompt is empty. Write one, or remove the row.")
    target = as_target(emotion)
    given = options_of(row, {"seed": int, **OPTIONS})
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


def _add_texts(rows: Sequence[Json], shared: Json) -> None:
    """Give each row its final text, or an error."""
    jobs = [((row["prompt"], row["emotion"]), {name: row[name] for name in OPTIONS if name in row}) for row in rows]
    for row, result in zip(rows, enrich_each(jobs, shared), strict=True):
        if isinstance(result, EpigError):
            row["error"] = str(result)
        else:
            row.update(text=result.enriched, negative=result.negative, notes=list(result.notes))
