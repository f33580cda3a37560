"""API-format graphs: the one that ships, and the places in a graph that each job fills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Graph = dict[str, Json]
Link = list[Any]  # [node id, output index]
Place = tuple[str, str]  # (node id, input name)

SCORER = "EPIG_CLIPAffectScorer"
TURBO_CHECKPOINT = "sd_xl_turbo_1.0_fp16.safetensors"


@dataclass(frozen=True)
class Sampling:
    """The defaults are SDXL-Turbo as the paper ran it; its "guidance 0" is ComfyUI's cfg 1."""

    sampler: str = "euler_ancestral"
    scheduler: str = "simple"
    steps: int = 6
    cfg: float = 1.0
    width: int = 512
    height: int = 512


@dataclass(frozen=True)
class Loader:
    """The nodes that supply MODEL, CLIP and VAE."""

    graph: Graph
    model: Link
    clip: Link
    vae: Link


@dataclass(frozen=True)
class Workflow:
    """A graph with its slots, which are the inputs that take each of a job's values.

    `outputs` pairs each node that gives image files with the node that scores them, if any.
    `text_node` shows the final prompt, where that is only known once the graph has run.
    """

    graph: Graph
    slots: Mapping[str, tuple[Place, ...]]
    outputs: tuple[tuple[str, str | None], ...]
    text_node: str | None = None

    def fill(self, values: Json) -> Graph:
        graph = {id_: {**node, "inputs": dict(node["inputs"])} for id_, node in self.graph.items()}
        for name, value in values.items():
            for node_id, input_name in self.slots[name]:
                graph[node_id]["inputs"][input_name] = value
        return graph

    def used(self, values: Json) -> Json:
        """Those of a row's values that the graph takes, and so can change its image."""
        return {name: value for name, value in values.items() if self.slots.get(name)}

    def places(self) -> set[Place]:
        return {place for places in self.slots.values() for place in places}

    def varies(self, node_id: str) -> bool:
        """Whether a node's inputs differ from job to job."""
        filled = {id_ for id_, _ in self.places()}
        return node_id not in self.graph or not filled.isdisjoint(ancestry(self.graph.__getitem__, [node_id]))


def node(class_type: str, **inputs: object) -> Json:
    return {"class_type": class_type, "inputs": inputs}


def is_link(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], int)


def links(of: Json) -> Iterator[tuple[str, Link]]:
    return ((name, value) for name, value in sorted(of["inputs"].items()) if is_link(value))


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


def trace_loader(get_node: Callable[[str], Json], model: Link, clip: Link, vae: Link) -> Loader:
    """Cut a loader out of a larger graph, renumbered so that equal loaders compare equal."""
    order = ancestry(get_node, [model[0], clip[0], vae[0]])
    ids = {old: str(number) for number, old in enumerate(order, start=101)}

    def moved(value: Any) -> Any:
        return [ids[value[0]], value[1]] if is_link(value) else value

    graph = {}
    for old, new in ids.items():
        inputs = {name: moved(value) for name, value in get_node(old)["inputs"].items()}
        graph[new] = {"class_type": get_node(old)["class_type"], "inputs": inputs}
    return Loader(graph, moved(model), moved(clip), moved(vae))


def checkpoint_loader(checkpoint: str, class_type: str = "CheckpointLoaderSimple") -> Loader:
    loader = node(class_type, ckpt_name=checkpoint)
    return trace_loader(lambda _: loader, ["", 0], ["", 1], ["", 2])


def checkpoint_name(loader: Loader) -> str:
    """What a report calls the model: its files, and its loaders unless that is the usual one."""
    nodes = list(loader.graph.values())
    names = file_names(loader.graph) | {each["inputs"].get("ckpt_name") for each in nodes}
    text = ", ".join(sorted(name for name in names if isinstance(name, str)))
    kinds = ", ".join(dict.fromkeys(each["class_type"] for each in nodes))
    return text if kinds == "CheckpointLoaderSimple" else f"{text} ({kinds})".strip()


def scorer_node(images: Link, clip_model: str) -> Json:
    return node(SCORER, images=images, prompt="", scorer="paper", model=clip_model)


def text_to_image(loader: Loader, sampling: Sampling, clip_model: str | None) -> Workflow:
    """The shipped graph, scored with `clip_model` unless that is None."""
    graph = {
        **loader.graph,
        "1": node("CLIPTextEncode", clip=loader.clip, text=""),
        "2": node("CLIPTextEncode", clip=loader.clip, text=""),
        "3": node("EmptyLatentImage", width=sampling.width, height=sampling.height, batch_size=1),
        "4": node(
            "KSampler",
            model=loader.model,
            positive=["1", 0],
            negative=["2", 0],
            latent_image=["3", 0],
            seed=0,
            steps=sampling.steps,
            cfg=sampling.cfg,
            sampler_name=sampling.sampler,
            scheduler=sampling.scheduler,
            denoise=1.0,
        ),
        "5": node("VAEDecode", samples=["4", 0], vae=loader.vae),
        # A preview lands in the server's temporary folder, so its outputs gain no second copy.
        "6": node("PreviewImage", images=["5", 0]),
    }
    slots = {"text": (("1", "text"),), "seed": (("4", "seed"),)}
    if sampling.cfg != 1:  # At cfg 1 the sampler ignores the negative prompt.
        slots["negative"] = (("2", "text"),)
    if clip_model is None:
        return Workflow(graph, slots, (("6", None),))
    graph["7"] = scorer_node(["5", 0], clip_model)
    return Workflow(graph, {**slots, "prompt": (("7", "prompt"),)}, (("6", "7"),))
