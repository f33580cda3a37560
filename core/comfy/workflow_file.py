"""Reads a workflow that a user exported from ComfyUI."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ...errors import EpigError
from .graph import Graph, Link, Loader, links, trace_loader

MAX_BYTES = 32 * 2**20
EXPORT = "Open it in ComfyUI, choose File > Export (API) from the main menu, and give that file."


def read_graph(path: Path) -> Graph:
    """An API-format graph, or the one inside a saved /prompt request."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise EpigError(f"{path.name} is over {MAX_BYTES >> 20} MB, too large for a workflow. {EXPORT}")
        content = path.read_bytes()
    except OSError as error:
        raise EpigError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    try:
        data = json.loads(content, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise EpigError(f"{path.name} is not a workflow's JSON ({error}). {EXPORT}") from error
    if isinstance(data, dict) and isinstance(data.get("nodes"), list):
        raise EpigError(f"{path.name} is in ComfyUI's UI format, which the server cannot run. {EXPORT}")
    if isinstance(data, dict) and isinstance(data.get("prompt"), dict) and not _is_node(data["prompt"]):
        data = data["prompt"]
    if not isinstance(data, dict) or not any(map(_is_node, data.values())):
        raise EpigError(f"{path.name} is not an API-format workflow. {EXPORT}")
    for node_id, node in data.items():
        if not _is_node(node):
            raise EpigError(
                f"Node {node_id} of {path.name} has no class_type or no inputs, as when its pack was missing at "
                "export. Install that pack, and export the workflow again."
            )
        for name, (source, _) in links(node):
            if source not in data:
                raise EpigError(f"{path.name}: {node_id}.{name} is linked to node {source}, which is missing. {EXPORT}")
    # A graph out of a PNG has `is_changed` entries, which the server would take as this run's fingerprints.
    kept = ("class_type", "inputs", "_meta")
    return {node_id: {key: node[key] for key in kept if key in node} for node_id, node in data.items()}


def read_loader(path: Path) -> Loader:
    """The nodes that supply a workflow's sampler with MODEL, its encoder with CLIP and its decoder with VAE."""
    graph = read_graph(path)
    return trace_loader(graph.__getitem__, *(_source(graph, name, path) for name in ("model", "clip", "vae")))


def _is_node(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("class_type"), str) and isinstance(node.get("inputs"), dict)


def _source(graph: Graph, name: str, path: Path) -> Link:
    """The end of the chain of links called `name`: after every LoRA or other patch."""
    uses = [(node_id, link) for node_id, node in graph.items() for key, link in links(node) if key == name]
    passing_on = {link[0] for _, link in uses}
    ends = {tuple(link) for node_id, link in uses if node_id not in passing_on}
    if len(ends) != 1:
        found = f"takes {name.upper()} from {len(ends)} places" if ends else f"has no node that takes a {name.upper()}"
        raise EpigError(f"{path.name} {found}. Give --loader a plain text-to-image workflow with one sampler.")
    return list(ends.pop())
