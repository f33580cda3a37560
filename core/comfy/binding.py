"""Finds where a row's prompt, emotion and seed go in a user's workflow, and where its images come out.

If EPIG nodes write the workflow's positive prompt, they get the base prompt and the emotion. Otherwise the
description gives way to a `text` that was enriched beforehand.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ...errors import EpigError, quoted
from ..settings import ROW_SETTINGS
from .graph import (
    SCORER,
    SEED_INPUTS,
    Graph,
    Json,
    Place,
    Workflow,
    copied,
    feeding,
    is_link,
    node,
    scorer_node,
    value_at,
)
from .savers import frames_of, is_preview, is_saver, is_silent
from .switches import constant
from .tracing import PROMPT_TAKERS, Found, Part, Tracer
from .wording import Rank

STEPS_OF_NODE = {
    "EPIG_EmotionPrompt": ("reading", "choosing", "writing"),
    "EPIG_PromptDecomposer": ("reading",),
    "EPIG_VADDescriptorSelector": ("choosing",),
    "EPIG_RoleAwareAugmenter": ("writing",),
}
EMOTION_SOURCES = ("EPIG_EmotionMixer", "EPIG_EmotionPad")
LIST_SOURCES = {"EPIG_EmotionSweep": "sweep", "EPIG_EmotionList": "list"}
MOST_LISTED = 30

Slots = dict[str, list[Place]]


def bind(
    graph: Graph,
    clip_model: str | None,
    prompt_inputs: Sequence[str] = (),
    seed_inputs: Sequence[str] = (),
    scorer: str = "paper",
) -> Workflow:
    """`graph` with slots, and with a scorer on each image output unless `clip_model` is None.

    `prompt_inputs` and `seed_inputs`, written as NODE.INPUT, settle what the search cannot.
    """
    graph = copied(graph)
    chosen = _named(graph, prompt_inputs)
    try:
        tracer = Tracer(graph, chosen)
        savers = _savers(graph, tracer, chosen)
        live = feeding(graph, savers)
        _refuse_lists(graph, live)
        _refuse_searches(graph, live)
        found = _description(graph, tracer.pictures(savers), chosen, live)
        negative = Tracer(graph, negative=True).pictures(savers)
    except RecursionError:
        raise EpigError("The workflow's prompt passes through too long a chain of nodes. Shorten it.") from None

    slots = _prompt_slots(graph, found)
    described = {part.place for part in found.parts}
    negatives = [] if negative.rivals else [part for part in negative.parts if part.place not in described]
    slots["negative"] = [part.place for part in negatives]
    kept = {
        ".".join(part.place): part.around for part in (*negatives, *found.parts) if part.around and any(part.around)
    }
    slots["seed"] = _named(graph, seed_inputs) or _inputs(graph, live, SEED_INPUTS)
    slots |= _sampling_slots(graph, live)
    slots |= _setting_slots(graph, live) if found.writers else {}
    slots["emotion"] = _emotion_slots(graph, live, found.writers)

    rewrites = not found.readers or not all(_is_as_set(graph, place, slots["text"], kept) for place in found.readers)
    text_node = _add_text_node(graph, found.readers, slots, kept) if rewrites else None
    outputs = _add_scorers(graph, savers, live, clip_model, scorer, slots)
    return Workflow(graph, {name: tuple(places) for name, places in slots.items()}, outputs, text_node, rewrites, kept)


def _of_type(graph: Graph, ids: Iterable[str], types: Collection[str]) -> list[str]:
    return [id_ for id_ in ids if graph[id_]["class_type"] in types]


def _inputs(graph: Graph, ids: Iterable[str], names: Collection[str]) -> list[Place]:
    return [(id_, name) for id_ in ids for name in names if name in graph[id_]["inputs"]]


def _add(graph: Graph, new: Json) -> str:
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


def _savers(graph: Graph, tracer: Tracer, chosen: list[Place]) -> list[str]:
    """The nodes that save a row's images or, if there are none, those that preview them."""
    frames = {id_: frames_of(graph, id_) for id_, each in graph.items() if is_saver(each) or is_preview(each)}
    sources = {id_: link[0] for id_, link in frames.items() if link}
    if not sources:
        raise EpigError("The workflow saves no image. End it with a Save Image node, and export it again.")
    if chosen:
        ids = {id_ for id_, _ in chosen}
        sources = {id_: source for id_, source in sources.items() if not ids.isdisjoint(feeding(graph, [source]))}
        if not sources:
            raise EpigError("No image that the workflow saves depends on its prompt. Check --prompt-input.")
    # Left out: a source picture, and beside an enriched picture the plain one that it is compared with.
    behind = {id_: tracer.pictures([source]) for id_, source in sources.items()}
    enriched = [id_ for id_, found in behind.items() if found.writers]
    renders = enriched or [id_ for id_, found in behind.items() if found.rank] or list(sources)
    if not (listing := [id_ for id_ in renders if not is_silent(graph[id_])]):
        raise EpigError(
            f"{graph[renders[0]]['class_type']} (node {renders[0]}) leaves no file in ComfyUI's history, so its images "
            "cannot be fetched. Add a Save Image or a Preview Image node beside it, and export the workflow again."
        )
    return [id_ for id_ in listing if is_saver(graph[id_])] or listing


def _refuse_lists(graph: Graph, live: list[str]) -> None:
    for id_ in _of_type(graph, live, LIST_SOURCES):
        kind = LIST_SOURCES[graph[id_]["class_type"]]
        raise EpigError(
            f"The workflow has an Emotion {kind.title()} (node {id_}), but each row has one prompt and one emotion. "
            f"Remove the {kind}, and give each of its entries a row of the table."
        )


def _refuse_searches(graph: Graph, live: list[str]) -> None:
    """Its picture may come from another prompt and seed than the row would record."""
    for id_ in _of_type(graph, live, ["EPIG_EmotionSearch"]):
        raise EpigError(
            f"The workflow has an Emotion Search (node {id_}), whose tries a batch could not record or resume. "
            "Bypass it, export the workflow again, and add --tries and --within, which run the same search."
        )


def _description(graph: Graph, found: Found, chosen: list[Place], live: list[str]) -> Found:
    """What was found, if it leaves no doubt about where a row's prompt goes."""
    unmet = [Part(place) for place in chosen if place not in {part.place for part in found.parts}]
    if chosen and found.rank != Rank.CHOSEN:  # on a path that the search cannot follow
        return Found(Rank.CHOSEN, tuple(unmet))
    if unsure := found.rivals or tuple(part for part in found.parts if part.around is None):
        cause = "has several parts" if found.rivals else "looks like a system prompt"
        raise _ask(graph, f"The workflow's prompt {cause}", [part.place for part in unsure])
    if not found.parts:
        typed = [(id_, name) for id_ in live for name, value in graph[id_]["inputs"].items() if isinstance(value, str)]
        sentences = [place for place in typed if " " in value_at(graph, place) and "name" not in place[1]]
        empty = [place for place in typed if not value_at(graph, place) and place[1] != "delimiter"]
        raise _ask(graph, "Cannot find the workflow's positive prompt", sentences + empty)
    return Found(found.rank, (*found.parts, *unmet), (), found.writers, found.readers)


def _ask(graph: Graph, cause: str, places: Iterable[Place]) -> EpigError:
    lines = [
        f"  --prompt-input {id_}.{name}   {graph[id_]['class_type']}: {quoted(value_at(graph, (id_, name)))}"
        for id_, name in dict.fromkeys(places)
    ]
    question = f"{cause}. Say which input takes each row's prompt, with --prompt-input NODE.INPUT."
    return EpigError("\n".join([question, *lines[:MOST_LISTED]]))


def _prompt_slots(graph: Graph, found: Found) -> Slots:
    """`prompt` takes the base prompt, and `text` the enriched one."""
    plain = list(dict.fromkeys(part.place for part in found.parts if part.is_plain))
    enriched = list(dict.fromkeys(part.place for part in found.parts if not part.is_plain))
    if not found.writers:
        return {"text": enriched, "prompt": [place for place in plain if place not in enriched]}
    # A description that passes the EPIG nodes by, such as a refiner's, is linked to what they write.
    for part in found.parts:
        if part.place not in plain:
            before, after = part.around or ("", "")
            link = [found.writers[0], 0]
            if before or after:
                link = [_add(graph, node("StringConcatenate", string_a=before, string_b=link, delimiter="")), 0]
                link = [_add(graph, node("StringConcatenate", string_a=link, string_b=after, delimiter="")), 0]
            graph[part.place[0]]["inputs"][part.place[1]] = link
    return {"text": [], "prompt": plain}


def _sampling_slots(graph: Graph, live: list[str]) -> Slots:
    """Where a row's own steps, cfg and size go, if there is no doubt: a refiner or an upscaler has its own."""
    slots = {name: places for name in ("steps", "cfg") if len(places := _inputs(graph, live, [name])) == 1}
    for name in ("width", "height"):
        places = _inputs(graph, live, [name])
        if len({repr(constant(graph, value_at(graph, place))) for place in places}) == 1:
            slots[name] = places
    return slots


def _setting_slots(graph: Graph, live: list[str]) -> Slots:
    steps = {id_: STEPS_OF_NODE[graph[id_]["class_type"]] for id_ in _of_type(graph, live, STEPS_OF_NODE)}
    return {
        name: [(id_, name) for id_ in steps if setting.step in steps[id_]] for name, setting in ROW_SETTINGS.items()
    }


def _emotion_slots(graph: Graph, live: list[str], writers: Sequence[str]) -> list[Place]:
    """Put the row's emotion in place of the workflow's one mixer or pad, and of emotions typed as text."""
    sources = _of_type(graph, live, EMOTION_SOURCES)
    if len(sources) > 1:
        raise EpigError(
            f"Nodes {' and '.join(sources)} of the workflow each set an emotion, but each row has only one. "
            "Keep one of them, and link it to every node that needs a target."
        )
    upstream = feeding(graph, writers)
    untargeted = [id_ for id_ in _of_type(graph, upstream, PROMPT_TAKERS) if "target" not in graph[id_]["inputs"]]
    places = _inputs(graph, untargeted, ["emotion"])
    if writers and not places and set(sources).isdisjoint(upstream):
        raise EpigError(
            "The workflow takes its emotion from an image or from another node, so a row's emotion has nowhere "
            "to go. Link an Emotion Pad to its target input instead."
        )
    for source in sources:
        graph[source] = node("EPIG_EmotionPad", emotion="")  # A mixer has the same outputs.
        places.append((source, "emotion"))
    return places


def _is_as_set(graph: Graph, place: Place, slots: Collection[Place], kept: Collection[str]) -> bool:
    """Whether an encoder's input gets a row's text with nothing added, directly or from a box of text."""
    value = value_at(graph, place)
    if place not in slots and is_link(value) and graph[value[0]]["class_type"].startswith("PrimitiveString"):
        place = (value[0], "value")
    return place in slots and ".".join(place) not in kept


def _add_text_node(
    graph: Graph, readers: Sequence[Place], slots: Slots, kept: dict[str, tuple[str, str]]
) -> str | None:
    """Have the server report the text that the encoder reads, if it is known which encoder that will be."""
    if len(set(readers)) != 1:
        return None
    reader = readers[0]
    text_node = _add(graph, node("PreviewAny", source=value_at(graph, reader)))
    for places in slots.values():
        if reader in places:
            places.append((text_node, "source"))
            kept[f"{text_node}.source"] = kept.get(".".join(reader), ("", ""))
    return text_node


def _add_scorers(
    graph: Graph, savers: list[str], live: list[str], clip_model: str | None, by: str, slots: Slots
) -> tuple[tuple[str, str | None], ...]:
    # A scorer of the user's own may choose among images, so it must judge by the row too.
    own = _inputs(graph, _of_type(graph, live, [SCORER]), ["prompt"])
    slots["prompt"] += [place for place in own if isinstance(value_at(graph, place), str) and value_at(graph, place)]
    outputs = []
    for saver in savers:
        frames = frames_of(graph, saver)
        scorer = _add(graph, scorer_node(frames, clip_model, by)) if clip_model and frames else None
        slots["prompt"] += [(scorer, "prompt")] if scorer else []
        outputs.append((saver, scorer))
    return tuple(outputs)
