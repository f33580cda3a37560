"""Jobs on one ComfyUI server: queued ahead, collected in order, queued again when lost."""

from __future__ import annotations

import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import TypeVar

from ...errors import EpigError
from ..comfy.client import Finished, Host, Server
from ..comfy.connection import ServerError, UnansweredError
from ..comfy.graph import Workflow, file_names
from ..comfy.savers import marked
from .fetching import NoMetadataError, NotItsFileError, fetch
from .plan import Job
from .store import Picture

QUEUE_DEPTH = 8
ATTEMPTS = 3

_Result = TypeVar("_Result")
Outcome = tuple[Job, "list[Picture] | EpigError"]


class Renderer:
    """Runs a run's jobs on a server. A ServerError ends the run; other EpigErrors fail one job.

    A job's prompt id follows from the run's token and the job's key. So after a lost reply or a
    killed client, work that the server already has is picked up and not queued a second time.
    """

    def __init__(self, server: Server, workflow: Workflow, token: str, host: Host) -> None:
        self.server = server
        self.workflow = workflow
        self.token = uuid.UUID(token)
        self.host = host
        self._saw_no_metadata = False

    def verify(self) -> None:
        """Refuse a server that is not the one the run began on, as after a model or a source picture was replaced."""
        if differences := self.host.differences(self.server.describe(file_names(self.workflow.graph))):
            raise ServerError(f"ComfyUI at {self.server.url} differs from the start of this run in {differences}.")

    def render_all(self, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        """Every job's outcome. Closing this early withdraws what is still queued."""
        waiting = deque(jobs)
        queued: deque[Job] = deque()
        try:
            while waiting or queued:
                if waiting and len(queued) < QUEUE_DEPTH:
                    queued.append(waiting.popleft())
                    if refusal := _or_row_error(self.start, queued[-1]):
                        yield queued.pop(), refusal
                else:
                    outcome = _or_row_error(self.finish, queued[0])
                    yield queued.popleft(), outcome
        finally:
            if queued:
                with suppress(ServerError):
                    self.server.cancel([self._id(job) for job in queued])

    def start(self, job: Job) -> None:
        """Queue a job, unless the server has it queued or finished already."""
        prompt_id = self._id(job)
        if any(prompt_id in ids for ids in self.server.queue()):
            return
        if finished := self.server.history(prompt_id):
            if finished.succeeded:
                return
            self.server.forget(prompt_id)
        in_names = self._saw_no_metadata or not self.server.writes_metadata
        graph = marked(self.workflow.fill(job.values), [saver for saver, _ in self.workflow.outputs], in_names)
        try:
            refusal = self.server.submit(graph, prompt_id)
        except UnansweredError:
            return  # `finish` finds out whether it arrived.
        if refusal:
            row_inputs = {place for name in job.values for place in self.workflow.slots[name]}
            is_rows_fault = refusal.inputs and refusal.inputs <= row_inputs
            raise (EpigError if is_rows_fault else ServerError)(refusal.message)

    def finish(self, job: Job, on_running: Callable[[], None] = lambda: None) -> list[Picture]:
        """Wait for a started job's pictures."""
        attempts = 0
        while True:
            self._wait(self._id(job), on_running)
            pictures = self._collect(job)
            self.verify()  # Only now is it sure that the pictures were made from the run's own files.
            if pictures:
                return pictures
            attempts += 1
            if attempts >= ATTEMPTS + self._saw_no_metadata:  # Finding that out has cost one.
                raise EpigError(
                    f"The server lost this job or its image {attempts} times: it was restarted or "
                    "interrupted, or its queue or files were cleared."
                )
            self.server.forget(self._id(job))
            self.start(job)

    def _collect(self, job: Job) -> list[Picture] | None:
        """None if the job has to be queued again."""
        finished = self.server.history(self._id(job))
        if not finished or not self._succeeded(finished):
            return None
        try:
            return fetch(self.server, self.workflow, job, finished)
        except NotItsFileError as error:
            self._saw_no_metadata |= isinstance(error, NoMetadataError)
            return None

    def _id(self, job: Job) -> str:
        return str(uuid.uuid5(self.token, job.key))

    def _wait(self, prompt_id: str, on_running: Callable[[], None]) -> None:
        limit = self.server.address.job_timeout
        current: list[str] = []
        since = time.monotonic()
        while True:
            running, pending = self.server.queue()
            if prompt_id in running:
                on_running()
            elif prompt_id not in pending:
                return
            if running != current:
                current, since = running, time.monotonic()
            waited = time.monotonic() - since
            if waited > limit and prompt_id in running:
                self.server.cancel([prompt_id])
                raise EpigError(f"Not finished after {limit:g} s. Raise --job-timeout to wait.")
            # A prompt that was just cancelled gets a moment to stop.
            if waited > limit + self.server.address.timeout:
                raise ServerError(
                    f"ComfyUI at {self.server.url} has been on one prompt for over {limit:g} s. "
                    "Restart it, or raise --job-timeout."
                )
            # Each look takes a little of the server's time, and the queue has jobs in hand.
            time.sleep(min(max(0.1, waited / 3), 1.0))

    def _succeeded(self, finished: Finished) -> bool:
        """False if the prompt was interrupted; raises if a node failed."""
        if failure := finished.failure:
            raise (EpigError if self.workflow.varies(failure.node_id) else ServerError)(failure.message)
        return finished.succeeded


def _or_row_error(step: Callable[[Job], _Result], job: Job) -> _Result | EpigError:
    """What a step gives, or the error that fails this job alone."""
    try:
        return step(job)
    except ServerError:
        raise
    except EpigError as error:
        return error
