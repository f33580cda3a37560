"""A search for each row of a table, in rounds, so that a server's queue or a cluster has many tries in hand.

Rows join in waves. A round renders the first tries of one wave and the next tries of all
earlier rows, and a wave starts with what the earlier waves have taught. So nothing depends on which render finishes
first, or where. Resuming goes through the same rounds, and finds their renders in the folder.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from tqdm import tqdm

from ...errors import EpigError
from ..comfy.client import Host
from ..comfy.graph import Json, Workflow, value_at
from ..comfy.switches import constant
from ..emotion import as_target
from ..search.bias import Bias, waves
from ..search.limits import Limits
from ..search.search import Attempt, Search, next_attempt
from ..search.steering import Point
from ..settings import SETTINGS
from .batch import Draft, add_texts
from .kept import measured
from .plan import Job, digest
from .runner import Backend, Failures, render_and_save, resumable, say, say_what_was_copied
from .store import Store


@dataclass
class _Row:
    """A row of the table, or several equal ones, in mid-search."""

    job: Job  # as the table has it
    search: Search
    keys: set[str] = field(default_factory=set)  # of its tries' renders


@dataclass(frozen=True)
class Searcher:
    """Runs the searches that `store` was opened for. `files` are the lexicon and the pipeline, if any."""

    backend: Backend
    workflow: Workflow
    host: Host
    store: Store
    limits: Limits
    files: Json
    failures: Failures

    def run(self) -> None:
        jobs, bias = self.store.plan.jobs, Bias()
        say(f"{self.store.plan.planned} rows, with up to {self.limits.tries} tries each, in {self.store.folder}")
        begun, to_come = self._recorded_leans(), waves(jobs)
        searching: list[_Row] = []
        finished: list[_Row] = []
        with tqdm(total=len(jobs), unit="search", file=sys.stderr) as bar, resumable(self.store):
            while (wave := next(to_come, ())) or searching:
                joining = [row for job in wave if (row := self._begin(job, bias, begun.get(job.key)))]
                rows, under_way = self._round([*searching, *joining], bar), len(searching) + len(wave)
                for row in joining:
                    bias.learn(row.search)
                searching = [row for row in rows if next_attempt(row.search)]
                finished += [row for row in rows if not next_attempt(row.search)]
                bar.update(under_way - len(searching))
        self._forget_other_tries(finished)
        say_what_was_copied(self.store)

    def _recorded_leans(self) -> dict[str, Point]:
        """A row that has begun, here or in an earlier run of this name, goes on from the same first try.

        Otherwise one row that is added, or that succeeds at last, would change every later one and render it again.
        """
        leans: dict[str, Point] = {}
        for labels in self.store.recorded_labels():
            if "first_lean" in labels:
                leans.setdefault(labels["search"], (labels["first_lean"][0], labels["first_lean"][1]))
        return leans

    def _begin(self, job: Job, bias: Bias, recorded: Point | None) -> _Row | None:
        target = as_target(job.values["emotion"])
        try:
            intensity, variation = (self._setting(name, job.values) for name in ("intensity", "variation"))
        except EpigError as error:
            self.failures.add_job(job, error)
            return None
        return _Row(job, Search(target, self.limits, intensity, int(variation), recorded or bias.lean_for(target)))

    def _setting(self, name: str, values: Json) -> float:
        """The row's own, or else that of the workflow's EPIG node, or else the default."""
        graph = self.workflow.graph
        in_graph = (constant(graph, value_at(graph, place)) for place in self.workflow.slots.get(name, ()))
        value = values.get(name, next((each for each in in_graph if isinstance(each, int | float)), None))
        checked: float = SETTINGS[name].checked(value)
        return checked

    def _round(self, rows: Sequence[_Row], bar: tqdm[NoReturn]) -> list[_Row]:
        """Make one more try for each row. Returns those that did not fail."""
        attempts = [(row, attempt) for row in rows if (attempt := next_attempt(row.search))]
        drafts = [self._draft(row, attempt) for row, attempt in attempts]
        tries: list[tuple[_Row, Attempt, Job]] = []
        for (row, attempt), draft, error in zip(
            attempts, drafts, add_texts(drafts, self.workflow, self.files), strict=True
        ):
            if error:
                self.failures.add_job(row.job, error)
            else:
                tries.append((row, attempt, self._job(row, draft)))
        self._render([job for _, _, job in tries], bar)
        measured_rows = []
        for row, attempt, job in tries:
            if images := self.store.images_of(job):
                row.search = row.search.after(attempt, map(measured, images))
                row.keys.add(job.key)
                measured_rows.append(row)
        return measured_rows

    def _draft(self, row: _Row, attempt: Attempt) -> Draft:
        values, search = row.job.values, row.search
        changed: Json = {"intensity": attempt.intensity, "variation": attempt.variation}
        if self.workflow.slots.get("seed"):
            changed["seed"] = attempt.seed(values["seed"])
        aim = values["emotion"] if attempt.aim == search.target else attempt.aim.label
        labels = {"search": row.job.key, "first_lean": search.lean, "try": attempt.number, "aim": aim}
        return Draft({**labels, **changed, "notes": []}, values | changed | {"emotion": aim})

    def _job(self, row: _Row, draft: Draft) -> Job:
        values = self.workflow.used(draft.values)
        labels = (each | draft.labels | {"notes": each["notes"] + draft.labels["notes"]} for each in row.job.labels)
        return Job(digest([row.job.key, draft.labels["try"], values]), values, tuple(labels))

    def _render(self, jobs: Sequence[Job], bar: tqdm[NoReturn]) -> None:
        self.store.copy_in(jobs)

        def show_count() -> None:
            bar.set_postfix_str(f"{self.store.saved} renders")

        pending = self.store.pending(jobs)
        render_and_save(self.backend, self.workflow, self.host, self.store, pending, self.failures, show_count)

    def _forget_other_tries(self, finished: Sequence[_Row]) -> None:
        """A deleted picture may score otherwise when it is made again. The tries that followed it are then void."""
        keys = {row.job.key: row.keys for row in finished}
        self.store.forget(lambda key, labels: labels["search"] in keys and key not in keys[labels["search"]])
