"""What a run will render, and what tells it apart from every other run."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..comfy.client import Host
from ..comfy.graph import Json


def digest(value: object) -> str:
    """A short name for a JSON value that is the same in every process."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode("ascii")).hexdigest()[:20]


@dataclass(frozen=True)
class Job:
    """One render: the values that go into the graph, and the labels of the rows that share it."""

    key: str
    values: Json
    labels: tuple[Json, ...]


@dataclass(frozen=True)
class Plan:
    """A run's jobs. `setup` is all that decides an image and its scores, but for a job's values."""

    kind: str
    settings: Json
    setup: Json
    jobs: tuple[Job, ...]

    @property
    def planned(self) -> int:
        return sum(len(job.labels) for job in self.jobs)

    def on_host(self, host: Host) -> Plan:
        """The plan, tied to the contents of the host's files and to its release of EPIG."""
        setup = {**self.setup, "files": host.files, "epig": host.versions.get("epig")}
        return replace(self, settings={**self.settings, "model_files": host.files}, setup=setup)

    def fingerprint(self) -> str:
        jobs = [(job.key, job.labels) for job in self.jobs]
        return digest([self.kind, self.settings, self.setup, jobs])


def group_jobs(rows: Iterable[tuple[Mapping[str, Any], Json]]) -> tuple[Job, ...]:
    """Jobs for (values, labels) pairs, in order of first use. Equal values render once."""
    groups: dict[str, tuple[Json, list[Json]]] = {}
    for values, labels in rows:
        groups.setdefault(digest(values), (dict(values), []))[1].append(labels)
    return tuple(Job(key, values, tuple(labels)) for key, (values, labels) in groups.items())
