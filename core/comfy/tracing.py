"""Follows a picture back to the texts that describe it: sampler or guider, conditioning, encoder, string nodes.

Texts meet in two ways. They are *alternatives* if each is a whole prompt: those of a base model and a refiner, an
encoder's text_g and text_l, or a switch's branches. All of these take a row's prompt. They are *joined* if together
they make one prompt, as in a concatenation or a template. Then only the description takes it, and the rest stays.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from .graph import Graph, Json, Place, feeding, is_link, links, value_at
from .switches import branches, constant, is_switch, taken_branch
from .wording import PLACEHOLDER, Rank, around_description, around_twin, is_style, rank_of, relabelled

PROMPT_TAKERS = ("EPIG_EmotionPrompt", "EPIG_PromptDecomposer")
PROMPT_WRITERS = ("EPIG_EmotionPrompt", "EPIG_RoleAwareAugmenter")  # Their first output is the enriched prompt.
GUIDANCE = "EPIG_EmotionGuidance"

# Inputs, by name. DualCFGGuider's `cond2` and PerpNegGuider's `empty_conditioning` are on neither side.
_POSITIVE = re.compile(r"positive\w*|cond1")
_NEGATIVE = re.compile(r"negative\w*")
_EITHER_SIDE = re.compile(r"conditioning\w*|cond(_\w+)?|plain|enriched|\w*pipe|context")
_ENCODER_TEXT = re.compile(r"text(_[gl])?|(user_|positive_)?prompt|clip_[gl]|m?t5x+l|llama|bert|(qwen|gemma)\w*")
_HELPER_TEXTS = ("clip_l", "clip_g", "text_l", "bert")  # often left empty beside an encoder's main text
_STRING = re.compile(r"(?:\w+_)?(?:text|string|prompt|value|source|input|positive)s?[\w.]*")  # string_b, values.a
_NOT_DESCRIPTION = re.compile(r"system|pattern|prefix|suffix|file|name|path|mode")  # system_prompt, text_file

# Nodes, by type.
_SAMPLES = re.compile("sampler|guider", re.IGNORECASE)
_EXTRACTS = re.compile("extract|substring|truncate|split", re.IGNORECASE)
_GENERATES = re.compile("generat|llm|vlm|caption|gemini|gpt|ollama", re.IGNORECASE)
_GIVES_TEXT = re.compile("text|string|prompt|wildcard|combo", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """An input that holds a description. `around` is what stays before and after it."""

    place: Place
    text: str = ""
    around: tuple[str, str] | None = ("", "")  # None: the text is an instruction, with no room for a description
    is_plain: bool = False  # It takes the base prompt, and not the enriched one.


@dataclass(frozen=True)
class Found:
    """What a search back from one link came to."""

    rank: Rank = Rank.NOTHING
    parts: tuple[Part, ...] = ()
    rivals: tuple[Part, ...] = ()  # joined texts, any of which could be the description
    writers: tuple[str, ...] = ()  # the EPIG nodes whose enriched prompt is used
    readers: tuple[Place, ...] = ()  # the input where an encoder reads the result, or several if that is unknown


def samplers(graph: Graph, ids: Iterable[str], side: re.Pattern[str] = _POSITIVE) -> list[str]:
    """Those of the nodes that steer a model by a conditioning."""

    def steers(each: Json) -> bool:
        names = [name for name, _ in links(each)]
        if _SAMPLES.search(each["class_type"]):
            return any(side.fullmatch(name) or _EITHER_SIDE.fullmatch(name) for name in names)
        return "model" in names and any(map(side.fullmatch, names))  # a detailer or an upscaler

    return [id_ for id_ in ids if steers(graph[id_])]


def conditioning_inputs(of: Json, negative: bool) -> list[str]:
    side = _NEGATIVE if negative else _POSITIVE
    return [name for name, _ in links(of) if side.fullmatch(name) or _EITHER_SIDE.fullmatch(name)]


def text_inputs(encoder: Json, negative: bool) -> list[str]:
    """An encoder's texts on one side, with the main one first."""
    inputs = encoder["inputs"]
    texts = [name for name, value in inputs.items() if isinstance(value, str) or is_link(value)]
    typed = [name for name in texts if isinstance(inputs[name], str)]
    if negative and (own := [name for name in texts if name == "negative_prompt" or name == "negative" in typed]):
        return own
    names = [name for name in texts if _ENCODER_TEXT.fullmatch(name) or name == "positive" in typed]
    if not names and "clip" in inputs:  # an unknown encoder, which may have just one sentence
        names = [name for name in typed if " " in inputs[name] and not _NOT_DESCRIPTION.search(name)]
        return names if len(names) == 1 else []
    return sorted(names, key=lambda name: name in _HELPER_TEXTS)


class Tracer:
    """Searches one side of a graph. The `chosen` inputs outrank every other text that they are joined with."""

    def __init__(self, graph: Graph, chosen: Collection[Place] = (), negative: bool = False) -> None:
        self._graph, self._chosen, self._negative = graph, chosen, negative
        # A node is searched once, however many paths lead to it.
        self._conditioning = cache(self._search_conditioning)
        self._string = cache(self._search_string)

    def pictures(self, savers: Sequence[str]) -> Found:
        """The descriptions behind all that these nodes save."""
        live = feeding(self._graph, savers)
        found = samplers(self._graph, live, _NEGATIVE if self._negative else _POSITIVE)
        if self._negative:
            found = [id_ for id_ in found if "conditioning" not in self._graph[id_]["inputs"]]  # BasicGuider has none
        elif not found:  # a node that goes from a prompt to a picture by itself
            found = [id_ for id_ in live if value_at(self._graph, (id_, "prompt")) is not None][:1]
        in_running_order = sorted(found, key=lambda id_: len(feeding(self._graph, [id_])))
        return self._alternatives(_without_styles([self._conditioning(id_) for id_ in in_running_order]))

    def _search_conditioning(self, node_id: str) -> Found:
        each = self._graph[node_id]
        inputs = each["inputs"]
        if each["class_type"] == "ConditioningZeroOut":
            return Found()
        if is_switch(each):
            by_branch = {name: self._conditioning(inputs[name][0]) for name in branches(each) if is_link(inputs[name])}
            found, taken = self._alternatives(list(by_branch.values())), taken_branch(self._graph, each)
            possible = [by_branch[taken]] if taken in by_branch else by_branch.values()
            return replace(found, readers=tuple(place for branch in possible for place in branch.readers))
        sources = {name: self._conditioning(inputs[name][0]) for name in conditioning_inputs(each, self._negative)}
        if each["class_type"] == GUIDANCE and sources.keys() == {"plain", "enriched"}:
            return self._alternatives([sources["enriched"], _as_plain(sources["plain"])])
        if not sources and len(inputs) == 1 and is_link(only := next(iter(inputs.values()))):
            return self._conditioning(only[0])  # a reroute
        return _joined([self._encoder(node_id), *sources.values()])

    def _encoder(self, node_id: str) -> Found:
        names = text_inputs(self._graph[node_id], self._negative)
        names += [name for id_, name in self._chosen if id_ == node_id and name not in names]
        fields = {name: self._text((node_id, name), must_have_text=True) for name in names}
        if any(self._is_written(node_id, name) for name in names):
            names = [name for name in names if name not in _HELPER_TEXTS or self._is_written(node_id, name)]
        return self._alternatives(
            _without_styles([replace(fields[name], readers=((node_id, name),)) for name in names])
        )

    def _is_written(self, node_id: str, name: str) -> bool:
        return (node_id, name) in self._chosen or constant(self._graph, value_at(self._graph, (node_id, name))) != ""

    def _text(self, place: Place, must_have_text: bool = False) -> Found:
        """The description that arrives at an input."""
        value = value_at(self._graph, place)
        if place in self._chosen:
            text = value if isinstance(value, str) else ""
            return Found(Rank.CHOSEN, (Part(place, text, around_description(text) or ("", "")),))
        if isinstance(value, str):
            return Found(rank_of(value), (Part(place, value, around_description(value)),))
        if not is_link(value):
            return Found()
        found = self._string(*value)
        # Where nothing typed can take a row's prompt, it goes in place of the link.
        if not found.parts and (found.rank == Rank.COMPUTED or must_have_text):
            return Found(Rank.COMPUTED, (Part(place),))
        return found

    def _search_string(self, node_id: str, output: int) -> Found:
        each = self._graph[node_id]
        kind = each["class_type"]
        if kind in (*PROMPT_TAKERS, *PROMPT_WRITERS):
            return self._from_epig(node_id, is_enriched=kind in PROMPT_WRITERS and output == 0)
        if is_switch(each):
            return self._alternatives([self._text((node_id, name)) for name in branches(each)])
        found = self._made_of(node_id)
        if found.rank == Rank.CHOSEN:
            return found
        has_room = any(part.around for part in found.parts)
        if _GENERATES.search(kind):  # It rewrites a description, or else makes one up from an instruction.
            return found if has_room else Found(Rank.COMPUTED)
        if _EXTRACTS.search(kind):  # It would cut a row's prompt, unless it only trims a generator's answer.
            kinds = (self._graph[id_]["class_type"] for id_ in feeding(self._graph, [node_id]))
            return found if found.writers or any(map(_GENERATES.search, kinds)) else Found(Rank.COMPUTED)
        return Found(Rank.COMPUTED) if not found.rank and _GIVES_TEXT.search(kind) else found

    def _made_of(self, node_id: str) -> Found:
        """The description among a string node's own inputs."""
        each = self._graph[node_id]
        other_side = "positive" if self._negative else "negative"
        names = [
            name
            for name in each["inputs"]
            if (_STRING.fullmatch(name) and not _NOT_DESCRIPTION.search(name) and other_side not in name)
            or (node_id, name) in self._chosen
        ]
        texts = [self._text((node_id, name)) for name in names]
        if len(each["inputs"]) == 1 and texts and not is_link(each["inputs"][names[0]]):  # a box of text
            return replace(texts[0], rank=relabelled(texts[0].rank, _title(each)))

        placeholder = constant(self._graph, each["inputs"].get("find", each["inputs"].get("regex_pattern")))
        if isinstance(placeholder, str) and PLACEHOLDER.fullmatch(placeholder.replace("\\", "")):
            filler = self._text((node_id, "replace"))
            texts.append(replace(filler, rank=relabelled(filler.rank, placeholder)))
            # A template may ask for the description twice, as tags and as a caption.
            if all(text.rank == Rank.LABELLED and not _holds(text, placeholder) for text in texts):
                return self._alternatives(texts)
            texts = [_as_template(text) if _holds(text, placeholder) else text for text in texts]
        return _joined(texts)

    def _from_epig(self, node_id: str, is_enriched: bool) -> Found:
        if self._negative:
            return Found(Rank.COMPUTED)
        takers = [id_ for id_ in feeding(self._graph, [node_id]) if self._graph[id_]["class_type"] in PROMPT_TAKERS]
        found = self._text((takers[0], "prompt"), must_have_text=True) if takers else Found()
        if not is_enriched:
            return found
        return replace(_as_plain(found), rank=max(found.rank, Rank.ENRICHED), writers=(node_id, *found.writers))

    def _alternatives(self, options: Sequence[Found]) -> Found:
        if not (options := [each for each in options if each.rank]):
            return Found()
        found = _merged(options)
        readers = next((each.readers for each in options if each.writers), options[0].readers)
        return replace(
            found, parts=tuple(self._with_trigger(part, found.parts) for part in found.parts), readers=readers
        )

    def _with_trigger(self, part: Part, parts: Iterable[Part]) -> Part:
        title = _title(self._graph[part.place[0]])
        for twin in parts:
            if part.around == ("", "") and (around := around_twin(part.text, twin.text, title)):
                return replace(part, around=around)
        return part


def _joined(texts: Sequence[Found]) -> Found:
    best = max((each.rank for each in texts), default=Rank.NOTHING)
    if not best:
        return Found()
    # Beside an empty text or a strange word, "desert photography" may be the description after all.
    lowest = Rank.ADDITION if best == Rank.UNCLEAR else best
    winners = [each for each in texts if each.rank >= lowest]
    found = _merged(winners)
    wordings = {frozenset(part.text or part.place for part in each.parts) for each in winners}
    is_settled = len(wordings) == 1 or best >= Rank.ENRICHED
    return found if is_settled else replace(found, rivals=found.parts)


def _merged(options: Sequence[Found]) -> Found:
    return Found(
        max(each.rank for each in options),
        tuple(dict.fromkeys(part for each in options for part in each.parts)),
        tuple(dict.fromkeys(part for each in options for part in each.rivals)),
        tuple(dict.fromkeys(id_ for each in options for id_ in each.writers)),
        options[0].readers,
    )


def _without_styles(options: Sequence[Found]) -> Sequence[Found]:
    """Beside a description, a text_l or an upscaler's prompt that is all style has nothing to replace."""

    def is_all_style(found: Found) -> bool:
        return found.rank < Rank.ENRICHED and all(is_style(part.text) for part in found.parts)

    return [each for each in options if not is_all_style(each)] or options


def _as_plain(found: Found) -> Found:
    return replace(found, parts=tuple(replace(part, is_plain=True) for part in found.parts))


def _holds(found: Found, placeholder: str) -> bool:
    return any(placeholder.replace("\\", "") in part.text for part in found.parts)


def _as_template(found: Found) -> Found:
    """A title such as "Prompt" is no reason to prefer a template to what fills it."""
    return replace(found, rank=Rank.ORDINARY) if found.rank == Rank.LABELLED else found


def _title(of: Json) -> str:
    meta = of.get("_meta")
    return str(meta.get("title", "")) if isinstance(meta, dict) else ""
