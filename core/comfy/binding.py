"""Finds where a row's prompt, emotion and seed go in a user's workflow, and where its images come out.

If EPIG nodes write the workflow's positive prompt, they get the base prompt and the emotion. Otherwise its
text encoder gets a `text` that was enriched beforehand.
"""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import product

from ...errors import EpigError, quoted
from ..settings import ROW_SETTINGS
from .graph import SCORER, Graph, Place, Workflow, ancestry, is_link, links, node, scorer_node

PROMPT_TAKERS = ("EPIG_EmotionPrompt", "EPIG_PromptDecomposer")
PROMPT_WRITERS = ("EPIG_EmotionPrompt", "EPIG_RoleAwareAugmenter")
STEPS_OF_NODE = {
    "EPIG_EmotionPrompt": ("reading", "choosing", "writing"),
    "EPIG_PromptDecomposer": ("reading",),
    "EPIG_VADDescriptorSelector": ("choosing",),
    "EPIG_RoleAwareAugmenter": ("writing",),
}
EMOTION_SOURCES = ("EPIG_EmotionMixer", "EPIG_EmotionPad")

_TEXT = re.compile(r"text(_[gl])?|prompt|user_prompt|clip_[gl]|t5xxl|m?t5xl|llama|bert|qwen\w*")
_CONDITIONING = re.compile(r"positive|conditioning\w*|cond\d?")
_HELPER_TEXTS = ("clip_l", "clip_g", "text_l")  # often left empty beside an encoder's main text
_PLAIN_STRING = ("value", "text", "string", "prompt")
_SEEDS = ("seed", "noise_seed")


def bind(
    graph: Graph, clip_model: str | None, prompt_inputs: Sequence[str] = (), seed_inputs: Sequence[str] = ()
) -> Workflow:
    """`graph` with slots, and with a scorer on each image output unless `clip_model` is None.

    `prompt_inputs` and `seed_inputs`, written as NODE.INPUT, overrule the search.
    """
    graph = copy.deepcopy(graph)
    chosen = _named(graph, prompt_inputs)
    savers = _savers(graph, chosen)
    live = ancestry(graph.__getitem__, savers)
    positive = _positive_texts(graph, live)
    takers = _enrichers(graph, live, positive, chosen)

    slots: dict[str, list[Place]] = {"prompt": [], "text": []}
    slots["seed"] = _named(graph, seed_inputs) or _inputs(graph, live, _SEEDS)
    text_node = None
    if takers:
        slots["prompt"] = chosen or _one_text(graph, [(id_, "prompt") for id_ in takers])
        for id_ in _of_type(graph, live, STEPS_OF_NODE):
            for name, setting in ROW_SETTINGS.items():
                if setting.step in STEPS_OF_NODE[graph[id_]["class_type"]]:
                    slots.setdefault(name, []).append((id_, name))
        text_node = _add(graph, node("PreviewAny", source=_final_text(graph, live, positive)))
    else:
        slots["text"] = chosen or _one_text(graph, positive)
    if not (savers := _showing(graph, savers, slots["prompt"] + slots["text"])):
        raise EpigError("No image that the workflow saves depends on its prompt. Check its links and --prompt-input.")
    slots["emotion"] = _emotion_slots(graph, live, takers)
    # A scorer of the user's own may choose among images, so it must judge by the row too.
    own = _inputs(graph, _of_type(graph, live, [SCORER]), ["prompt"])
    slots["prompt"] += [place for place in _unlinked(graph, own) if _value(graph, place)]

    outputs = []
    for saver in savers:
        scorer = _add(graph, scorer_node(graph[saver]["inputs"]["images"], clip_model)) if clip_model else None
        slots["prompt"] += [(scorer, "prompt")] if scorer else []
        outputs.append((saver, scorer))
    return Workflow(graph, {name: tuple(places) for name, places in slots.items()}, tuple(outputs), text_node)


def _value(graph: Graph, place: Place) -> object:
    return graph[place[0]]["inputs"][place[1]]


def _of_type(graph: Graph, ids: Iterable[str], types: Collection[str]) -> list[str]:
    return [id_ for id_ in ids if graph[id_]["class_type"] in types]


def _inputs(graph: Graph, ids: Iterable[str], names: Collection[str]) -> list[Place]:
    return [(id_, name) for id_ in ids for name in names if name in graph[id_]["inputs"]]


def _unlinked(graph: Graph, places: Iterable[Place]) -> list[Place]:
    return [place for place in places if not is_link(_value(graph, place))]


def _add(graph: Graph, new: dict[str, object]) -> str:
    node_id = next(id_ for number in range(len(graph) + 1) if (id_ := f"epig_{number}") not in graph)
    graph[node_id] = new
    return node_id


def _named(graph: Graph, names: Iterable[str]) -> list[Place]:
    places = []
    for name in names:
        node_id, _, input_name = name.partition(".")
        if node_id not in graph:
            raise EpigError(
                f"The workflow has no node {quoted(node_id)}. Write a node's id and its input, as in 6.text."
            )
        if input_name not in graph[node_id]["inputs"]:
            known = ", ".join(f"{node_id}.{each}" for each in graph[node_id]["inputs"])
            raise EpigError(f"The workflow has no input {quoted(name)}. That node has {known or 'none'}.")
        places.append((node_id, input_name))
    return places


def _showing(graph: Graph, savers: Iterable[str], places: Iterable[Place]) -> list[str]:
    """Those `savers` whose images depend on one of `places`. A source picture is no render."""
    ids = {id_ for id_, _ in places}
    return [id_ for id_ in savers if ids & {*ancestry(graph.__getitem__, graph[id_]["inputs"]["images"][:1])}]


def _savers(graph: Graph, chosen: list[Place]) -> list[str]:
    """The nodes that save a prompt's images or, if there are none, those that preview them."""
    taking = [id_ for id_, each in graph.items() if is_link(each["inputs"].get("images"))]
    prompts = chosen or _positive_texts(graph, graph) + _inputs(
        graph, _of_type(graph, graph, PROMPT_TAKERS), ["prompt"]
    )
    for candidates, word in product((_showing(graph, taking, prompts), taking), ("save", "preview")):
        if found := [id_ for id_ in candidates if word in graph[id_]["class_type"].lower()]:
            return found
    raise EpigError("The workflow saves no image. End it with a Save Image node, and export it again.")


def _positive_texts(graph: Graph, live: Iterable[str]) -> list[Place]:
    """The text inputs of the encoders whose conditioning reaches a sampler or guider as its positive."""
    ids = [id_ for id_ in live if "model" in graph[id_]["inputs"] and _conditioning(graph, id_)]
    seen, places = set(ids), []
    for id_ in ids:
        for name, value in graph[id_]["inputs"].items():
            text = isinstance(value, str)
            if (_TEXT.fullmatch(name) and (text or is_link(value))) or (name == "positive" and text):
                places.append((id_, name))
        sources = [source for source in _conditioning(graph, id_) if source not in seen]
        seen.update(sources)
        ids += sources
    return places


def _conditioning(graph: Graph, node_id: str) -> list[str]:
    return list(dict.fromkeys(link[0] for name, link in links(graph[node_id]) if _CONDITIONING.fullmatch(name)))


def _enrichers(graph: Graph, live: list[str], positive: list[Place], chosen: list[Place]) -> list[str]:
    """The EPIG nodes that take the base prompt; none if the text is to be enriched beforehand."""
    feeding = ancestry(graph.__getitem__, [id_ for id_, _ in positive]) if positive else live
    if not _of_type(graph, feeding, PROMPT_WRITERS):
        return []
    takers = _of_type(graph, feeding, PROMPT_TAKERS)
    ids = {id_ for id_, _ in chosen}
    return [taker for taker in takers if not ids or not ids.isdisjoint(ancestry(graph.__getitem__, [taker]))]


def _one_text(graph: Graph, places: list[Place]) -> list[Place]:
    """`places`, if they all hold the same plain text; replacing anything else would drop part of a prompt."""
    texts = {place: _behind_primitive(graph, place) for place in places}
    written = {id_ for (id_, _), text in texts.items() if _value(graph, text)}
    spare = [(id_, name) for id_ in written for name in _HELPER_TEXTS]
    places = list(dict.fromkeys(text for place, text in texts.items() if _value(graph, text) or place not in spare))
    if places == _unlinked(graph, places) and len({json.dumps(_value(graph, place)) for place in places}) == 1:
        return places
    candidates = _unlinked(graph, places)
    built_from = [graph[id_]["inputs"][name][0] for id_, name in places if (id_, name) not in candidates]
    for id_ in ancestry(graph.__getitem__, built_from) if places else graph:
        candidates += [(id_, name) for name, value in graph[id_]["inputs"].items() if isinstance(value, str)]
    lines = [
        f"  --prompt-input {id_}.{name}   {graph[id_]['class_type']}: {quoted(_value(graph, (id_, name)))}"
        for id_, name in dict.fromkeys(candidates)
    ]
    cause = "The workflow's prompt has several parts" if places else "Cannot find the workflow's positive prompt"
    raise EpigError("\n".join([f"{cause}. Say which input takes each row's prompt:", *lines[:30]]))


def _behind_primitive(graph: Graph, place: Place) -> Place:
    """The input of the plain text node that feeds `place`, or else `place` itself."""
    value = graph[place[0]]["inputs"].get(place[1])
    if value is None:
        raise EpigError(f"Node {place[0]} has no {place[1]} input. Export the workflow again.")
    if is_link(value) and len(inputs := graph[value[0]]["inputs"]) == 1:
        [(name, text)] = inputs.items()
        if name in _PLAIN_STRING and isinstance(text, str):
            return value[0], name
    return place


def _final_text(graph: Graph, live: list[str], positive: list[Place]) -> object:
    """A link to the enriched prompt, as near to the encoder as can be told."""
    for id_, name in positive:
        value = graph[id_]["inputs"][name]
        if is_link(value) and _of_type(graph, ancestry(graph.__getitem__, [value[0]]), PROMPT_WRITERS):
            return value
    return [_of_type(graph, live, PROMPT_WRITERS)[0], 0]


def _emotion_slots(graph: Graph, live: list[str], takers: list[str]) -> list[Place]:
    """Put the row's emotion in place of the workflow's one mixer or pad, and of emotions typed as text."""
    if _of_type(graph, live, ["EPIG_EmotionSweep"]):
        raise EpigError("The workflow has an Emotion Sweep, but each row has one emotion. Remove the sweep.")
    sources = _of_type(graph, live, EMOTION_SOURCES)
    if len(sources) > 1:
        raise EpigError(
            f"Nodes {' and '.join(sources)} of the workflow each set an emotion, but each row has only one. "
            "Keep one of them, and link it to every node that needs a target."
        )
    untargeted = [id_ for id_ in takers if "target" not in graph[id_]["inputs"]]
    places = _inputs(graph, untargeted, ["emotion"])
    writers = _of_type(graph, live, PROMPT_WRITERS)
    if takers and {*sources, *(id_ for id_, _ in places)}.isdisjoint(ancestry(graph.__getitem__, writers)):
        raise EpigError(
            "The workflow takes its emotion from an image or from another node, so a row's emotion has nowhere "
            "to go. Link an Emotion Pad to its target input instead."
        )
    for source in sources:
        graph[source] = node("EPIG_EmotionPad", emotion="")  # A mixer has the same outputs.
        places.append((source, "emotion"))
    return places
