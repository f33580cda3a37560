"""The text-to-image graph that ships with the pack, around any model's loader."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .graph import Graph, Json, Link, Place, Workflow, ancestry, copied, feeding, file_names, is_link, node, scorer_node

TURBO_CHECKPOINT = "sd_xl_turbo_1.0_fp16.safetensors"
ROW_SAMPLING = {"steps": int, "cfg": float, "width": int, "height": int}  # what each row may set for itself
_SHIPPED_SLOTS = {
    "text": [("1", "text")],
    "negative": [("2", "text")],
    "prompt": [("7", "prompt")],
    "seed": [("4", "seed"), ("8", "noise_seed")],
    "steps": [("4", "steps"), ("11", "steps")],
    "cfg": [("4", "cfg"), ("9", "cfg")],
    "width": [("3", "width")],
    "height": [("3", "height")],
}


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
    """The nodes that supply MODEL, CLIP and VAE.

    One that was cut out of a text-to-image workflow also has what else its model needs. `parts` links to those
    nodes by their role: positive, negative, latent, sampler, sigmas or model_negative. `slots` holds their inputs
    that take the text, the negative, the steps, the width and the height. `sampling` is how that workflow sampled.
    """

    graph: Graph
    model: Link
    clip: Link
    vae: Link
    parts: Mapping[str, Link] = field(default_factory=dict)
    slots: Mapping[str, tuple[Place, ...]] = field(default_factory=dict)
    sampling: Sampling = Sampling()


def trace_loader(
    get_node: Callable[[str], Json],
    model: Link,
    clip: Link,
    vae: Link,
    parts: Mapping[str, Link] | None = None,
    slots: Mapping[str, Iterable[Place]] | None = None,
) -> Loader:
    """Cut a loader out of a larger graph, renumbered so that equal loaders compare equal."""
    parts, slots = parts or {}, slots or {}
    order = ancestry(get_node, [source for source, _ in (model, clip, vae, *parts.values())])
    ids = {old: str(number) for number, old in enumerate(order, start=101)}

    def moved(value: Any) -> Any:
        return [ids[value[0]], value[1]] if is_link(value) else value

    graph = {}
    for old, new in ids.items():
        inputs = {name: moved(value) for name, value in get_node(old)["inputs"].items()}
        graph[new] = {"class_type": get_node(old)["class_type"], "inputs": inputs}
    moved_parts = {role: moved(link) for role, link in parts.items()}
    moved_slots = {name: tuple((ids[id_], key) for id_, key in places if id_ in ids) for name, places in slots.items()}
    return Loader(graph, moved(model), moved(clip), moved(vae), moved_parts, moved_slots)


def checkpoint_loader(checkpoint: str, class_type: str = "CheckpointLoaderSimple") -> Loader:
    loader = node(class_type, ckpt_name=checkpoint)
    return trace_loader(lambda _: loader, ["", 0], ["", 1], ["", 2])


def checkpoint_name(loader: Loader) -> str:
    """What a report calls the model: its files, and its loaders unless that is the usual one."""
    sources = [loader.model, loader.clip, loader.vae, loader.parts.get("model_negative", loader.model)]
    loading = {id_: loader.graph[id_] for id_ in feeding(loader.graph, [source for source, _ in sources])}
    nodes = list(loading.values())
    names = file_names(loading) | {each["inputs"].get("ckpt_name") for each in nodes}
    text = ", ".join(sorted(name for name in names if isinstance(name, str)))
    kinds = ", ".join(dict.fromkeys(each["class_type"] for each in nodes))
    return text if kinds == "CheckpointLoaderSimple" else f"{text} ({kinds})".strip()


def text_to_image(loader: Loader, sampling: Sampling, clip_model: str | None, scorer: str = "paper") -> Workflow:
    """The shipped graph, scored with `clip_model` unless that is None. A loader's parts replace the usual ones."""
    usual = {"positive": ["1", 0], "negative": ["2", 0], "latent": ["3", 0]}
    parts = usual | dict(loader.parts)
    graph = {
        **loader.graph,
        "1": node("CLIPTextEncode", clip=loader.clip, text=""),
        "2": node("CLIPTextEncode", clip=loader.clip, text=""),
        "3": node("EmptyLatentImage", width=sampling.width, height=sampling.height, batch_size=1),
        **_sampler_nodes(loader, sampling, parts),
        "5": node("VAEDecode", samples=["4", 0], vae=loader.vae),
        # A preview lands in the server's temporary folder, so its outputs gain no second copy.
        "6": node("PreviewImage", images=["5", 0]),
    }
    if clip_model:
        graph["7"] = scorer_node(["5", 0], clip_model, scorer)
    needed = set(feeding(graph, ["6", "7"] if clip_model else ["6"]))
    graph = copied({id_: each for id_, each in graph.items() if id_ in needed})

    slots = {}
    for name, places in _SHIPPED_SLOTS.items():
        present = [place for place in places if place[0] in graph and place[1] in graph[place[0]]["inputs"]]
        slots[name] = (*present, *(place for place in loader.slots.get(name, ()) if place[0] in graph))
    workflow = Workflow(graph, slots, (("6", "7" if clip_model else None),), is_shipped=True)
    return replace(workflow, graph=workflow.fill({name: getattr(sampling, name) for name in ROW_SAMPLING}))


def _sampler_nodes(loader: Loader, sampling: Sampling, parts: Mapping[str, Link]) -> Graph:
    """KSampler as node 4 or, for a model that needs a part that KSampler lacks, the custom sampler."""
    prompts = {"model": loader.model, "positive": parts["positive"], "negative": parts["negative"], "cfg": sampling.cfg}
    schedule = {"scheduler": sampling.scheduler, "steps": sampling.steps, "denoise": 1.0}
    # A loader's own sampler or scheduler goes by its node's type, so a flag that names another takes its place.
    chosen = {"sampler": sampling.sampler, "sigmas": sampling.scheduler}
    own = {
        role: parts[role]
        for role, name in chosen.items()
        if role in parts and loader.graph[parts[role][0]]["class_type"] == name
    }
    if not own and "model_negative" not in parts:
        inputs = {"latent_image": parts["latent"], "seed": 0, "sampler_name": sampling.sampler}
        return {"4": node("KSampler", **prompts, **inputs, **schedule)}

    guider = node("CFGGuider", **prompts)
    if "model_negative" in parts:
        guider = node("DualModelGuider", **prompts, model_negative=parts["model_negative"])
    inputs = {"noise": ["8", 0], "guider": ["9", 0], "sampler": ["10", 0], "sigmas": ["11", 0], **own}
    return {
        "4": node("SamplerCustomAdvanced", **inputs, latent_image=parts["latent"]),
        "8": node("RandomNoise", noise_seed=0),
        "9": guider,
        "10": node("KSamplerSelect", sampler_name=sampling.sampler),
        "11": node("BasicScheduler", model=loader.model, **schedule),
    }
