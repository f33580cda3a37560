"""The nodes through which pictures leave a graph, and the mark by which a saved file proves whose it is.

ComfyUI numbers its files from what the folder holds, so a deleted file's name goes to a later picture, while the
history and the cache still give that name for the first. Each submission's savers therefore get a random mark, as an
input that no node reads. It keeps them from being answered out of the cache, and lands in the metadata of their files.
"""

import re
import secrets
from collections.abc import Iterable

from .graph import Graph, Json, Link, copied, is_link, node

MARK = "epig_mark"

# The host's savers that list their files in /history, and those that do not.
_LISTING = ("SaveImage", "SaveImageAdvanced", "SaveAnimatedPNG", "SaveAnimatedWEBP", "SaveWEBM", "SaveVideo")
_KNOWN = (*_LISTING, "PreviewImage", "EPIG_SaveImage")
_SILENT = re.compile("websocket|dataset", re.IGNORECASE)  # SaveImageWebsocket, SaveImageDataSetToFolder
_SAVES = re.compile("save|videocombine", re.IGNORECASE)


def frames_of(graph: Graph, node_id: str) -> Link | None:
    """The link to the pictures that a node takes, directly or as the frames of a video."""
    inputs = graph[node_id]["inputs"]
    if is_link(inputs.get("video")):
        inputs = graph[inputs["video"][0]]["inputs"]
    frames: Link = inputs.get("images")
    return frames if is_link(frames) else None


def is_saver(of: Json) -> bool:
    return bool(_SAVES.search(of["class_type"]))


def is_preview(of: Json) -> bool:
    return "preview" in of["class_type"].lower()


def is_silent(saver: Json) -> bool:
    return bool(_SILENT.search(saver["class_type"]))


def marked(graph: Graph, savers: Iterable[str], in_names: bool) -> Graph:
    """The graph as it is submitted. `in_names` is for files that have no metadata, as under --disable-metadata."""
    graph, mark = copied(graph), secrets.token_hex(6)
    for saver in savers:
        inputs = graph[saver]["inputs"]
        inputs[MARK] = mark
        if in_names and has_prefix(graph[saver]):
            inputs["filename_prefix"] += f"_{mark}"
        # Another pack's saver may list no files. A preview under a new id gets new random names from the host.
        if graph[saver]["class_type"] not in _KNOWN or (in_names and not has_prefix(graph[saver])):
            graph[stand_in(saver, mark)] = node("PreviewImage", images=frames_of(graph, saver), **{MARK: mark})
    return graph


def has_prefix(saver: Json) -> bool:
    return isinstance(saver["inputs"].get("filename_prefix"), str)


def stand_in(saver: str, mark: str) -> str:
    """The id of the preview that shows a saver's pictures, if the graph has one."""
    return f"{saver}_{mark}"
