"""The node that measures the emotion of images."""

import json
from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ...core.scoring.models import DEFAULT_MODEL, MODELS, SCORERS
from ..sockets import ScoresSocket, TargetSocket, card
from .lists import paired
from .managed import Progress, managed_clip

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.scoring.score import Score

_HEADINGS = {
    "image": "image",
    "prompt": "prompt",
    "emotion": "target",
    "valence": "valence",
    "arousal": "arousal",
    "valence_error": "V error",
    "arousal_error": "A error",
    "clip_score": "CLIPScore",
}
_MOST_ROWS = 200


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
                io.Combo.Input(
                    "scorer",
                    options=list(SCORERS),
                    default=SCORERS[0],
                    tooltip="calibrated is fitted to people's ratings. paper is the paper's two-anchor scorer.",
                ),
                io.Combo.Input(
                    "model",
                    options=list(MODELS),
                    default=DEFAULT_MODEL,
                    advanced=True,
                    tooltip="Downloaded on first use. ViT-B/32 is 605 MB. ViT-L/14 is 1.7 GB, slower and better.",
                ),
                TargetSocket.Input("target", optional=True, tooltip="The emotion aimed at. Adds the errors."),
                io.String.Input(
                    "prompt", optional=True, force_input=True, tooltip="The prompt before enrichment. Adds CLIPScore."
                ),
            ],
            outputs=[
                ScoresSocket.Output("scores", is_output_list=True, tooltip="Every image's score, to pick or plot by."),
                TargetSocket.Output(
                    "emotion", is_output_list=True, tooltip="The batch's mean emotion, as a target for other prompts."
                ),
                io.Float.Output("valence", is_output_list=True, tooltip="The batch's mean: 0 unpleasant, 1 pleasant."),
                io.Float.Output("arousal", is_output_list=True, tooltip="The batch's mean: 0 calm, 1 intense."),
                io.String.Output("json", is_output_list=True, tooltip="The batch's scores as JSON, an object each."),
            ],
        )

    @classmethod
    def execute(
        cls,
        images: list[Any],
        scorer: list[str],
        model: list[str],
        target: "list[Target] | None" = None,
        prompt: list[str] | None = None,
    ) -> io.NodeOutput:
        from ...core.scoring.score import measured_emotion, stream_scores

        jobs = paired(images=images, scorer=scorer, model=model, target=target, prompt=prompt)
        progress = Progress(sum(len(job[0]) for job in jobs))
        batches = [
            tuple(progress.over(stream_scores(managed_clip(name), batch, text, goal, kind, both=True)))
            for batch, kind, name, goal, text in jobs
        ]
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


def _card(scores: "list[Score]") -> dict[str, list[Any]]:
    """A table of the scores. A prompt or target that all of them share is said once, or not at all."""
    values = {name: [getattr(each, name) for each in scores] for name in _HEADINGS}
    values["image"] = list(range(len(scores)))
    shared = {name for name in ("prompt", "emotion") if len(set(values[name])) == 1}
    columns = [name for name in _HEADINGS if name not in shared and any(v is not None for v in values[name])]
    rows = [[_cell(values[name][row]) for name in columns] for row in range(min(len(scores), _MOST_ROWS))]
    return card(
        rows=[["target", scores[0].emotion]] if "emotion" in shared and scores[0].emotion else [],
        table={"columns": [_HEADINGS[name] for name in columns], "rows": rows},
        notes=[f"The first {_MOST_ROWS} of {len(scores)} images are shown."] if len(scores) > _MOST_ROWS else [],
    )


def _cell(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    text = "" if value is None else str(value)
    return text if len(text) <= 40 else text[:39] + "…"
