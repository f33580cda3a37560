"""A copy of the part of a graph that makes a picture from a prompt, for another prompt and other seeds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .graph import SEED_INPUTS, Graph, Json, Link, ancestry, is_link, links
from .switches import constant


@dataclass(frozen=True)
class Stretch:
    """What lies between the node that writes a prompt and the output that gives the pictures."""

    graph: Graph  # all that feeds the pictures
    writer: str
    pictures: Link
    steered: tuple[str, ...]  # the nodes that another prompt or seed changes; none if the prompt does not reach them

    @property
    def seed(self) -> int | None:
        """That of the sampler nearest to the prompt."""
        seeds = (seed for id_ in reversed(self.steered) for seed in self._seeds(id_).values())
        return next(seeds, None)

    def repeated(self, prefix: str, outputs: Mapping[int, Any], reseed: Callable[[int], int]) -> tuple[Graph, Link]:
        """The steered nodes under new ids, and the link to their pictures. `outputs` stand in for the writer's."""

        def moved(value: Any) -> Any:
            if is_link(value) and value[0] == self.writer:
                return outputs.get(value[1], value)
            return [prefix + value[0], value[1]] if is_link(value) and value[0] in self.steered else value

        copies = {}
        for id_ in self.steered:
            inputs = {name: moved(value) for name, value in self.graph[id_]["inputs"].items()}
            inputs |= {name: reseed(seed) for name, seed in self._seeds(id_).items()}
            # The page shows a copy's progress and previews on its original.
            copies[prefix + id_] = {
                "class_type": self.graph[id_]["class_type"],
                "inputs": inputs,
                "override_display_id": id_,
            }
        return copies, moved(self.pictures)

    def _seeds(self, node_id: str) -> dict[str, int]:
        """A seed that another node computes is not known yet, and counts as 0."""
        inputs = self.graph[node_id]["inputs"]
        seeds = {name: constant(self.graph, inputs[name]) for name in SEED_INPUTS if name in inputs}
        return {name: 0 if is_link(seed) else seed for name, seed in seeds.items() if not isinstance(seed, str)}


def stretch_between(get_node: Callable[[str], Json], writer: str, pictures: Link) -> Stretch:
    graph = {id_: get_node(id_) for id_ in ancestry(get_node, [pictures[0]])}
    prompted = _fed_by(graph, {writer}) - {writer}
    # A custom sampler takes its seed from a node of its own. A source picture's sampler keeps its seed.
    noises = {
        source
        for id_ in prompted
        for name, (source, _) in links(graph[id_])
        if name == "noise" and not set(SEED_INPUTS).isdisjoint(graph[source]["inputs"])
    }
    steered = _fed_by(graph, prompted | noises)
    return Stretch(graph, writer, pictures, tuple(id_ for id_ in graph if id_ in steered))


def _fed_by(graph: Graph, starts: set[str]) -> set[str]:
    """`starts`, and every node that they feed."""
    found = set(starts)
    while more := {id_ for id_ in graph.keys() - found if any(link[0] in found for _, link in links(graph[id_]))}:
        found |= more
    return found
