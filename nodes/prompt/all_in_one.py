"""The node that goes from a prompt and an emotion to the final prompt."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ...core.settings import Value
from ...errors import EpigError, quoted
from .. import files
from ..sockets import TargetSocket
from . import inputs
from .cards import prompt_card

if TYPE_CHECKING:
    from ...core.emotion import Target


class EmotionPrompt(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionPrompt",
            display_name="Emotion Prompt (EPIG)",
            category="EPIG",
            description="Directs face, light, colour and camera in your prompt to show an emotion. Start here.",
            search_aliases=[*inputs.ALIASES, "enrich", "atmosphere"],
            has_intermediate_output=True,
            is_input_list=True,
            inputs=[
                inputs.prompt(),
                io.String.Input("emotion", default="joy", tooltip=inputs.WHOLE_EMOTION_HELP),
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
        from ...core.enrich import enrich_with
        from .requests import requests_of

        requests = requests_of(prompt, emotion, target, every_combination, **settings)
        results, targets = [enrich_with(*request) for request in requests], [request.target for request in requests]
        return io.NodeOutput(
            [result.enriched for result in results],
            [result.negative for result in results],
            targets,
            [result.prompt for result in results],
            ui={"epig": list(map(prompt_card, results))},
        )


def preview(values: Mapping[str, Any]) -> dict[str, Any]:
    """The card of a run with these widget values."""
    from ...core.enrich import enrich_with

    if not all(isinstance(values.get(name), str) for name in ("prompt", "emotion")):
        raise EpigError("A preview needs a prompt and an emotion, both as text.")
    # Before a run, the host checks that a combo's value is on its list.
    if (lexicon := values.get("lexicon", files.BUILT_IN)) not in files.choices(files.LEXICONS):
        raise EpigError(f"The lexicon {quoted(lexicon)} is not in ComfyUI's models/{files.KEY} folder. Choose another.")
    return prompt_card(enrich_with(values["prompt"], values["emotion"], inputs.settings_from(values)))
