"""A headless run, from plan to filled folder, on one server or on a cluster."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from tqdm import tqdm

from ...errors import EpigError
from ..comfy.client import Host, Server
from ..comfy.connection import Address, ServerError
from ..comfy.graph import Workflow
from .plan import Job
from .render import Outcome, Renderer
from .store import Store

SHOWN_FAILURES = 20


class Backend(Protocol):
    def describe(self, names: Collection[str]) -> Host: ...

    def render_all(
        self, workflow: Workflow, token: str, host: Host, jobs: Iterable[Job]
    ) -> Generator[Outcome, None, None]: ...

    def close(self) -> None: ...


class OneServer:
    def __init__(self, address: Address) -> None:
        self._server = Server(address)

    def describe(self, names: Collection[str]) -> Host:
        return self._server.describe(names, first_contact=True)

    def render_all(
        self, workflow: Workflow, token: str, host: Host, jobs: Iterable[Job]
    ) -> Generator[Outcome, None, None]:
        return Renderer(self._server, workflow, token, host).render_all(jobs)

    def close(self) -> None:
        self._server.close()


@dataclass(frozen=True)
class Failures:
    """Why rows have no image, by row id. They are not stored: the next run tries them again."""

    reasons: dict[int, str] = field(default_factory=dict)

    def add(self, row_id: int, message: str) -> None:
        self.reasons[row_id] = message
        if len(self.reasons) <= SHOWN_FAILURES:
            say(f"Row {row_id} failed. {message}")
        elif len(self.reasons) == SHOWN_FAILURES + 1:
            say("More rows failed; they are not listed here.")

    def add_job(self, job: Job, error: EpigError) -> None:
        for labels in job.labels:
            self.add(labels["id"], str(error))

    def exit_status(self, rows: int) -> int:
        if self.reasons:
            say(f"{len(self.reasons)} of {rows} rows failed. Running the command again tries only those.")
        return 1 if self.reasons else 0


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def connect(address: Address, dask: str | None = None) -> Backend:
    if dask is None:
        return OneServer(address)
    from .cluster import Cluster

    return Cluster(dask, address, say)


def render_pending(backend: Backend, workflow: Workflow, host: Host, store: Store, failures: Failures) -> None:
    """Render what the folder lacks, saving each job as it finishes."""
    pending, total = store.pending(), len(store.plan.jobs)
    say_what_was_copied(store)
    say(f"{store.plan.planned} rows from {total} renders, {total - len(pending)} of them done, in {store.folder}")
    bar = tqdm(total=total, initial=total - len(pending), unit="render", file=sys.stderr, disable=not pending)
    with bar, resumable(store):
        render_and_save(backend, workflow, host, store, pending, failures, bar.update)


def render_and_save(
    backend: Backend,
    workflow: Workflow,
    host: Host,
    store: Store,
    jobs: Sequence[Job],
    failures: Failures,
    on_each: Callable[[], object],
) -> None:
    with closing(backend.render_all(workflow, store.token, host, jobs)) as outcomes:
        for job, outcome in outcomes:
            if isinstance(outcome, EpigError):
                failures.add_job(job, outcome)
            else:
                store.save(job, outcome)
            on_each()


def say_what_was_copied(store: Store) -> None:
    for other, count in store.copied.items():
        say(f"{count} renders are the same as in {other.name}, and were copied from it.")


@contextmanager
def resumable(store: Store) -> Iterator[None]:
    """If the server fails once something is saved, the error says how to go on."""
    try:
        yield
    except ServerError as error:
        if not store.saved:
            raise
        raise ServerError(f"{error}\nFinished rows are saved, and the same command resumes the run.") from error
