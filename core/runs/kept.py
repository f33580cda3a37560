"""A batch's saved pictures with their distances from the target, and which of a search's tries is kept."""

from itertools import groupby

from ..comfy.graph import Json
from ..emotion import axis_error
from ..search.limits import Limits
from ..search.search import Candidate, Measured, candidate, miss_note, showing_the_prompt
from .job_file import AXES
from .store import Run


def limits_of(run: Run) -> Limits | None:
    """None if the run has one render for each row, and no search."""
    return Limits(**run.settings["search"]) if run.settings.get("search") else None


def measured(image: Json) -> Measured:
    return Measured(image["valence"], image["arousal"], image.get("clip_score"))


def every_picture(run: Run) -> list[Json]:
    """A row for each picture, in order. In a search it says whether the picture `shows_prompt` and is `kept`."""
    rows = [_with_errors(row, run) for row in run.rows]
    if limits := limits_of(run):
        rows.sort(key=lambda row: (row["id"], row["try"]))
        for _, tries in groupby(rows, key=lambda row: row["id"]):
            _judge(list(tries), limits)
    return rows


def kept_pictures(rows: list[Json]) -> list[Json]:
    """Of `every_picture`, the best of each search that is over. Without a search, all of them."""
    return [row for row in rows if row.get("kept", True)]


def _with_errors(row: Json, run: Run) -> Json:
    if "valence" not in row and "calibrated_valence" in row:  # 0.1.0 had that one scorer for batches
        row = row | {axis: row[f"calibrated_{axis}"] for axis in AXES}
    if row.get("valence") is None:
        return dict(row)
    errors = {f"{axis}_error": axis_error(row[axis], row[f"target_{axis}"]) for axis in AXES}
    return row | errors | {"distance": _candidate(row).distance, "scorer": run.settings.get("scorer", "calibrated")}


def _candidate(row: Json, position: int = 0) -> Candidate:
    return candidate(measured(row), (row["target_valence"], row["target_arousal"]), row.get("try", 1), position)


def _judge(pictures: list[Json], limits: Limits) -> None:
    showing = showing_the_prompt([_candidate(row, position) for position, row in enumerate(pictures)])
    best, made = min(showing), pictures[-1]["try"]
    is_on_target = best.distance <= limits.within
    is_whole = len({row["try"] for row in pictures}) == made
    for row in pictures:
        row.update(shows_prompt=False, kept=False)
    for each in showing:
        pictures[each.position]["shows_prompt"] = True
    if is_whole and (is_on_target or made >= limits.tries):
        kept = pictures[best.position]
        kept.update(kept=True, tries=made, on_target=is_on_target)
        if not is_on_target:
            kept["notes"] = [miss_note(best.distance, limits.within, made), *kept["notes"]]
