"""Nodes that make targets."""

from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from ..sockets import TargetSocket, card
from .inputs import ALIASES, EMOTION_HELP, WHOLE_EMOTION_HELP

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.emotion_list import Line


def _target_outputs() -> list[Any]:
    return [
        TargetSocket.Output("target", tooltip="The emotion to aim at."),
        io.Float.Output("valence", tooltip="From 0 (unpleasant) to 1 (pleasant)."),
        io.Float.Output("arousal", tooltip="From 0 (still) to 1 (intense)."),
    ]


def _target_result(target: "Target") -> io.NodeOutput:
    rows = [["target", target.label], ["valence, arousal", f"{target.valence:.3f}, {target.arousal:.3f}"]]
    return io.NodeOutput(target, target.valence, target.arousal, ui=card(rows=rows))


class EmotionMixer(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        weights = {
            "joy": (70.0, "pleasant and intense"),
            "calm": (30.0, "pleasant and still"),
            "sadness": (0.0, "unpleasant and still"),
            "anxiety": (0.0, "unpleasant and intense"),
        }
        return io.Schema(
            node_id="EPIG_EmotionMixer",
            display_name="Emotion Mixer (EPIG)",
            category="EPIG",
            description="Mixes joy, calm, sadness and anxiety into one target. Only the weights' ratios matter.",
            search_aliases=[*ALIASES, "blend"],
            has_intermediate_output=True,
            inputs=[
                io.Float.Input(
                    name, default=value, min=0.0, max=100.0, step=1.0, round=0.01, tooltip=f"How much {name}: {place}."
                )
                for name, (value, place) in weights.items()
            ],
            outputs=_target_outputs(),
        )

    @classmethod
    def execute(cls, joy: float, calm: float, sadness: float, anxiety: float) -> io.NodeOutput:
        from ...core.emotion import mix

        return _target_result(mix([("joy", joy), ("calm", calm), ("sadness", sadness), ("anxiety", anxiety)]))


class EmotionPad(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionPad",
            display_name="Emotion Pad (EPIG)",
            category="EPIG",
            description="Makes a target from a point on the valence–arousal plane, an emotion's name or a mix.",
            search_aliases=[*ALIASES, "target"],
            has_intermediate_output=True,
            inputs=[io.String.Input("emotion", default="awe", tooltip=WHOLE_EMOTION_HELP)],
            outputs=_target_outputs(),
        )

    @classmethod
    def execute(cls, emotion: str) -> io.NodeOutput:
        from ...core.emotion import as_target

        return _target_result(as_target(emotion))


class EmotionSweep(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionSweep",
            display_name="Emotion Sweep (EPIG)",
            category="EPIG",
            description="Makes a list of targets, a path or a grid. The nodes after it run once for each.",
            search_aliases=[*ALIASES, "grid", "xy plot", "interpolate"],
            has_intermediate_output=True,
            inputs=[
                io.Combo.Input(
                    "shape", options=["path", "grid"], tooltip="A path from start to end, or a grid over the plane."
                ),
                io.Int.Input("steps", default=3, min=2, max=32, tooltip="Targets on the path, or on each grid side."),
                io.String.Input("start", default="sadness", tooltip=f"Where a path starts. {EMOTION_HELP}"),
                io.String.Input("end", default="joy", tooltip=f"Where a path ends. {EMOTION_HELP}"),
            ],
            outputs=[
                TargetSocket.Output("targets", is_output_list=True, tooltip="In order; a grid's top row comes first."),
                io.String.Output("labels", is_output_list=True, tooltip="A caption for each target."),
                io.Int.Output("columns", tooltip="The number of targets in a row, for laying out the images."),
            ],
        )

    @classmethod
    def execute(cls, shape: str, steps: int, start: str, end: str) -> io.NodeOutput:
        from ...core.emotion import caption, grid, path

        targets = grid(steps) if shape == "grid" else path(start, end, steps)
        labels = [caption(target) for target in targets]
        shown = card(rows=[[str(number), label] for number, label in enumerate(labels, 1)])
        return io.NodeOutput(targets, labels, steps, ui=shown)


class EmotionList(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_EmotionList",
            display_name="Emotion List (EPIG)",
            category="EPIG",
            description="Makes a list of targets from a line each, for a sheet of expressions or a storyboard.",
            search_aliases=[*ALIASES, "expression sheet", "storyboard", "arc", "lines"],
            has_intermediate_output=True,
            inputs=[
                io.String.Input(
                    "lines",
                    multiline=True,
                    dynamic_prompts=True,
                    default="joy\nsadness\nanger\nfear",
                    placeholder="On each line: an emotion, or prompt | emotion",
                    tooltip=f"On each line, an emotion or prompt | emotion. {WHOLE_EMOTION_HELP}",
                )
            ],
            outputs=[
                TargetSocket.Output("targets", is_output_list=True, tooltip="A target for each line, in order."),
                io.String.Output("labels", is_output_list=True, tooltip="Each line's emotion, as a caption."),
                io.String.Output("prompts", is_output_list=True, tooltip="Each line's prompt; empty if it has none."),
            ],
        )

    @classmethod
    def execute(cls, lines: str) -> io.NodeOutput:
        from ...core.emotion_list import read_lines

        read = read_lines(lines)
        targets, labels = [line.target for line in read], [line.emotion for line in read]
        return io.NodeOutput(targets, labels, [line.prompt for line in read], ui=_list_card(read))


def _list_card(lines: "list[Line]") -> dict[str, list[Any]]:
    rows = [[line.number, line.emotion, f"{line.target.valence:.2f}", f"{line.target.arousal:.2f}"] for line in lines]
    bare = [str(line.number) for line in lines if not line.prompt]
    notes = [f"These lines give an empty prompt: {', '.join(bare)}."] if 0 < len(bare) < len(lines) else []
    return card(table={"columns": ["line", "emotion", "valence", "arousal"], "rows": rows}, notes=notes)
