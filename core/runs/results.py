"""The table of results, which answers a table of jobs row for row, and a search's table of all its tries."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...tables.writing import write_csv
from ..comfy.graph import Json
from ..comfy.shipped import ROW_SAMPLING
from .job_file import AXES, SETTING_KINDS, beside
from .kept import every_picture, kept_pictures
from .store import Run, Store, load_run

RESULTS = "results.csv"
TRIES = "tries.csv"

_FIRST = ("id", "prompt", "emotion", "seed")
_WHEN_USED = (*SETTING_KINDS, *ROW_SAMPLING, "negative_prompt", "chosen_prompt", "enriched")
_LAST = (
    *("text", "image", "status", "error", "target_valence", "target_arousal", *AXES),
    *("valence_error", "arousal_error", "clip_score", "paper_valence", "paper_arousal", "notes"),
    *("scorer", "distance", "brightness", "saturation"),
)
_OF_A_SEARCH = ("aim", "try", "tries", "on_target")
_OF_A_TRY = ("shows_prompt", "kept")
_TAKEN = {*_FIRST, *_WHEN_USED, *_LAST, *_OF_A_SEARCH, *_OF_A_TRY, "graph", "sets", "folder"}  # Three are in --json.


def result_rows(store: Store, rejected: Sequence[Json], failures: Mapping[int, str]) -> list[Json]:
    """A row for each image that is kept, and for each row of the table that has none."""
    rows = [{**row, "status": "done"} for row in kept_pictures(every_picture(load_run(store.folder)))]
    done = {row["id"] for row in rows}
    rows += [{**row, "status": "failed"} for row in rejected]
    for labels in (labels for job in store.plan.jobs for labels in job.labels if labels["id"] not in done):
        error = failures.get(labels["id"])
        rows.append({**labels, "status": "failed" if error else "waiting", "error": error})
    return [flattened(row) for row in sorted(rows, key=lambda row: row["id"])]


def flattened(row: Json, extra: Sequence[str] = ()) -> Json:
    """A row under the names of the table's columns, with the user's own after EPIG's."""
    known = {name: row[name] for name in (*_FIRST, *_WHEN_USED, *_LAST, *_OF_A_SEARCH, *extra) if name in row}
    return known | beside(row.get("own", {}), _TAKEN)


def write_results(folder: Path, rows: Sequence[Json]) -> Path:
    write_csv(folder / RESULTS, rows, _columns(rows))
    return folder / RESULTS


def write_tries(run: Run) -> None:
    rows = [flattened(row, _OF_A_TRY) for row in every_picture(run)]
    of_a_whole_row = ("status", "error", "tries", "on_target")
    write_csv(run.folder / TRIES, rows, [name for name in _columns(rows) if name not in of_a_whole_row])


def _columns(rows: Sequence[Json]) -> list[str]:
    present = dict.fromkeys(name for row in rows for name in row)
    used = [name for name in _WHEN_USED if name in present]
    searched = [name for name in (*_OF_A_SEARCH, *_OF_A_TRY) if name in present]
    return [*_FIRST, *used, *_LAST, *searched, *(name for name in present if name not in _TAKEN)]
