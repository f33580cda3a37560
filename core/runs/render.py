"""Jobs on one ComfyUI server: queued ahead, collected in order, queued again when lost."""

from __future__ import annotations

import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from ...errors import EpigError
from ..comfy.client import Host, Server, ServerError, UnansweredError, explain_refusal
from ..comfy.graph import Json, Workflow, file_names
from .pictures import picture
from .plan import Job
from .store import Picture

QUEUE_DEPTH = 8
ATTEMPTS = 3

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

    def verify(self) -> None:
        """Refuse a server that is not the one the run began on, as after a restart with another checkpoint."""
        if differences := self.host.differences(self.server.describe(file_names(self.workflow.graph))):
            raise ServerError(f"ComfyUI at {self.server.url} differs from the start of this run in {differences}.")

    def render_all(self, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        """Every job's outcome. Closing this early withdraws what is still queued."""
        waiting = deque(jobs)
        queued: deque[Job] = deque()
        try:
            while waiting or queued:
                filling = bool(waiting) and len(queued) < QUEUE_DEPTH
                if filling:
                    queued.append(waiting.popleft())
                end = -1 if filling else 0
                job = queued[end]
                outcome: list[Picture] | EpigError
                try:
                    if filling:
                        self.start(job)
                        continue
                    outcome = self.finish(job)
                except ServerError:
                    raise
                except EpigError as error:
                    outcome = error
                del queued[end]
                yield job, outcome
        finally:
            if queued:
                with suppress(ServerError):
                    self.server.cancel([self._id(job) for job in queued])

    def start(self, job: Job) -> None:
        """Queue a job, unless the server has it queued or finished already."""
        prompt_id = self._id(job)
        if any(prompt_id in ids for ids in self.server.queue()):
            return
        if entry := self.server.history(prompt_id):
            if entry["status"]["status_str"] == "success":
                return
            self.server.forget(prompt_id)
        try:
            answer = self.server.submit(self.workflow.fill(job.values), prompt_id)
        except UnansweredError:
            return  # `finish` finds out whether it arrived.
        if answer.get("error") or answer.get("node_errors"):
            if "prompt_id" in answer:  # The server would run the outputs that are valid.
                self.server.cancel([prompt_id])
            blamed = {
                (node_id, (error.get("extra_info") or {}).get("input_name"))
                for node_id, node in (answer.get("node_errors") or {}).items()
                for error in node["errors"]
            }
            row_only = blamed and blamed <= self.workflow.places()
            raise (EpigError if row_only else ServerError)(explain_refusal(answer, self.server))
        if answer.get("prompt_id") != prompt_id:
            self.server.cancel([answer["prompt_id"]])
            raise ServerError(f"ComfyUI at {self.server.url} is too old for this. Update it.")

    def finish(self, job: Job, on_running: Callable[[], None] = lambda: None) -> list[Picture]:
        """Wait for a started job's pictures."""
        for attempt in range(ATTEMPTS):
            if attempt:
                self.verify()
                self.server.forget(self._id(job))
                self.start(job)
            self._wait(self._id(job), on_running)
            entry = self.server.history(self._id(job))
            if entry and self._succeeded(entry) and (pictures := self._fetch(job, entry)):
                return pictures
        raise EpigError(
            f"The server lost this job or its image {ATTEMPTS} times: it was restarted or "
            "interrupted, or its queue or files were cleared."
        )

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

    def _succeeded(self, entry: Json) -> bool:
        """False if the prompt was interrupted; raises if a node failed."""
        for event, details in entry["status"]["messages"]:
            if event == "execution_error":
                kind = EpigError if self.workflow.varies(details["node_id"]) else ServerError
                where = f"{details['node_type']} (node {details['node_id']})"
                raise kind(f"{where} failed: {details['exception_message'].strip()}")
        return bool(entry["status"]["status_str"] == "success")

    def _fetch(self, job: Job, entry: Json) -> list[Picture] | None:
        """The job's pictures, or None if the server no longer has their files."""
        outputs, pictures = entry["outputs"], []
        for saver, scorer in self.workflow.outputs:
            files = outputs.get(saver, {}).get("images", [])
            scores = outputs.get(scorer, {}).get("scores", [])
            texts = outputs.get(self.workflow.text_node, {}).get("text", [])
            if len(set(texts)) > 1:
                raise EpigError(
                    "The workflow makes several prompts from one row, so its images cannot be "
                    "labelled. Remove its list nodes, and give each prompt a row of the table."
                )
            for index, file in enumerate(files):
                if (data := self.server.view(file)) is None:
                    return None
                # An animation is one file for many scored frames, and gets no score.
                score = scores[index] if len(scores) == len(files) else None
                suffix = PurePosixPath(file["filename"]).suffix
                pictures.append(picture(data, suffix, job, score, texts[0] if texts else None))
        if not pictures:
            raise EpigError("The workflow gave no image. End it with a Save Image node.")
        return pictures
