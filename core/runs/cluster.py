"""The same jobs on a Dask cluster, each worker driving the ComfyUI beside it.

Workers send pictures back to the client, which alone writes the run's folder.
"""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from ...errors import EpigError, needs
from ..comfy.client import Host, Server
from ..comfy.connection import Address, ServerError
from ..comfy.graph import Workflow
from .plan import Job
from .render import Outcome, Renderer
from .store import Picture

SERVER_VARIABLE = "$EPIG_SERVER"
JOBS_PER_WORKER = 4
WORKER_PATIENCE = 60.0  # seconds that a run waits while the cluster has no worker


class _Assignment(NamedTuple):
    job: Job
    allowed: list[str] | None  # the workers that may take it; None is any


class Cluster:
    """A connection to a scheduler. `say` is told when a worker's server drops out."""

    def __init__(self, scheduler: str, address: Address, say: Callable[[str], None]) -> None:
        with needs("distributed"):
            import distributed
        self._dask: Any = distributed
        # It logs a traceback for each lost connection, which is reported here in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(scheduler, timeout=address.timeout)
        except (OSError, ValueError) as error:
            raise EpigError(
                f"Cannot reach a Dask scheduler at {scheduler} ({error}). Start one with "
                "`dask scheduler`, and give the tcp:// address that it prints."
            ) from error
        self._address = address
        self._say = say
        self._excluded: dict[str, str] = {}

    def close(self) -> None:
        self._client.close()

    def describe(self, names: Collection[str]) -> Host:
        """What the workers' servers have. They must agree, or one run would mix two models."""
        answers = self._client.run(_describe, self._address, sorted(names), workers=self._workers(), on_error="return")
        found: dict[str, Host] = {}
        for worker, answer in sorted(answers.items()):
            if isinstance(answer, Exception):
                self._exclude(worker, answer)
            else:
                found[worker] = answer
        if not found:
            raise self._none_left()
        first, *others = found
        for worker in others:
            if differences := found[first].differences(found[worker]):
                raise EpigError(
                    f"The servers beside workers {first} and {worker} differ in {differences}. "
                    "Give every machine the same files and the same EPIG."
                )
        return found[first]

    def render_all(
        self, workflow: Workflow, token: str, host: Host, jobs: Iterable[Job]
    ) -> Generator[Outcome, None, None]:
        """Every job's outcome, as it finishes. Dask itself reassigns a dead worker's jobs."""
        task = partial(_render, self._address, workflow, token, host)
        waiting = deque(jobs)
        running: dict[Any, _Assignment] = {}  # by its future
        try:
            while waiting or running:
                workers = self._workers()
                waiting.extendleft(_take_back_stranded(running, workers))
                allowed = workers if self._excluded else None
                while waiting and len(running) < JOBS_PER_WORKER * len(workers):
                    job = waiting.popleft()
                    running[self._client.submit(task, job, workers=allowed, pure=False)] = _Assignment(job, allowed)
                with suppress(self._dask.TimeoutError):
                    self._dask.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in running if future.done()]:
                    job = running.pop(future).job
                    if (outcome := self._outcome(future)) is None:
                        waiting.appendleft(job)
                    else:
                        yield job, outcome
        except (OSError, self._dask.CancelledError) as error:
            raise ServerError("The connection to the Dask scheduler was lost. Check that it is running.") from error

    def _outcome(self, future: Any) -> list[Picture] | EpigError | None:
        """None if the job has to go to another worker."""
        try:
            result: tuple[str, list[Picture] | EpigError] = future.result(timeout=self._address.timeout)
        except self._dask.TimeoutError:  # Its worker died holding the result.
            return None
        except self._dask.KilledWorker:
            return EpigError("Several workers died on this job.")
        except Exception as error:  # Dask hands back whatever went wrong on another machine.
            raise ServerError(
                f"The cluster could not run a job ({type(error).__name__}: {error}). Check that the "
                "scheduler is running, and that it and every worker have this release of EPIG."
            ) from error
        worker, outcome = result
        if isinstance(outcome, ServerError):
            self._exclude(worker, outcome)
            return None
        return outcome

    def _workers(self) -> list[str]:
        """The workers that can take jobs, after a bounded wait if the cluster has none at all."""
        deadline = time.monotonic() + WORKER_PATIENCE
        while not (everyone := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise ServerError(
                    f"The Dask cluster had no worker for {WORKER_PATIENCE:g} s. "
                    "Start one beside each ComfyUI with `dask worker`."
                )
            time.sleep(0.5)
        if usable := sorted(set(everyone) - set(self._excluded)):
            return usable
        raise self._none_left()

    def _exclude(self, worker: str, error: Exception) -> None:
        if worker not in self._excluded:
            self._excluded[worker] = str(error)
            self._say(f"Worker {worker} gets no more jobs. {error}")

    def _none_left(self) -> ServerError:
        reasons = "\n".join(dict.fromkeys(self._excluded.values()))
        return ServerError(f"No worker has a ComfyUI that can do this run.\n{reasons}")


def _take_back_stranded(running: dict[Any, _Assignment], workers: list[str]) -> list[Job]:
    """Cancel the jobs whose allowed workers are all gone. Dask would keep them waiting."""
    stranded = [
        future
        for future, (_, allowed) in running.items()
        if allowed and set(allowed).isdisjoint(workers) and not future.done()
    ]
    for future in stranded:
        future.cancel()
    return [running.pop(future).job for future in stranded]


def _beside(address: Address) -> Server:
    """On a worker: the server that its environment names, or else the client's."""
    import dask.config

    url = dask.config.expand_environment_variables(SERVER_VARIABLE)
    return Server(address if url in ("", SERVER_VARIABLE) else replace(address, url=url))


def _describe(address: Address, names: Collection[str]) -> Host:
    return _beside(address).describe(names, first_contact=True)


def _render(
    address: Address, workflow: Workflow, token: str, host: Host, job: Job
) -> tuple[str, list[Picture] | EpigError]:
    """One job, on a worker. Errors are returned, so that the client learns which worker had them."""
    import distributed

    worker = distributed.get_worker().address
    try:
        renderer = Renderer(_beside(address), workflow, token, host)
        renderer.verify()  # This worker may have joined since the run began.
        renderer.start(job)
        # Once this job runs, give up the worker's thread. The next job then waits in ComfyUI's
        # queue, even on a worker that has only one.
        return worker, renderer.finish(job, on_running=cache(distributed.secede))
    except EpigError as error:
        return worker, error
