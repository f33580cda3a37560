"""Reads a workflow that a user exported from ComfyUI."""

from __future__ import annotations

import json
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from ...errors import EpigError
from ...tables.files import read_limited
from .graph import Graph, links

MAX_BYTES = 32 * 2**20
EXPORT = "Open it in ComfyUI, choose File > Export (API) from the main menu, and give that file."
_WRAPPERS = ("input", "workflow", "prompt", "output")  # {"prompt": graph}, or RunPod's {"input": {"workflow": graph}}


def read_graph(path: Path) -> Graph:
    """An API-format graph, or the one inside a saved request."""
    data = _unwrapped(_read_json(path))
    if isinstance(data, dict) and isinstance(data.get("nodes"), list):
        raise EpigError(f"{path.name} is in ComfyUI's UI format, which the server cannot run. {EXPORT}")
    if not _is_graph(data):
        raise EpigError(f"{path.name} is not an API-format workflow. {EXPORT}")
    _check_nodes(data, path.name)
    # A graph out of a PNG has `is_changed` entries, which the server would take as this run's fingerprints.
    kept = ("class_type", "inputs", "_meta")
    return {node_id: {key: node[key] for key in kept if key in node} for node_id, node in data.items()}


def _read_json(path: Path) -> Any:
    content = read_limited(path, MAX_BYTES, f"It is too large for a workflow. {EXPORT}")
    try:
        return json.loads(content, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise EpigError(f"{path.name} is not a workflow's JSON ({error}). {EXPORT}") from error


def _unwrapped(data: Any) -> Any:
    """The graph inside a request. Where one holds both formats, the API's is taken."""
    while isinstance(data, dict) and not _is_graph(data):
        inside = [data[key] for key in _WRAPPERS if isinstance(data.get(key), dict)]
        if not inside:
            break
        data = next(filter(_is_graph, inside), inside[0])
    return data


def _is_graph(data: Any) -> bool:
    return isinstance(data, dict) and any(map(_is_node, data.values()))


def _is_node(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("class_type"), str) and isinstance(node.get("inputs"), dict)


def _check_nodes(graph: Graph, file_name: str) -> None:
    for node_id, node in graph.items():
        if not _is_node(node):
            raise EpigError(
                f"Node {node_id} of {file_name} has no class_type or no inputs, as when its pack was missing at "
                "export. Install that pack, and export the workflow again."
            )
        for name, (source, _) in links(node):
            if source not in graph:
                raise EpigError(f"{file_name}: {node_id}.{name} is linked to node {source}, which is missing. {EXPORT}")

    sources = {node_id: [source for _, (source, _) in links(node)] for node_id, node in graph.items()}
    try:
        TopologicalSorter(sources).prepare()
    except CycleError as error:
        raise EpigError(f"{file_name} has a loop through node {error.args[1][0]}. Remove one of its links.") from None
