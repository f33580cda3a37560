"""A run's folder, written so that a crash at any moment loses only the image in hand.

    run.json        format, settings and versions; written once
    renders.jsonl   a line for each render: its rows' labels, and its images with their scores and digests
    images/
    changed/        pictures that someone edited in images/, where the run has put its own again

Images reach the disk before the line that names them, and a line counts only when it is whole.
Rows are the product of a line's labels and images, so a render's rows exist together or not at all.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...errors import EpigError
from ...tables.files import append, patiently, write_whole, writing
from ..comfy.graph import Json
from .plan import Job, Plan, digest

FORMAT = 1
MANIFEST = "run.json"
JOURNAL = "renders.jsonl"
MAX_NAME = 80


@dataclass(frozen=True)
class Run:
    """A folder read back. `rows` are in the plan's order; an unfinished run has under `planned`."""

    folder: Path
    settings: Json
    versions: Json
    planned: int
    rows: list[Json]
    kind: str = "benchmark"


@dataclass(frozen=True)
class Picture:
    """An image file's bytes, and what its rows should record about it."""

    data: bytes
    fields: Json
    suffix: str = ".png"


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Read a run, finished or not, even while it is being written."""
    folder = Path(folder)
    manifest = _read_manifest(folder)
    rows = [
        {**labels, **image}
        for render in _read_journal(folder).values()
        for labels in render["labels"]
        for image in render["images"]
    ]
    rows.sort(key=lambda row: row["id"])
    settings, versions = manifest["settings"], manifest["versions"]
    return Run(folder, settings, versions, manifest["planned"], rows, manifest["kind"])


def check_name(name: str) -> str:
    """A run's name, if it is safe as one folder name on every system."""
    if len(name) > MAX_NAME or ".." in name or not re.fullmatch(r"\w[\w .-]*", name):
        raise EpigError(
            f"{name!r} cannot name a run. Use up to {MAX_NAME} letters, digits, spaces, '-', '_' "
            "and single dots, starting with a letter or digit: it is a name, not a path."
        )
    return name


def runs_named(parent: Path, name: str) -> list[Path]:
    """The folders of all runs with this name, oldest first."""
    found = parent.glob(f"{check_name(name)}-{'[0-9a-f]' * 10}/{MANIFEST}")
    return [path.parent for path in sorted(found, key=lambda path: path.stat().st_mtime)]


@contextmanager
def open_store(parent: Path, name: str, plan: Plan, versions: Json) -> Iterator[Store]:
    """Start or resume `plan`, as its only writer, in a folder named after its fingerprint.

    What earlier runs of this name have rendered is copied in, so an edited plan renders only what is new.
    """
    from filelock import FileLock, Timeout

    folder = parent / f"{check_name(name)}-{plan.fingerprint()[:10]}"
    try:
        (folder / "images").mkdir(parents=True, exist_ok=True)
        # The system drops this lock when its process dies, so a crash never leaves it held.
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise EpigError(
            f"Another process is working on this run, in {folder}. Let it finish, or stop it and start again to resume."
        ) from None
    except OSError as error:
        raise EpigError(f"Cannot write to {folder}: {error.strerror}. Choose another.") from error
    with lock:
        if not (folder / MANIFEST).exists():
            manifest = {
                "format": FORMAT,
                "kind": plan.kind,
                "token": str(uuid.uuid4()),
                "planned": plan.planned,
                "settings": plan.settings,
                "versions": versions,
                "setup": plan.setup,
            }
            write_whole(folder / MANIFEST, _encode(manifest, indent=2))
        store = Store(folder, plan, [other for other in reversed(runs_named(parent, name)) if other != folder])
        store.copy_in(plan.jobs)
        yield store


class Store:
    """The writing side of a run's folder. Get one from `open_store`."""

    def __init__(self, folder: Path, plan: Plan, others: Sequence[Path] = ()) -> None:
        """`others` are the folders of earlier runs of its name, the newest first."""
        self.folder = folder
        self.plan = plan
        self.token: str = _read_manifest(folder)["token"]
        self.copied: dict[Path, int] = {}  # how many renders came from each earlier run
        self._others = others
        renders = _read_journal(folder)
        self._done = {key: render for key, render in renders.items() if _pictures_of(render, folder) is not None}
        self._lost = [render for key, render in renders.items() if key not in self._done]
        for render in self._lost:
            _keep_edits(render, folder)
        # Drop a torn line, and renders whose images are gone or changed, before anything is appended.
        self._rewrite_journal()

    @property
    def saved(self) -> int:
        return len(self._done)

    def pending(self, jobs: Iterable[Job] | None = None) -> list[Job]:
        """Those of the jobs, or else of the plan's, that the folder lacks."""
        return [job for job in (self.plan.jobs if jobs is None else jobs) if job.key not in self._done]

    def images_of(self, job: Job) -> list[Json]:
        """Each image's path and scores. There are none until the job is saved."""
        return self._done[job.key]["images"] if job.key in self._done else []

    def recorded_labels(self) -> Iterator[Json]:
        """The first row's labels of each render that this run has recorded, and then of each earlier run's."""
        earlier = (render for renders in self._earlier.values() for render in renders.values())
        return (render["labels"][0] for render in (*self._done.values(), *self._lost, *earlier))

    def save(self, job: Job, pictures: Sequence[Picture]) -> None:
        if job.key in self._done:
            return
        images, digests = [], {}
        for index, picture in enumerate(pictures):
            number = f"-{index + 1}" if index else ""
            path = f"images/{job.labels[0]['id']:05}-{job.key[:8]}{number}{picture.suffix}"
            write_whole(self.folder / path, picture.data)
            images.append({**picture.fields, "image": path})
            digests[path] = _sha256(picture.data)
        render = {"key": job.key, "labels": job.labels, "images": images, "sha256": digests}
        append(self.folder / JOURNAL, _encode(render))
        self._done[job.key] = render

    def copy_in(self, jobs: Iterable[Job]) -> None:
        """Copy those pending renders that an earlier run made with the very same setup and values."""
        for job in self.pending(jobs):
            for other, renders in self._earlier.items():
                if job.key in renders and (pictures := _pictures_of(renders[job.key], other)):
                    self.save(job, pictures)
                    self.copied[other] = self.copied.get(other, 0) + 1
                    break

    def forget(self, is_void: Callable[[str, Json], bool]) -> None:
        """Take renders out of the run, by their key and their first row's labels. Their images stay."""
        staying = {key: render for key, render in self._done.items() if not is_void(key, render["labels"][0])}
        if len(staying) < len(self._done):
            self._done = staying
            self._rewrite_journal()

    @cached_property
    def _earlier(self) -> dict[Path, dict[str, Json]]:
        journals = {}
        for other in self._others:
            with suppress(EpigError, OSError):  # A damaged old run is no reason to stop this one.
                if digest(_read_manifest(other)["setup"]) == digest(self.plan.setup):
                    journals[other] = _read_journal(other)
        return journals

    def _rewrite_journal(self) -> None:
        write_whole(self.folder / JOURNAL, b"".join(map(_encode, self._done.values())))


def _encode(value: Json, indent: int | None = None) -> bytes:
    return (json.dumps(value, allow_nan=False, indent=indent) + "\n").encode("ascii")


def _read_manifest(folder: Path) -> Json:
    path = folder / MANIFEST
    if not path.is_file():
        inside = ", ".join(sorted(str(found.parent) for found in folder.glob(f"*/{MANIFEST}")))
        fix = f"Name one of the runs inside it: {inside}" if inside else "Name a run's folder."
        raise EpigError(f"{folder} is not an EPIG run: it has no {MANIFEST}. {fix}")
    try:
        manifest: Json = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
        if not newer and {"kind", "token", "planned", "settings", "versions", "setup"} - {*manifest}:
            raise ValueError("an entry is missing")
    except (ValueError, KeyError, TypeError) as error:
        raise EpigError(
            f"{path} is damaged ({error}). Delete that file and start the same run again: its finished images are kept."
        ) from error
    if newer:
        raise EpigError(f"{folder} was written by a newer EPIG. Update EPIG to open it.")
    return manifest


def _read_journal(folder: Path) -> dict[str, Json]:
    renders = {}
    if (folder / JOURNAL).exists():
        with (folder / JOURNAL).open("rb") as lines:
            for line in lines:
                try:
                    render = json.loads(line)
                    renders[render["key"]] = render
                except (ValueError, KeyError, TypeError):
                    continue  # Torn by a crash: that render counts as not made.
    return renders


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _own_bytes(render: Json, folder: Path, name: str) -> bytes | None:
    """An image file's contents, if they are still those that were saved."""
    try:
        data = patiently((folder / name).read_bytes)
    except FileNotFoundError:
        return None
    return data if _sha256(data) == render.get("sha256", {}).get(name) else None


def _pictures_of(render: Json, folder: Path) -> list[Picture] | None:
    """None if any of them is gone, cut short or changed."""
    pictures = []
    for image in render["images"]:
        if (data := _own_bytes(render, folder, image["image"])) is None:
            return None
        pictures.append(Picture(data, image, Path(image["image"]).suffix))
    return pictures


def _keep_edits(render: Json, folder: Path) -> None:
    """Move aside each file that is a whole picture but no longer the run's, before it is rendered again."""
    for image in render["images"]:
        path = folder / "images" / Path(image["image"]).name
        if _own_bytes(render, folder, image["image"]) is None and _is_picture(path):
            kept = folder / "changed" / f"{path.stem}-{_sha256(path.read_bytes())[:8]}{path.suffix}"
            with writing(kept):
                kept.parent.mkdir(exist_ok=True)
                path.replace(kept)


def _is_picture(path: Path) -> bool:
    from PIL import Image

    try:
        with Image.open(path) as image:
            image.verify()
    except (OSError, SyntaxError, ValueError, IndexError):  # Pillow's ways of saying that a file is broken
        return False
    return True
