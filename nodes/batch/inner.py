"""Runs ComfyUI's nodes inside another node, with the clean-up that the host does between nodes.

Node expansion would let the host run them, but its cache then keeps every image until memory runs short.
Here each node keeps only its last result.
"""

from collections.abc import Mapping
from typing import Any

import comfy.memory_management
import comfy.model_management
import comfy.model_prefetch
import comfy_aimdo.model_vbar

import nodes as host_nodes

from ...core.comfy.graph import Graph, Json, ancestry, is_link


def call_node(class_type: str, inputs: Mapping[str, Any]) -> Any:
    """What a node returns for these inputs. Like the host, it first stops if the user has pressed Cancel."""
    comfy.model_management.throw_exception_if_processing_interrupted()
    node = host_nodes.NODE_CLASS_MAPPINGS[class_type]
    if getattr(node, "INPUT_IS_LIST", False):
        inputs = {name: [value] for name, value in inputs.items()}
    try:
        return getattr(node(), node.FUNCTION)(**inputs)
    finally:
        _clean_up()


def _clean_up() -> None:
    """Release what dynamic VRAM ("aimdo") holds for one node, as the host's execution.py does after each.

    ComfyUI 0.30 resets the buffers first, and later releases the queues. This is the later order.
    """
    if comfy.memory_management.aimdo_enabled:
        comfy.model_prefetch.cleanup_prefetch_queues()
        comfy.model_management.reset_cast_buffers()
        comfy_aimdo.model_vbar.vbars_reset_watermark_limits()


class GraphRunner:
    """Runs one graph after another. A node whose inputs have not changed is not run again.

    So the seeds of one prompt share its encoding.
    """

    def __init__(self, loaded: Mapping[tuple[Any, ...], Any]) -> None:
        """`loaded` has the outputs that the host has made already, by link: {("101", 0): model}."""
        self._loaded = loaded
        self._last: dict[str, tuple[list[Json], Any]] = {}  # by node id: it and all that fed it, and its result

    def value(self, graph: Graph, given: Any) -> Any:
        """An input's value: a widget's as it stands, or else the output that it is linked to."""
        if not is_link(given):
            return given
        node_id, output = given
        if (node_id, output) in self._loaded:
            return self._loaded[node_id, output]
        return self.result(graph, node_id)[output]

    def result(self, graph: Graph, node_id: str) -> Any:
        upstream = [graph[each] for each in ancestry(graph.__getitem__, [node_id])]
        last_upstream, result = self._last.get(node_id, (None, None))
        if upstream != last_upstream:
            inputs = {name: self.value(graph, given) for name, given in graph[node_id]["inputs"].items()}
            result = call_node(graph[node_id]["class_type"], inputs)
            self._last[node_id] = upstream, result
        return result
