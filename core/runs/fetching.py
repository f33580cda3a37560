"""Fetches a finished job's pictures, and only such files as prove to be its own (see comfy/savers.py)."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePosixPath

from ...errors import EpigError
from ..comfy.client import Finished, Server
from ..comfy.graph import Json, Workflow
from ..comfy.savers import MARK, has_prefix, stand_in
from .pictures import mean_score, picture
from .plan import Job
from .store import Picture

File = tuple[str, bytes]  # its name on the server, and its contents


class NotItsFileError(Exception):
    """A job's file is gone, or the file of that name does not prove to be the job's."""


class NoMetadataError(NotItsFileError):
    """The file holds no graph at all, so only its name could prove anything."""


def fetch(server: Server, workflow: Workflow, job: Job, finished: Finished) -> list[Picture]:
    texts = set(finished.outputs.get(workflow.text_node or "", {}).get("text", []))
    if len(texts) > 1:
        raise EpigError(
            "The workflow makes several prompts from one row, so its images cannot be "
            "labelled. Remove its list nodes, and give each prompt a row of the table."
        )
    text = next(iter(texts), None)
    pictures = []
    for saver, scorer in workflow.outputs:
        files = _own_files(server, finished, saver)
        frames = finished.outputs.get(scorer or "", {}).get("scores", [])
        scores = _score_of_each(len(files), frames) if scorer and files else [None] * len(files)
        for (name, data), score in zip(files, scores, strict=True):
            pictures.append(picture(data, PurePosixPath(name).suffix, job, score, text))
    if not pictures:
        raise EpigError("The workflow gave no image. End it with a Save Image node.")
    return pictures


def _own_files(server: Server, finished: Finished, saver: str) -> list[File]:
    mark = finished.graph.get(saver, {}).get("inputs", {}).get(MARK)
    if not isinstance(mark, str):
        raise NotItsFileError
    files = _download(server, finished, saver)
    unproven = [data for name, data in files if mark not in name and mark.encode("ascii") not in data]
    cannot_prove = bool(unproven) and not has_prefix(finished.graph[saver])
    if stand_in(saver, mark) in finished.graph and (not files or cannot_prove):
        return _download(server, finished, stand_in(saver, mark))
    if unproven:
        raise NotItsFileError if b"class_type" in unproven[0] else NoMetadataError
    return files


def _download(server: Server, finished: Finished, node_id: str) -> list[File]:
    output = finished.outputs.get(node_id, {})
    files = []
    for item in output.get("images") or output.get("gifs") or []:  # The Video Helper Suite says "gifs".
        if isinstance(item, dict) and isinstance(item.get("filename"), str):
            if (data := server.view(item)) is None:
                raise NotItsFileError
            files.append((item["filename"], data))
    return files


def _score_of_each(count: int, frames: Sequence[Json]) -> Sequence[Json | None]:
    """A score for each of `count` files. An animation is one file for a whole batch of frames, and gets their mean."""
    if len(frames) == count:
        return frames
    batches = [list(batch) for _, batch in groupby(frames, key=lambda frame: frame.get("batch"))]
    if len(batches) != count:
        raise EpigError(
            f"The workflow saved {count} files for {len(frames)} scored images, so they cannot be matched. "
            "Use a Save Image node, or add --no-score."
        )
    return [mean_score(batch) for batch in batches]
