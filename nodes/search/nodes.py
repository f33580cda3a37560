"""Emotion Search, and the step that it expands into.

The search expands into a step. Each step measures a try, and expands into a copy of the artist's nodes for the next
one, followed by another step. So the host runs every node, with its own progress, Cancel and handling of VRAM.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ...core.search.limits import MAX_DISTANCE, MAX_TRIES, TRIES_HELP, WITHIN_HELP, Limits
from ...errors import EpigError
from ..prompt.inputs import ALIASES
from ..scoring import choice
from ..sockets import ScoresSocket

if TYPE_CHECKING:
    from .run import SearchRun

_RunSocket = io.Custom("EPIG_SEARCH")


def _outputs(are_lists: bool) -> list[Any]:
    return [
        io.Image.Output("images", is_output_list=are_lists, tooltip="The best picture of each search."),
        io.String.Output("enriched", is_output_list=are_lists, tooltip="The final prompt that made it."),
        ScoresSocket.Output("scores", is_output_list=are_lists, tooltip="Its score, to plot by."),
        io.String.Output("json", is_output_list=are_lists, tooltip="Every try: its prompt, seed and scores."),
    ]


class EmotionSearch(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionSearch",
            display_name="Emotion Search (EPIG)",
            category="EPIG",
            description="Scores the picture, and renders it again with words that lean against the miss, until it is "
            "on target. It goes between VAE Decode and the node that saves.",
            search_aliases=[*ALIASES, "search", "retry", "feedback", "best of n"],
            has_intermediate_output=True,
            is_input_list=True,
            enable_expand=True,
            hidden=[io.Hidden.dynprompt, io.Hidden.unique_id],
            inputs=[
                io.Image.Input(
                    "images", lazy=True, raw_link=True, tooltip="From VAE Decode. All that leads to it is run again."
                ),
                io.String.Input("enriched", force_input=True, tooltip="From the Emotion Prompt that steers them."),
                io.Int.Input("tries", default=Limits.tries, min=1, max=MAX_TRIES, tooltip=TRIES_HELP),
                io.Float.Input(
                    "within", default=Limits.within, min=0, max=MAX_DISTANCE, step=0.01, tooltip=WITHIN_HELP
                ),
                *choice.inputs(),
            ],
            outputs=_outputs(are_lists=True),
        )

    @classmethod
    def fingerprint_inputs(cls, scorer: Sequence[str | None] = (), **_: Any) -> str:
        return choice.fingerprint(scorer)

    @classmethod
    def execute(
        cls,
        images: list[Any],
        enriched: list[str],
        tries: list[int],
        within: list[float],
        scorer: list[str],
        model: list[str],
    ) -> io.NodeOutput:
        from .run import SearchRun, find_stretch

        if any(len(values) != 1 for values in (tries, within, scorer, model)):
            raise EpigError("tries, within, scorer and model take one value each, and not a list.")
        node_id = cls.hidden.unique_id
        stretch = find_stretch(cls.hidden.dynprompt.get_node, node_id, images[0])
        run = SearchRun(
            node_id, stretch, len(enriched), Limits(tries[0], within[0]), choice.chosen(scorer[0]), model[0]
        )
        # The first step takes the Emotion Prompt's own inputs, so that the host works out those that are linked.
        expansion = run.expansion({}, stretch.graph[stretch.writer]["inputs"])
        return io.NodeOutput(*expansion.outputs, expand=expansion.graph, ui={"epig": run.cards})


class EmotionSearchStep(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionSearchStep",
            display_name="Emotion Search Step (EPIG)",
            category="EPIG",
            description="One step of an Emotion Search, which adds it by itself. It has no use in a workflow.",
            is_dev_only=True,
            is_input_list=True,
            enable_expand=True,
            accept_all_inputs=True,
            inputs=[
                _RunSocket.Input("run", tooltip="The search so far."),
                io.Image.Input("images", optional=True, tooltip="The last try's pictures."),
            ],
            # The host cannot pass lists out of an expansion, so each output is one value that holds a list.
            outputs=_outputs(are_lists=False),
        )

    @classmethod
    def execute(cls, run: "list[SearchRun]", images: list[Any] | None = None, **asked: list[Any]) -> io.NodeOutput:
        from ..prompt.requests import requests_of

        [searches] = run
        if images is None:
            searches.begin(requests_of(**asked))
        else:
            searches.measure(images)
        if expansion := searches.next_try():
            return io.NodeOutput(*expansion.outputs, expand=expansion.graph)
        return io.NodeOutput(*searches.results())
