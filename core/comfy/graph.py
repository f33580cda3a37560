"""API-format graphs, and the places in one that each job fills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
Graph = dict[str, Json]
Link = list[Any]  # [node id, output index]
Place = tuple[str, str]  # (node id, input name)

SCORER = "EPIG_CLIPAffectScorer"
SEED_INPUTS = ("seed", "noise_seed")


@dataclass(frozen=True)
class Workflow:
    """A graph with its slots, which are the inputs that take each of a job's values.

    `outputs` pairs each node that gives image files with the node that scores them, if any.
    `kept` holds what stays before and after the value at a place ("6.text"), such as a system prompt.
    If the graph `rewrites` the text on its way to the encoder, `text_node` shows the result where that can be told.
    """

    graph: Graph
    slots: Mapping[str, tuple[Place, ...]]
    outputs: tuple[tuple[str, str | None], ...]
    text_node: str | None = None
    rewrites: bool = False
    kept: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    is_shipped: bool = False

    @property
    def enriches(self) -> bool:
        """Whether the graph's own EPIG nodes write the text, from the base prompt and the emotion."""
        return not self.slots.get("text")

    def fill(self, values: Json) -> Graph:
        graph = copied(self.graph)
        for name, value in values.items():
            for node_id, input_name in self.slots[name]:
                around = self.kept.get(f"{node_id}.{input_name}")
                graph[node_id]["inputs"][input_name] = around[0] + value + around[1] if around else value
        return graph

    def used(self, values: Json) -> Json:
        """Those of a row's values that the graph takes, and so can change its image."""
        return {name: value for name, value in values.items() if self.slots.get(name)}

    def places(self) -> set[Place]:
        return {place for places in self.slots.values() for place in places}

    def varies(self, node_id: str) -> bool:
        """Whether a node's inputs differ from job to job."""
        filled = {id_ for id_, _ in self.places()}
        return node_id not in self.graph or not filled.isdisjoint(feeding(self.graph, [node_id]))


def node(class_type: str, **inputs: object) -> Json:
    return {"class_type": class_type, "inputs": inputs}


def is_link(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], int)


def links(of: Json) -> Iterator[tuple[str, Link]]:
    return ((name, value) for name, value in sorted(of["inputs"].items()) if is_link(value))


def copied(graph: Graph) -> Graph:
    """A graph whose inputs can be set without changing this one's."""
    return {id_: {**each, "inputs": dict(each["inputs"])} for id_, each in graph.items()}


def value_at(graph: Graph, place: Place) -> Any:
    return graph[place[0]]["inputs"].get(place[1])


def feeding(graph: Graph, starts: Iterable[str]) -> list[str]:
    """`ancestry`, for a graph that is at hand whole."""
    return ancestry(graph.__getitem__, starts)


def ancestry(get_node: Callable[[str], Json], starts: Iterable[str]) -> list[str]:
    """`starts` and every node that feeds them, in an order that does not depend on their ids."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node_id in found:
        for _, (source, _) in links(get_node(node_id)):
            if source not in seen:
                seen.add(source)
                found.append(source)
    return found


def file_names(graph: Graph) -> set[str]:
    """The graph's values that could name a model or another file on the server."""
    values = (value for each in graph.values() for value in each["inputs"].values())
    return {value for value in values if isinstance(value, str) and "." in value[-24:]}


def scorer_node(images: Link, clip_model: str, scorer: str) -> Json:
    return node(SCORER, images=images, prompt="", scorer=scorer, model=clip_model)
