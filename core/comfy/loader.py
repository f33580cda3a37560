"""Cuts what one model needs out of a user's workflow, for `--loader`.

That is the nodes that load and patch it, its kind of text encoder and of empty latent, its own sampler or scheduler,
and how it was sampled. The prompts, source pictures, ControlNets and later passes are left behind.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import EpigError
from .graph import Graph, Json, Link, Place, feeding, is_link, links
from .shipped import Loader, Sampling, trace_loader
from .switches import without_switches
from .tracing import conditioning_inputs, samplers, text_inputs
from .workflow_file import read_graph

# For what a workflow leaves to be computed at run time.
UNSTATED = Sampling(sampler="euler", scheduler="simple", steps=20, cfg=1.0, width=1024, height=1024)
_SIDES = ("width", "height")


def read_loader(path: Path) -> Loader:
    graph = without_switches(read_graph(path))
    guiders = sorted(_in_use(graph), key=lambda id_: len(feeding(graph, [id_])))
    if not guiders:
        model, clip, vae = (_only_source(graph, name, path) for name in ("model", "clip", "vae"))
        return trace_loader(graph.__getitem__, model, clip, vae)
    models = {_loaded_by(graph, graph[id_]["inputs"]["model"]) for id_ in guiders}
    if len(models) > 1:
        raise EpigError(
            f"{path.name} samples with {len(models)} models, as with a refiner. "
            "Give --loader a workflow with one, or run this one whole with `epig batch --workflow`."
        )
    return _Cutter(graph, guiders[0]).loader(path)


def _in_use(graph: Graph) -> list[str]:
    """The samplers and guiders that a picture comes from."""
    ends = [id_ for id_, each in graph.items() if "images" in each["inputs"]]
    return [id_ for id_ in samplers(graph, feeding(graph, ends or graph)) if is_link(graph[id_]["inputs"].get("model"))]


def _loaded_by(graph: Graph, model: Link) -> str:
    """The loader at the start of a chain of patches, as text that is equal for equal loaders."""
    source = graph[model[0]]
    while is_link(earlier := source["inputs"].get("model")):
        source = graph[earlier[0]]
    return repr((source["class_type"], sorted(source["inputs"].items())))


def _only_source(graph: Graph, name: str, path: Path) -> Link:
    """The end of the one chain of links called `name`: after every LoRA or other patch."""
    uses = [(node_id, link) for node_id, each in graph.items() for key, link in links(each) if key == name]
    passing_on = {link[0] for _, link in uses}
    ends = {tuple(link) for node_id, link in uses if node_id not in passing_on}
    if len(ends) != 1:
        found = f"takes {name.upper()} from {len(ends)} places" if ends else f"has no node that takes a {name.upper()}"
        raise EpigError(f"{path.name} {found}. Give --loader a plain text-to-image workflow with one sampler.")
    return list(ends.pop())


class _Cutter:
    """Edits a graph in place, until the nodes behind its first sampler hold nothing of the old picture."""

    def __init__(self, graph: Graph, guider_id: str) -> None:
        self.graph = graph
        self.guider = graph[guider_id]["inputs"]
        # A KSampler is its own guider.
        guided = (id_ for id_, each in graph.items() if each["inputs"].get("guider") == [guider_id, 0])
        self.sampler_id = next(guided, guider_id)
        self.sampler = graph[self.sampler_id]["inputs"]
        self.guider_id = guider_id
        self.slots: dict[str, list[Place]] = {"text": [], "negative": [], "steps": [], "width": [], "height": []}
        self.clip: Link | None = None

    def loader(self, path: Path) -> Loader:
        found = {
            "positive": self._conditioning(self.guider_id, negative=False),
            "negative": self._conditioning(self.guider_id, negative=True),
            "latent": self._latent(),
            "sampler": self._own("sampler", usual="KSamplerSelect"),
            "sigmas": self._own("sigmas", usual="BasicScheduler", needs="steps"),
            "model_negative": self.guider.get("model_negative"),
        }
        parts = {role: link for role, link in found.items() if link}
        if "positive" not in parts:
            parts.pop("negative", None)  # It may be made from the positive.
        sampling = self._sampling(parts)
        model, clip = self.guider["model"], self.clip or _only_source(self.graph, "clip", path)
        vae = self._vae() or _only_source(self.graph, "vae", path)
        self._free_settings(parts, [source for source, _ in (model, clip, vae, *parts.values())])
        slots = {name: dict.fromkeys(places) for name, places in self.slots.items()}
        return replace(trace_loader(self.graph.__getitem__, model, clip, vae, parts, slots), sampling=sampling)

    def _conditioning(self, node_id: str, negative: bool) -> Link | None:
        """One side's encoder with only its guidance after it. None if the usual encoder has to stand in."""
        each = self.graph[node_id]
        names = conditioning_inputs(each, negative)
        if not names or (negative and node_id == self.guider_id and "negative" not in names):
            return None
        link: Link = each["inputs"][names[0]]
        source = self.graph[link[0]]
        if source["class_type"] == "ConditioningZeroOut" and negative:
            return self._after(link, self._conditioning(self.guider_id, negative=False))
        if "Guidance" in source["class_type"] and len(list(links(source))) == 1:  # FluxGuidance
            return self._after(link, self._conditioning(link[0], negative))
        if conditioning_inputs(source, negative):
            return self._conditioning(link[0], negative)
        return self._encoder(link, negative)

    def _after(self, link: Link, conditioning: Link | None) -> Link | None:
        self.graph[link[0]]["inputs"]["conditioning"] = conditioning
        return link if conditioning else None

    def _encoder(self, link: Link, negative: bool) -> Link | None:
        encoder = self.graph[link[0]]
        inputs, texts = encoder["inputs"], text_inputs(encoder, negative)
        if not negative and is_link(inputs.get("clip")):
            self.clip = inputs["clip"]
        allowed = {*texts, "negative_prompt", "clip", "vae", *_SIDES}
        places = [(link[0], name) for name in texts]
        is_shared = negative and not set(places).isdisjoint(self.slots["text"])
        if not texts or is_shared or any(name not in allowed for name, _ in links(encoder)):  # It reads pictures too.
            return None
        inputs.update(dict.fromkeys(texts, ""))
        self.slots["negative" if negative else "text"] += places
        return link

    def _latent(self) -> Link | None:
        """The empty latent. The usual one stands in for a source picture, and the host adapts that to the model."""
        link = self.sampler.get("latent_image")
        if not is_link(link):
            return None
        source = self.graph[link[0]]
        is_from_encoder = any(id_ == link[0] for id_, _ in self.slots["text"])
        if not ("Empty" in source["class_type"] or is_from_encoder) or not set(_SIDES) <= source["inputs"].keys():
            return None
        source["inputs"].update({name: 1 for name in ("batch_size", "length") if name in source["inputs"]})
        return list(link)

    def _own(self, name: str, usual: str, needs: str | None = None) -> Link | None:
        """A custom sampler's input, unless KSampler has the same built in."""
        link = self.sampler.get(name)
        if not is_link(link) or self.graph[link[0]]["class_type"] == usual:
            return None
        return list(link) if needs is None or needs in self.graph[link[0]]["inputs"] else None

    def _vae(self) -> Link | None:
        for each in self.graph.values():
            samples, vae = (each["inputs"].get(name) for name in ("samples", "vae"))
            if is_link(samples) and is_link(vae) and self.sampler_id in feeding(self.graph, samples[:1]):
                return list(vae)
        return None

    def _sampling(self, parts: dict[str, Link]) -> Sampling:
        helpers = [link[0] for name in ("sampler", "sigmas") if is_link(link := self.sampler.get(name))]
        nodes = [self.sampler, self.guider, *(self.graph[id_]["inputs"] for id_ in feeding(self.graph, helpers))]
        latent = [self.graph[parts["latent"][0]]["inputs"]] if "latent" in parts else []
        own = {role: self.graph[parts[role][0]]["class_type"] for role in ("sampler", "sigmas") if role in parts}
        return Sampling(
            sampler=own.get("sampler") or _stated(nodes, ["sampler_name"], UNSTATED.sampler),
            scheduler=own.get("sigmas") or _stated(nodes, ["scheduler"], UNSTATED.scheduler),
            steps=_stated(nodes, ["steps"], UNSTATED.steps),
            cfg=_stated(nodes[:2], ["cfg", "cfg_conds"], UNSTATED.cfg),
            width=_stated(latent, ["width"], UNSTATED.width),
            height=_stated(latent, ["height"], UNSTATED.height),
        )

    def _free_settings(self, parts: dict[str, Link], sources: list[str]) -> None:
        """Make slots of the steps, and of the size wherever it is given: latent, scheduler, encoder or model patch."""
        if "sigmas" in parts:
            self.slots["steps"].append((parts["sigmas"][0], "steps"))
        latent = self.sampler.get("latent_image")
        size = self.graph[latent[0]]["inputs"] if is_link(latent) else {}
        for id_ in feeding(self.graph, sources):
            for side in _SIDES:
                if size.get(side) is not None and self.graph[id_]["inputs"].get(side) == size[side]:
                    self.slots[side].append((id_, side))
        for name in ("steps", *_SIDES):
            for id_, key in self.slots[name]:
                self.graph[id_]["inputs"][key] = getattr(UNSTATED, name)


def _stated(inputs: Iterable[Json], names: list[str], default: Any) -> Any:
    """The first value under one of these names that is known before the run, and usable."""
    kinds = str if isinstance(default, str) else (int, float)
    values = (each.get(name) for each in inputs for name in names)
    return next((type(default)(value) for value in values if value and isinstance(value, kinds)), default)
