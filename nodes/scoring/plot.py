"""The node that draws scored images on the plane."""

from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ..sockets import ScoresSocket, TargetSocket
from .lists import check_scored, paired
from .managed import Progress

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.scoring.score import Score


class AffectPlot(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_AffectPlot",
            display_name="Affect Plot (EPIG)",
            category="EPIG",
            description="Draws the valence–arousal plane, with the target, and a dot and a thumbnail for each image.",
            search_aliases=["emotion", "mood", "chart", "scatter", "valence", "arousal"],
            is_input_list=True,
            inputs=[
                io.Image.Input("images", tooltip="The images to place. A list of batches goes on one plot."),
                ScoresSocket.Input("scores", tooltip="The scorer's output for these same images."),
                io.Int.Input(
                    "size", default=1024, min=256, max=4096, step=8, advanced=True, tooltip="The plot's side in pixels."
                ),
                TargetSocket.Input("target", optional=True, tooltip="Overrules the target given to the scorer."),
            ],
            outputs=[io.Image.Output("plot", tooltip="The plot, to preview or save.")],
        )

    @classmethod
    def execute(
        cls, images: list[Any], scores: "list[tuple[Score, ...]]", size: list[int], target: "list[Target] | None" = None
    ) -> io.NodeOutput:
        from ...core.scoring.images import as_batch, pictures
        from ...core.scoring.plot import plot_plane
        from ...core.scoring.score import aimed_at

        jobs = paired(images=images, scores=scores, target=target)
        for batch, measured, _ in jobs:
            check_scored(batch, measured)
        every = [aimed_at(each, goal) for _, measured, goal in jobs for each in measured]
        frames = Progress(len(every)).over(pictures(job[0] for job in jobs))
        return io.NodeOutput(as_batch(plot_plane(frames, every, size[0])))
