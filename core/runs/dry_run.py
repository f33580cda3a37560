"""What each row of a plan would queue, told without a server."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...errors import EpigError
from ..comfy.graph import Graph, Json, Workflow, is_link
from ..comfy.switches import constant
from ..enrich import enrich
from ..settings import SETTINGS
from .plan import Job, Plan
from .results import flattened


def previews(plan: Plan, rejected: Sequence[Json], workflow: Workflow) -> Iterator[Json]:
    """For each row in order: its labels, its enriched `text`, the inputs that it `sets`, and the whole `graph`."""
    rows: list[tuple[Json, Job | None]] = [(labels, job) for job in plan.jobs for labels in job.labels]
    rows += [(labels, None) for labels in rejected]
    for labels, job in sorted(rows, key=lambda row: row[0]["id"]):
        if job is None:
            yield flattened(labels) | {"text": None, "sets": {}, "graph": None}
            continue
        graph = workflow.fill(job.values)
        places = [place for name in job.values for place in workflow.slots[name] if place[0] != workflow.text_node]
        sets = {f"{id_}.{name}": graph[id_]["inputs"][name] for id_, name in places}
        text = _as_the_nodes_would(job, workflow, graph) if workflow.enriches else job.values["text"]
        yield flattened(labels) | {"text": text, "sets": sets, "graph": graph}


def _as_the_nodes_would(job: Job, workflow: Workflow, graph: Graph) -> str | None:
    """What a workflow's own EPIG nodes will write. None if that depends on the server's files or on other nodes."""
    nodes = [graph[id_]["inputs"] for id_ in {id_ for name in SETTINGS for id_, _ in workflow.slots.get(name, ())}]
    given = {}
    for name in ("prompt", *SETTINGS):
        values = [constant(graph, inputs[name]) for inputs in nodes if name in inputs]
        if any(is_link(value) or value != values[0] for value in values):
            return None
        if values and values[0] not in ("", "built-in"):
            if name != "prompt" and SETTINGS[name].is_file:
                return None
            given[name] = values[0]
    with suppress(EpigError):
        return enrich(given.pop("prompt", ""), job.values["emotion"], **given).enriched
    return None
