"""A user's table of jobs as a plan.

Each row has *labels*, which the results show, and *values*, which go into the graph's slots.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...errors import EpigError
from ...tables.reading import Row
from ..comfy.graph import Json, Workflow, value_at
from ..comfy.shipped import ROW_SAMPLING
from ..emotion import as_target
from ..settings import SETTINGS
from .choices import choose
from .enriching import Request, enrich_each
from .job_file import SETTING_KINDS, emotion_of, located, options_of, own_cells, read_jobs
from .plan import Plan, group_jobs

MAX_ROWS = 1_000_000
_KINDS = {"seed": int, **SETTING_KINDS, **ROW_SAMPLING, "negative_prompt": str}


@dataclass
class Draft:
    """A render on its way into a plan."""

    labels: Json
    values: Json


@dataclass
class _RowDraft(Draft):
    row: Row

    def reject(self, error: EpigError) -> None:
        self.labels["error"] = located(self.row, error)


def plan_table(
    path: Path, workflow: Workflow, defaults: Json, settings: Json, say: Callable[[str], None] = lambda _: None
) -> tuple[Plan, list[Json]]:
    """The plan for a table's good rows, and its bad rows, each with an `error`.

    `defaults` fill empty cells, and may also hold a lexicon and a pipeline for `enrich`.
    """
    drafts = _read_table(path, workflow, defaults, say)
    good = _good(drafts)
    for draft, error in zip(good, add_texts(good, workflow, files_among(defaults)), strict=True):
        if error:
            draft.reject(error)
    jobs = group_jobs((workflow.used(draft.values), draft.labels) for draft in _good(drafts))
    return Plan("batch", settings, asdict(workflow), jobs), _rejected(drafts)


def plan_searches(
    path: Path, workflow: Workflow, defaults: Json, settings: Json, say: Callable[[str], None] = lambda _: None
) -> tuple[Plan, list[Json]]:
    """As `plan_table`, but each job is a search, with all of its row's values and no text yet."""
    drafts = _read_table(path, workflow, defaults, say)
    jobs = group_jobs((draft.values, draft.labels) for draft in _good(drafts))
    searches = tuple(replace(job, key=f"search-{job.key}") for job in jobs)  # No render has such a key.
    return Plan("batch", settings, asdict(workflow), searches), _rejected(drafts)


def files_among(defaults: Json) -> Json:
    return {name: value for name, value in defaults.items() if name in SETTINGS and SETTINGS[name].is_file}


def _good(drafts: Sequence[_RowDraft]) -> list[_RowDraft]:
    return [draft for draft in drafts if "error" not in draft.labels]


def _rejected(drafts: Sequence[_RowDraft]) -> list[Json]:
    return [draft.labels for draft in drafts if "error" in draft.labels]


def _read_table(path: Path, workflow: Workflow, defaults: Json, say: Callable[[str], None]) -> list[_RowDraft]:
    drafts = []
    for number, row in enumerate(read_jobs(path, "emotion" in defaults, ["seed", *ROW_SAMPLING], say), start=1):
        if number > MAX_ROWS:
            raise EpigError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it into smaller tables.")
        drafts.append(_draft(number, row, workflow, defaults))
    if not drafts:
        raise EpigError(f"{path.name} holds no prompts. Add a row for each image.")
    for note in dict.fromkeys(note for draft in drafts for note in draft.labels.get("notes", ())):
        say(note)
    return drafts


def _draft(number: int, row: Row, workflow: Workflow, defaults: Json) -> _RowDraft:
    draft = _RowDraft({"id": number, "own": own_cells(row)}, {}, row)
    try:
        _read_cells(draft, workflow, defaults)
    except EpigError as error:
        draft.labels = {**row.cells, "id": number, "own": own_cells(row)}
        for axis in ("valence", "arousal"):  # In the results these are scores.
            if draft.labels.get(axis):
                draft.labels["own"][axis] = draft.labels.pop(axis)
        draft.reject(error)
    return draft


def _read_cells(draft: _RowDraft, workflow: Workflow, defaults: Json) -> None:
    row, labels = draft.row, draft.labels
    if not row["prompt"].strip():
        raise EpigError("The prompt is empty. Write one, or remove the row.")
    emotion = emotion_of(row, defaults.get("emotion", ""))
    target = as_target(emotion)
    given = {name: defaults[name] for name in _KINDS if name in defaults} | options_of(row, _KINDS)
    _check_slots(given, workflow)
    notes = _set_aside_unused(given, labels["own"], workflow)

    seed = given.get("seed", 0)
    prompt = choose(row["prompt"], seed)
    draft.values = {**given, "prompt": prompt, "emotion": emotion, "seed": seed}
    if "negative_prompt" in given:
        draft.values["negative"] = given["negative_prompt"] = choose(given["negative_prompt"], seed)
        if _cfg(draft, workflow) == 1:
            notes.append("At cfg 1 a negative prompt has no effect.")
    labels.update(given, prompt=row["prompt"], emotion=emotion, seed=seed if workflow.slots.get("seed") else None)
    labels.update(target_valence=target.valence, target_arousal=target.arousal, notes=notes)
    if prompt != row["prompt"]:
        labels["chosen_prompt"] = prompt


def _check_slots(given: Json, workflow: Workflow) -> None:
    for name in ("seed", *(SETTING_KINDS if workflow.enriches else ())):
        if name in given and not workflow.slots.get(name):
            fix = "Name its input with --seed-input" if name == "seed" else "Add the EPIG node that has it"
            raise EpigError(f"The workflow has no input for the {name}. {fix}, or leave the {name} out.")
    for name in ROW_SAMPLING:
        if name in given and given[name] <= 0:
            raise EpigError(f"{name} is {given[name]}. Write a number above 0, or leave it empty.")


def _set_aside_unused(given: Json, own: dict[str, str], workflow: Workflow) -> list[str]:
    """Cells that this workflow has no input for count as the user's own. Returns a note on each."""
    slot_of = {"negative_prompt": "negative", **{name: name for name in ROW_SAMPLING}}
    unused = [name for name, slot in slot_of.items() if name in given and not workflow.slots.get(slot)]
    own.update({name: str(given.pop(name)) for name in unused})
    return [f"The workflow has no single input for the {name}, so that cell has no effect." for name in unused]


def _cfg(draft: Draft, workflow: Workflow) -> object:
    places = workflow.slots.get("cfg")
    return draft.values.get("cfg", value_at(workflow.graph, places[0]) if places else None)


def add_texts(drafts: Sequence[Draft], workflow: Workflow, files: Json) -> list[EpigError | None]:
    """Give each draft its enriched text, unless the workflow writes that itself. Returns each one's error, if any."""
    if workflow.enriches:
        return [None] * len(drafts)
    requests = [
        Request(
            draft.values["prompt"],
            draft.values["emotion"],
            {name: draft.values[name] for name in SETTING_KINDS if name in draft.values},
            draft.values.get("negative", ""),
        )
        for draft in drafts
    ]
    results = enrich_each(requests, files)
    for draft, result in zip(drafts, results, strict=True):
        if isinstance(result, EpigError):
            continue
        # Where the graph goes on to change the text, only the server can tell the final one.
        draft.labels["enriched" if workflow.rewrites else "text"] = draft.values["text"] = result.enriched
        draft.labels["notes"] += result.notes
        # A user's own workflow keeps its negative prompt, and at cfg 1 the sampler ignores it.
        if workflow.is_shipped and workflow.slots["negative"] and _cfg(draft, workflow) != 1:
            draft.labels["negative_prompt"] = draft.values["negative"] = result.negative
    return [result if isinstance(result, EpigError) else None for result in results]
