"""The node that goes from a prompt and an emotion to the final prompt."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ...core.settings import Value
from .. import files
from ..sockets import TargetSocket
from . import inputs
from .combinations import combinations

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.enrich import Enrichment


class EmotionPrompt(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionPrompt",
            display_name="Emotion Prompt (EPIG)",
            category="EPIG",
            description="Adds words to your prompt that steer the picture towards an emotion. Start with this node.",
            search_aliases=[*inputs.ALIASES, "enrich", "atmosphere"],
            has_intermediate_output=True,
            is_input_list=True,
            inputs=[
                inputs.prompt(),
                io.String.Input("emotion", default="joy", tooltip=inputs.EMOTION_HELP),
                TargetSocket.Input(
                    "target", optional=True, tooltip="From a mixer, sweep or scorer. It overrules the emotion text."
                ),
                inputs.shown("intensity"),
                inputs.shown("variation"),
                inputs.folded("strategy"),
                inputs.folded("k"),
                inputs.folded("lexicon"),
                inputs.folded("keep"),
                inputs.folded("ban"),
                inputs.folded("context_words"),
                inputs.folded("phrases"),
                inputs.folded("weight"),
                inputs.folded("replace_clashes"),
                inputs.folded("subject"),
                inputs.folded("pipeline"),
                inputs.every_combination(),
                inputs.shown("dialect"),
                inputs.folded("channels"),
            ],
            outputs=inputs.prompt_outputs(),
        )

    @classmethod
    def fingerprint_inputs(cls, lexicon: Sequence[str | None] = (), **_: Any) -> str:
        return " ".join(map(files.fingerprint, lexicon))

    @classmethod
    def execute(
        cls,
        prompt: list[str],
        emotion: list[str],
        target: "list[Target] | None" = None,
        every_combination: Sequence[bool] = (False,),
        **settings: list[Value],
    ) -> io.NodeOutput:
        from ...core.emotion import as_target
        from ...core.enrich import enrich_with

        lists: dict[str, list[Any]] = {
            "prompt": prompt,
            "emotion": target or [as_target(text) for text in emotion],
            **settings,
        }
        jobs = combinations(lists, pair_equal=not every_combination[0])
        results = [enrich_with(job["prompt"], job["emotion"], inputs.settings_from(job)) for job in jobs]
        return io.NodeOutput(
            [result.enriched for result in results],
            [result.negative for result in results],
            [job["emotion"] for job in jobs],
            [result.prompt for result in results],
            ui={"epig": [_card(result) for result in results]},
        )


def _card(result: "Enrichment") -> dict[str, Any]:
    rows = [["target", result.emotion], ["subject", result.subject]]
    return {"text": result.enriched, "spans": result.spans, "rows": rows, "notes": result.notes}
