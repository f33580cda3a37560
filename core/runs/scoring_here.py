"""Scores a run's pictures on this machine: by a scorer file, which no server has, or for a server without the pack."""

from __future__ import annotations

import io
from collections.abc import Collection, Generator, Iterable
from contextlib import closing
from dataclasses import replace

from PIL import Image, ImageSequence

from ...errors import EpigError
from ..comfy.client import Host
from ..comfy.graph import Workflow
from ..scoring.clip import load_clip
from ..scoring.score import stream_scores
from ..scoring.scorers import Scorer
from .pictures import mean_score, score_fields
from .plan import Job
from .render import Outcome
from .runner import Backend
from .store import Picture


class ScoringHere:
    """A backend that gives another's pictures with their scores. The model loads now, before anything is rendered."""

    def __init__(self, backend: Backend, scorer: Scorer, model: str) -> None:
        self._backend, self._scorer, self._clip = backend, scorer, load_clip(model)

    def describe(self, names: Collection[str]) -> Host:
        return self._backend.describe(names)

    def close(self) -> None:
        self._backend.close()

    def render_all(
        self, workflow: Workflow, token: str, host: Host, jobs: Iterable[Job]
    ) -> Generator[Outcome, None, None]:
        with closing(self._backend.render_all(workflow, token, host, jobs)) as outcomes:
            for job, outcome in outcomes:
                yield job, outcome if isinstance(outcome, EpigError) else self._scored(job, outcome)

    def _scored(self, job: Job, pictures: list[Picture]) -> list[Picture] | EpigError:
        prompt = job.labels[0].get("chosen_prompt") or job.labels[0]["prompt"]
        try:
            return [replace(each, fields=each.fields | self._measure(each, prompt)) for each in pictures]
        except EpigError as error:
            return error

    def _measure(self, picture: Picture, prompt: str) -> dict[str, float]:
        try:
            with Image.open(io.BytesIO(picture.data)) as image:
                frames = ImageSequence.Iterator(image)
                scores = stream_scores(self._clip, frames, prompt, None, self._scorer, every_scorer=True)
                return score_fields(mean_score([each.as_dict() for each in scores]))
        except OSError as error:
            raise EpigError(
                f"A {picture.suffix} file cannot be scored on this machine. Save pictures or an animated PNG or WebP, "
                "or use one of the pack's own scorers on a server that has the pack."
            ) from error
