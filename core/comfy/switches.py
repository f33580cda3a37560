"""What can be told of a graph's switches and constants without running it."""

from typing import Any

from .graph import Graph, Json, Link, copied, is_link, links


def is_switch(of: Json) -> bool:
    return "switch" in of["class_type"].lower()


def branches(switch: Json) -> list[str]:
    """The inputs among which a switch chooses: on_true and on_false, or another pack's any_01 or input1."""
    return [name for name in switch["inputs"] if not name.lower().startswith(("switch", "sel", "bool", "index"))]


def taken_branch(graph: Graph, switch: Json) -> str | None:
    """The input that the host's own switch passes on. None for other nodes, and if that is only known at run time."""
    inputs = switch["inputs"]
    if "switch" not in inputs or not is_switch(switch):
        return None
    state = constant(graph, inputs["switch"])
    name = "on_true" if state else "on_false"
    return name if not is_link(state) and name in inputs else None


def constant(graph: Graph, value: Any) -> Any:
    """The value behind primitives and switches. It stays a link if another node computes it."""
    while is_link(value):
        source = graph[value[0]]
        if branch := taken_branch(graph, source):
            value = source["inputs"][branch]
        elif source["class_type"].startswith("Primitive") and "value" in source["inputs"]:
            value = source["inputs"]["value"]
        else:
            break
    return value


def without_switches(graph: Graph) -> Graph:
    """The graph as it will run: links lead past every switch whose state is known, and constants are filled in."""
    result = copied(graph)
    for each in result.values():
        found: dict[str, Link] = {name: constant(graph, link) for name, link in links(each)}
        each["inputs"].update(found)
    return result
