"""The node that sets how strongly, when and where the emotion applies."""

from typing import Any

from comfy_api.latest import io

from ...errors import EpigError
from .combinations import combinations
from .inputs import ALIASES


class EmotionGuidance(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionGuidance",
            display_name="Emotion Guidance (EPIG)",
            category="EPIG",
            description="Moves smoothly from the plain prompt's picture to the enriched one's, with any model. It "
            "costs two evaluations a step, except at strength 0 and 1.",
            search_aliases=[*ALIASES, "strength", "slider", "conditioning", "region"],
            is_input_list=True,
            inputs=[
                # A bypass passes the first input on.
                io.Conditioning.Input("plain", tooltip="The prompt as you wrote it, encoded; or another such node."),
                io.Conditioning.Input("enriched", tooltip="The enriched prompt, encoded in the same way."),
                io.Float.Input(
                    "strength",
                    default=1.0,
                    min=-5.0,
                    max=5.0,
                    step=0.05,
                    round=0.01,
                    tooltip="0 is the plain picture and 1 the enriched one. Above 1 exaggerates; below 0 reverses.",
                ),
                io.Float.Input(
                    "start",
                    default=0.0,
                    min=0.0,
                    max=1.0,
                    step=0.05,
                    round=0.01,
                    tooltip="The share of the steps that run on the plain prompt, so that the composition holds.",
                ),
                io.Mask.Input("mask", optional=True, tooltip="The emotion applies only where this is white."),
            ],
            outputs=[
                io.Conditioning.Output(is_output_list=True, tooltip="For the sampler's or the guider's positive."),
                io.String.Output("label", is_output_list=True, tooltip="The strength, as a caption for Labelled Grid."),
            ],
        )

    @classmethod
    def execute(
        cls,
        plain: list[Any],
        enriched: list[Any],
        strength: list[float],
        start: list[float],
        mask: list[Any] | None = None,
    ) -> io.NodeOutput:
        from ...core.guidance import guide

        if len({len(plain), len(enriched)} - {1}) > 1:
            raise EpigError(
                f"There are {len(plain)} plain prompts for {len(enriched)} enriched ones. "
                "Encode Emotion Prompt's prompt output for plain: it has an item for each."
            )
        lists = {"plain": plain, "enriched": enriched, "mask": mask or [None], "strength": strength, "start": start}
        jobs = combinations(lists, pair_equal=True)
        label = "strength {strength:g}, start {start:g}" if len(start) > 1 else "strength {strength:g}"
        return io.NodeOutput([guide(**job) for job in jobs], [label.format(**job) for job in jobs])
