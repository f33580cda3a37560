"""The node that measures the emotion of images."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ..sockets import ScoresSocket, TargetSocket
from . import choice
from .lists import paired
from .managed import Progress, managed_clip
from .tables import cell, table_card

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.scoring.score import Score

_HEADINGS = {
    "number": "image",
    "prompt": "prompt",
    "emotion": "target",
    "valence": "valence",
    "arousal": "arousal",
    "valence_error": "V error",
    "arousal_error": "A error",
    "clip_score": "CLIPScore",
}


class CLIPAffectScorer(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_CLIPAffectScorer",
            display_name="CLIP Affect Scorer (EPIG)",
            category="EPIG",
            description="Measures each image's valence and arousal, its errors from a target, and its CLIPScore.",
            search_aliases=["emotion", "mood", "score", "valence", "arousal", "clipscore", "reference image"],
            is_input_list=True,
            is_output_node=True,
            inputs=[
                io.Image.Input("images", tooltip="The images to measure, of any size."),
                *choice.inputs(),
                TargetSocket.Input("target", optional=True, tooltip="The emotion aimed at. Adds the errors."),
                io.String.Input(
                    "prompt", optional=True, force_input=True, tooltip="The prompt before enrichment. Adds CLIPScore."
                ),
                io.Mask.Input(
                    "mask", optional=True, tooltip="Load Image's mask, so that transparent areas are scored as white."
                ),
            ],
            outputs=[
                ScoresSocket.Output("scores", is_output_list=True, tooltip="Every image's score, to pick or plot by."),
                TargetSocket.Output(
                    "emotion",
                    is_output_list=True,
                    tooltip="The batch's mean emotion and look, as a target for prompts.",
                ),
                io.Float.Output("valence", is_output_list=True, tooltip="The batch's mean: 0 unpleasant, 1 pleasant."),
                io.Float.Output("arousal", is_output_list=True, tooltip="The batch's mean: 0 calm, 1 intense."),
                io.String.Output("json", is_output_list=True, tooltip="The batch's scores as JSON, an object each."),
            ],
        )

    @classmethod
    def fingerprint_inputs(cls, scorer: Sequence[str | None] = (), **_: Any) -> str:
        return choice.fingerprint(scorer)

    @classmethod
    def execute(
        cls,
        images: list[Any],
        scorer: list[str],
        model: list[str],
        target: "list[Target] | None" = None,
        prompt: list[str] | None = None,
        mask: list[Any] | None = None,
    ) -> io.NodeOutput:
        from ...core.scoring.score import measured_emotion, stream_scores

        scorers = [choice.chosen(name) for name in scorer]
        jobs = paired(images=images, scorer=scorers, model=model, target=target, prompt=prompt, mask=mask)
        progress, numbers = Progress(sum(len(job[0]) for job in jobs)), count()
        batches = []
        for batch, chosen, backbone, goal, text, masks in jobs:
            clip = managed_clip(chosen.model_to_use(backbone))
            scores = stream_scores(clip, _masked(batch, masks), text, goal, chosen, every_scorer=True)
            batches.append(tuple(replace(each, number=next(numbers)) for each in progress.over(scores)))
        emotions = [measured_emotion(scores) for scores in batches]
        every = [each for scores in batches for each in scores]
        records = [each.as_dict() | {"batch": number} for number, scores in enumerate(batches) for each in scores]
        return io.NodeOutput(
            batches,
            emotions,
            [emotion.valence for emotion in emotions],
            [emotion.arousal for emotion in emotions],
            [json.dumps([each.as_dict() for each in scores], allow_nan=False) for scores in batches],
            ui={"scores": records, **_card(every)},
        )


def _masked(images: Any, masks: Any) -> Any:
    from ...core.scoring.images import with_masks

    return images if masks is None else with_masks(images, masks)


def _card(scores: "list[Score]") -> dict[str, list[Any]]:
    """A table of the scores. A prompt or target that all of them share is said once, or not at all."""
    values = {name: [getattr(each, name) for each in scores] for name in _HEADINGS}
    shared = {name for name in ("prompt", "emotion") if len(set(values[name])) == 1}
    columns = [name for name in _HEADINGS if name not in shared and any(v is not None for v in values[name])]
    return table_card(
        [_HEADINGS[name] for name in columns],
        [[cell(getattr(each, name)) for name in columns] for each in scores],
        above=[["target", scores[0].emotion]] if "emotion" in shared and scores[0].emotion else [],
    )
