"""The node that keeps the images nearest to the target."""

from typing import TYPE_CHECKING, Any

from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker

from ..sockets import ScoresSocket, TargetSocket
from .lists import check_scored, paired
from .tables import cell, table_card

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.scoring.pick import Pick
    from ...core.scoring.score import Score


class ImagePicker(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_ImagePicker",
            display_name="Image Picker (EPIG)",
            category="EPIG",
            description="Keeps the images of a batch that are nearest to the target emotion and true to the prompt.",
            search_aliases=["emotion", "mood", "best of n", "select", "rank", "filter"],
            is_input_list=True,
            has_intermediate_output=True,
            inputs=[
                io.Image.Input("images", tooltip="The batch to choose from."),
                ScoresSocket.Input("scores", tooltip="The scorer's output for these same images."),
                io.Int.Input("count", default=1, min=1, max=4096, tooltip="How many to keep from each batch."),
                io.Float.Input(
                    "clip_weight",
                    default=1.0,
                    min=0.0,
                    max=100.0,
                    step=0.1,
                    tooltip="How much CLIPScore counts against the distance from the target. 0 goes by emotion alone.",
                ),
                io.Latent.Input("latents", optional=True, tooltip="The images' latents, to refine the winners."),
                TargetSocket.Input("target", optional=True, tooltip="Overrules the target given to the scorer."),
            ],
            outputs=[
                io.Image.Output("images", is_output_list=True, tooltip="The chosen images, best first."),
                io.Latent.Output("latents", is_output_list=True, tooltip="Their latents, if latents are connected."),
                io.Int.Output("indices", is_output_list=True, tooltip="A list of their positions, counted from 0."),
                ScoresSocket.Output("scores", is_output_list=True, tooltip="Their scores."),
            ],
        )

    @classmethod
    def execute(
        cls,
        images: list[Any],
        scores: "list[tuple[Score, ...]]",
        count: list[int],
        clip_weight: list[float],
        latents: list[dict[str, Any]] | None = None,
        target: "list[Target] | None" = None,
    ) -> io.NodeOutput:
        from ...core.scoring.pick import pick, rank

        jobs = paired(
            images=images, scores=scores, count=count, clip_weight=clip_weight, latents=latents, target=target
        )
        kept_images, kept_latents, kept_scores = [], [], []
        chosen: list[int] = []
        rows: list[list[str]] = []
        for batch, measured, wanted, weight, latent, goal in jobs:
            check_scored(batch, measured)
            picks = pick(measured, wanted, weight, goal)
            indices = [one.index for one in picks]
            kept_images.append(batch[indices])
            kept_latents.append(_select(latent, indices, batch))
            kept_scores.append(tuple(one.score for one in picks))
            chosen += indices
            rows += [_row(one, kept=place < wanted) for place, one in enumerate(rank(measured, weight, goal))]
        shown = table_card(["image", "distance", "CLIPScore", "combined", "kept"], rows)
        return io.NodeOutput(kept_images, kept_latents, chosen, kept_scores, ui={"indices": chosen, **shown})


def _row(candidate: "Pick", kept: bool) -> list[str]:
    number = candidate.index if candidate.score.number is None else candidate.score.number
    values = (number, candidate.distance, candidate.score.clip_score, candidate.combined)
    return [*map(cell, values), "✓" if kept else ""]


def _select(latent: dict[str, Any] | None, indices: list[int], images: Any) -> Any:
    """The chosen latents, with their masks, and the batch positions that give them the same noise again."""
    if latent is None:
        return ExecutionBlocker("The Image Picker has no latents to pass on. Connect the sampler's to its input.")
    check_scored(images, latent["samples"], "latents")
    positions = latent.get("batch_index", range(len(images)))
    chosen = latent | {"samples": latent["samples"][indices], "batch_index": [positions[i] for i in indices]}
    if (mask := latent.get("noise_mask")) is not None and mask.ndim > 2:
        chosen["noise_mask"] = mask[[index % len(mask) for index in indices]]  # the host cycles a short one
    return chosen
