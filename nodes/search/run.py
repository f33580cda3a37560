"""The searches of one Emotion Search node, one after another, while the host runs their tries."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import comfy.utils
from comfy_execution.utils import get_executing_context
from server import PromptServer

from ...core.comfy.graph import Graph, Json, Link, is_link, node
from ...core.comfy.repeating import Stretch, stretch_between
from ...core.comfy.savers import MARK
from ...core.enrich import Enrichment, enrich_with
from ...core.scoring.score import Score, stream_scores
from ...core.scoring.scorers import Scorer
from ...core.search.bias import Bias
from ...core.search.limits import Limits
from ...core.search.search import Attempt, Measured, Search, contenders, next_attempt
from ...errors import EpigError
from ..prompt.requests import Request
from ..scoring.managed import managed_clip
from .card import picture_record, search_card, thumbnail

MAX_RENDERS = 500  # Each try's nodes are nested in the last one's, and the host follows that nesting by recursion.
WRITER = "EPIG_EmotionPrompt"
DECODERS = ("VAEDecode", "VAEDecodeTiled")  # Each call of these makes a tensor of its own.
OUTPUTS = 4


class Expansion(NamedTuple):
    graph: Graph
    outputs: list[Link]


class _Rendering(NamedTuple):
    attempt: Attempt
    enrichment: Enrichment
    is_private: bool  # Its pictures' tensor is this search's alone.


@dataclass
class _Job:
    """One prompt and emotion. `pictures` holds only those that may yet be the best, by (try, place in its batch)."""

    request: Request
    search: Search
    records: list[Json] = field(default_factory=list)
    pictures: dict[tuple[int, int], tuple[Any, str, Score]] = field(default_factory=dict)


def find_stretch(get_node: Callable[[str], Json], node_id: str, pictures: Link) -> Stretch:
    source = get_node(node_id)["inputs"]["enriched"]
    if not is_link(source) or source[1] != 0 or get_node(source[0])["class_type"] != WRITER:
        raise EpigError("Link enriched straight to the enriched output of an Emotion Prompt, whose words it revises.")
    stretch = stretch_between(get_node, source[0], pictures)
    if not stretch.steered:
        raise EpigError(
            "The images are not made from this Emotion Prompt, so other words would not change them. "
            "Link its enriched output to the text encoder too."
        )
    return stretch


class SearchRun:
    """`cards` are changed in place. The host takes the search node's result before the first try, and keeps it."""

    def __init__(self, node_id: str, stretch: Stretch, count: int, limits: Limits, scorer: Scorer, model: str) -> None:
        if count * limits.tries > MAX_RENDERS:
            raise EpigError(
                f"{count} searches of {limits.tries} tries could take more than {MAX_RENDERS} renders. "
                "Shorten the lists, or lower tries. For larger sets, the manual's page on searching has a command."
            )
        self.cards: list[Json] = [{} for _ in range(count)]
        self._node_id, self._stretch, self._limits = node_id, stretch, limits
        self._scorer, self._model = scorer, scorer.model_to_use(model)
        self._requests: list[Request] = []
        self._jobs: list[_Job] = []
        self._bias = Bias()
        self._steps = 0
        self._rendering: _Rendering

    def begin(self, requests: list[Request]) -> None:
        self._requests = requests
        managed_clip(self._model)  # If it cannot be had, no render is wasted.

    def next_try(self) -> Expansion | None:
        """The nodes that render the next try and measure it. None once every search is over."""
        while not self._jobs or not (attempt := next_attempt(self._jobs[-1].search)):
            if len(self._jobs) == len(self._requests):
                return None
            self._start(self._requests[len(self._jobs)])
        prompt, _, settings = self._jobs[-1].request
        steered = replace(settings, intensity=attempt.intensity, variation=attempt.variation)
        enrichment = enrich_with(prompt, attempt.aim, steered)
        graph, pictures = self._nodes_for(attempt, enrichment)
        is_private = pictures[0] in graph and graph[pictures[0]]["class_type"] in DECODERS
        if is_private:  # so that the host never answers another node from that tensor
            graph[pictures[0]]["inputs"][MARK] = secrets.token_hex(6)
        self._rendering = _Rendering(attempt, enrichment, is_private)
        return self.expansion(graph, {"images": pictures})

    def expansion(self, graph: Graph, inputs: Json) -> Expansion:
        """The graph, followed by a step with these inputs."""
        step = f"{self._prefix()}step"
        self._steps += 1
        last = node("EPIG_EmotionSearchStep", **inputs, run=self) | {"override_display_id": self._node_id}
        return Expansion({**graph, step: last}, [[step, output] for output in range(OUTPUTS)])

    def measure(self, batches: list[Any]) -> None:
        if len(batches) != 1:
            raise EpigError(
                f"One try gave {len(batches)} batches of images, so a list reaches them past the Emotion Prompt. "
                "Remove that list, or pass it through the Emotion Prompt."
            )
        [images], job, (attempt, enrichment, is_private) = batches, self._jobs[-1], self._rendering
        prompt, target, _ = job.request
        scores = list(stream_scores(managed_clip(self._model), images, prompt, target, self._scorer))
        if not scores:
            raise EpigError("A try gave no image. Check the nodes that lead to the images input.")
        job.search = job.search.after(
            attempt, (Measured(each.valence, each.arousal, each.clip_score) for each in scores)
        )
        if attempt.number == 1:
            self._bias.learn(job.search)

        seed = None if self._stretch.seed is None else attempt.seed(self._stretch.seed)
        for position, score in enumerate(scores):
            job.records.append(picture_record(attempt, enrichment, seed, score, thumbnail(images[position])))
            job.pictures[attempt.number, position] = images[position : position + 1].clone(), enrichment.enriched, score
        staying = [(each.number, each.position) for each in contenders(job.search.candidates)]
        job.pictures = {key: job.pictures[key] for key in (staying if next_attempt(job.search) else staying[:1])}
        if is_private:  # The host's cache would hold every try's pixels until memory ran short.
            images.set_()
        self._show(job)

    def results(self) -> tuple[list[Any], ...]:
        """A list for each of the node's outputs, with an item for each search."""
        bests = [next(iter(job.pictures.values())) for job in self._jobs]
        return (
            [image for image, _, _ in bests],
            [text for _, text, _ in bests],
            [(replace(score, image=0, number=number),) for number, (_, _, score) in enumerate(bests)],
            [json.dumps(card["search"], allow_nan=False) for card in self.cards],
        )

    def _start(self, request: Request) -> None:
        _, target, settings = request
        search = Search(target, self._limits, settings.intensity, settings.variation, self._bias.lean_for(target))
        self._jobs.append(_Job(request, search))

    def _nodes_for(self, attempt: Attempt, enrichment: Enrichment) -> tuple[Graph, Link]:
        """A single search's first try is the artist's graph as it stands, which the host may have run already."""
        if len(self._requests) == 1 and attempt.number == 1:
            return {}, self._stretch.pictures
        prompt, target, _ = self._jobs[-1].request
        outputs = dict(enumerate([enrichment.enriched, enrichment.negative, target, prompt]))
        return self._stretch.repeated(self._prefix(), outputs, attempt.seed)

    def _prefix(self) -> str:
        return f"{self._node_id}.{self._steps}."

    def _show(self, job: _Job) -> None:
        done, tries = len(self._jobs) - 1, self._limits.tries
        self.cards[done].update(search_card(job.search, job.records))
        made = len(job.search.tries) if next_attempt(job.search) else tries
        comfy.utils.ProgressBar(len(self.cards) * tries, node_id=self._node_id).update_absolute(done * tries + made)
        server = PromptServer.instance
        if server.client_id is not None:
            output = {"epig": [dict(card) for card in self.cards[: done + 1]]}
            message = {"node": self._node_id, "display_node": self._node_id, "output": output}
            server.send_sync("executed", message | {"prompt_id": get_executing_context().prompt_id}, server.client_id)
