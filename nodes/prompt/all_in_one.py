"""The node that goes from a prompt and an emotion to the final prompt."""

from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from .. import files
from ..sockets import TargetSocket, card
from . import inputs

if TYPE_CHECKING:
    from ...core.emotion import Target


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
            inputs=[
                inputs.prompt(),
                io.String.Input("emotion", default="joy", tooltip=inputs.EMOTION_HELP),
                TargetSocket.Input(
                    "target", optional=True, tooltip="From a mixer, sweep or scorer. It overrules the emotion text."
                ),
                *inputs.steering(),
                *inputs.choosing(advanced=True),
                *inputs.inserting(advanced=True),
                *inputs.parsing(),
            ],
            outputs=[
                *inputs.prompt_outputs(),
                TargetSocket.Output("target", tooltip="The emotion aimed at, for the scorer."),
                io.String.Output("prompt", tooltip="The prompt as you wrote it, for the scorer."),
            ],
        )

    @classmethod
    def fingerprint_inputs(cls, lexicon: str | None = None, **_: Any) -> str:
        return files.fingerprint(lexicon)

    @classmethod
    def execute(cls, prompt: str, emotion: str, target: "Target | None" = None, **widgets: Any) -> io.NodeOutput:
        from ...core.emotion import as_target
        from ...core.enrich import enrich

        target = target or as_target(emotion)
        result = enrich(prompt, target, **inputs.for_core(widgets))
        rows = [["target", target.label], ["subject", result.subject]]
        shown = card(text=result.enriched, spans=result.spans, rows=rows, notes=result.notes)
        return io.NodeOutput(result.enriched, result.negative, target, prompt, ui=shown)
