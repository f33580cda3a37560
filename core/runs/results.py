"""The table of results, which answers a table of jobs row for row."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...tables.writing import write_csv
from ..comfy.graph import Json
from ..comfy.shipped import ROW_SAMPLING
from ..emotion import axis_error
from .job_file import AXES, SETTING_KINDS, beside
from .store import Store, load_run

RESULTS = "results.csv"

_FIRST = ("id", "prompt", "emotion", "seed")
_WHEN_USED = (*SETTING_KINDS, *ROW_SAMPLING, "negative_prompt", "chosen_prompt", "enriched")
_LAST = (
    *("text", "image", "status", "error", "target_valence", "target_arousal", *AXES),
    *("valence_error", "arousal_error", "clip_score", "paper_valence", "paper_arousal", "notes"),
)
_TAKEN = {*_FIRST, *_WHEN_USED, *_LAST, "graph", "sets", "folder"}  # The last three are in --json.


def result_rows(store: Store, rejected: Sequence[Json], failures: Mapping[int, str]) -> list[Json]:
    """A row for each image, and for each row of the table that has none."""
    rows = [{**row, **_scores(row), "status": "done"} for row in load_run(store.folder).rows]
    rows += [{**row, "status": "failed"} for row in rejected]
    for labels in (labels for job in store.pending() for labels in job.labels):
        error = failures.get(labels["id"])
        rows.append({**labels, "status": "failed" if error else "waiting", "error": error})
    return [flattened(row) for row in sorted(rows, key=lambda row: row["id"])]


def flattened(row: Json) -> Json:
    """A row under the names of the table's columns, with the user's own after EPIG's."""
    known = {name: row[name] for name in (*_FIRST, *_WHEN_USED, *_LAST) if name in row}
    return known | beside(row.get("own", {}), _TAKEN)


def write_results(folder: Path, rows: Sequence[Json]) -> Path:
    present = dict.fromkeys(name for row in rows for name in row)
    used = [name for name in _WHEN_USED if name in present]
    own = [name for name in present if name not in _TAKEN]
    write_csv(folder / RESULTS, rows, [*_FIRST, *used, *_LAST, *own])
    return folder / RESULTS


def _scores(row: Json) -> Json:
    scores = {axis: row[f"calibrated_{axis}"] for axis in AXES if f"calibrated_{axis}" in row}
    errors = {f"{axis}_error": axis_error(score, row[f"target_{axis}"]) for axis, score in scores.items()}
    return {**scores, **errors}
