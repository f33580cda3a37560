"""Inputs and outputs that several prompt nodes share, and their way into the core."""

from collections.abc import Mapping
from typing import Any

from comfy_api.latest import io

from ...core.settings import SETTINGS, Setting, Settings, Value
from .. import files
from ..sockets import TargetSocket

ALIASES = ["emotion", "mood", "feeling", "valence", "arousal"]
EMOTION_HELP = "A name (awe), a mix (70% joy + 30% calm), or valence and arousal from 0 to 1 (0.8, 0.3)."
_STORY_HELP = "For each character: father = anger; daughter = sadness. For a change in a video: calm -> fear."
WHOLE_EMOTION_HELP = f"{EMOTION_HELP} {_STORY_HELP}"
_LARGEST_WHOLE_NUMBER = 2**31 - 1  # that a widget offers


def prompt() -> Any:
    tooltip = "Your prompt. Weights, LoRA tags, embeddings and wildcards stay as you wrote them."
    return io.String.Input("prompt", multiline=True, dynamic_prompts=True, default="a child in a room", tooltip=tooltip)


def shown(name: str) -> Any:
    """The widget for a setting. An API call may leave it out."""
    return _widget(SETTINGS[name], advanced=False)


def folded(name: str) -> Any:
    """The widget for a setting, under the node's advanced inputs."""
    return _widget(SETTINGS[name], advanced=True)


def _widget(setting: Setting, advanced: bool) -> Any:
    tooltip = f"{setting.help} Files and folders go in models/{files.KEY}." if setting.is_file else setting.help
    common = {"id": setting.name, "tooltip": tooltip, "optional": True, "advanced": advanced}
    if setting.name == "lexicon":
        return io.Combo.Input(options=files.choices(files.LEXICONS), default=files.BUILT_IN, **common)
    if setting.kind is bool:
        return io.Boolean.Input(default=setting.default, **common)
    if setting.kind is int:
        largest = min(setting.high, _LARGEST_WHOLE_NUMBER)
        return io.Int.Input(default=setting.default, min=setting.low, max=largest, **common)
    if setting.kind is float:
        limits = {"min": setting.low, "max": setting.high, "step": setting.increment, "round": 0.01}
        return io.Float.Input(default=setting.default, **limits, **common)
    if setting.kind is tuple:
        return io.String.Input(default=", ".join(setting.default), **common)
    if setting.choices:
        return io.Combo.Input(options=list(setting.choices), default=setting.default, **common)
    return io.String.Input(default=setting.default, **common)


def every_combination() -> Any:
    tooltip = "Lists of different lengths always give every combination. This makes equal ones do so too."
    return io.Boolean.Input("every_combination", default=False, tooltip=tooltip, optional=True, advanced=True)


def prompt_outputs() -> list[Any]:
    """Lists with an item for each result, so that the scorer labels every image rightly."""
    return [
        io.String.Output("enriched", is_output_list=True, tooltip="The final prompt, for CLIP Text Encode."),
        io.String.Output(
            "negative", is_output_list=True, tooltip="The opposite feeling's cues. They have no effect at cfg 1."
        ),
        TargetSocket.Output("target", is_output_list=True, tooltip="The emotion aimed at, for the scorer."),
        io.String.Output("prompt", is_output_list=True, tooltip="The prompt as you wrote it, for the scorer."),
    ]


def settings_from(widgets: Mapping[str, Value]) -> Settings:
    """The settings among a node's values. The names of files become paths inside models/epig."""
    values = {name: value for name, value in widgets.items() if name in SETTINGS}
    if "lexicon" in values:
        values["lexicon"] = files.chosen(str(values["lexicon"]))
    if name := str(values.get("pipeline", "")).strip():
        from importlib.metadata import entry_points

        is_package = name in entry_points(group="spacy_models").names
        values["pipeline"] = name if is_package else str(files.resolve(name))
    return Settings.of(**values)
