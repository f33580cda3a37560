"""Inputs and outputs that several prompt nodes share, and their way into the core."""

from typing import Any

from comfy_api.latest import io

from ...core.selection.limits import DEFAULT_K, GAMMA, MAX_INTENSITY, MAX_K, MAX_WEIGHT, STRATEGIES
from .. import files
from ..sockets import TargetSocket

ALIASES = ["emotion", "mood", "feeling", "valence", "arousal"]
EMOTION_HELP = "A name (awe), a mix (70% joy + 30% calm), or valence and arousal from 0 to 1 (0.8, 0.3)."


def rare(kind: Any, name: str, tooltip: str, **settings: Any) -> Any:
    """A widget that is folded away on the node, and that an API call may leave out."""
    return kind.Input(name, tooltip=tooltip, optional=True, advanced=True, **settings)


def prompt() -> Any:
    tooltip = "Your prompt. Weights, LoRA tags, embeddings and wildcards stay as you wrote them."
    return io.String.Input("prompt", multiline=True, dynamic_prompts=True, default="a child in a room", tooltip=tooltip)


def parsing() -> list[Any]:
    return [
        rare(io.String, "subject", "Words of the prompt to take as its subject. Empty finds it.", default=""),
        rare(
            io.String,
            "pipeline",
            "Another spaCy pipeline: an installed package, or a folder in models/epig. Empty uses the pack's own.",
            default="",
        ),
    ]


def steering() -> list[Any]:
    return [
        io.Float.Input(
            "intensity",
            default=1.0,
            min=0.0,
            max=MAX_INTENSITY,
            step=0.1,
            round=0.01,
            optional=True,
            tooltip="How hard to steer: 0 changes nothing, and each third adds one descriptor (at k = 3).",
        ),
        io.Int.Input(
            "variation",
            default=0,
            min=0,
            max=2**31 - 1,
            optional=True,
            tooltip="Change this for other words that aim at the same target. 0 is the best fit.",
        ),
    ]


def choosing(advanced: bool) -> list[Any]:
    """The method's own settings, which only the selector shows unfolded."""
    return [
        io.Combo.Input(
            "strategy",
            options=list(STRATEGIES),
            default=STRATEGIES[0],
            optional=True,
            advanced=advanced,
            tooltip="visual suits words to the subject and adds light and colour. paper is the paper's Algorithm 1.",
        ),
        io.Int.Input(
            "k",
            default=DEFAULT_K,
            min=1,
            max=MAX_K,
            optional=True,
            advanced=advanced,
            tooltip="How many descriptors to choose at intensity 1.",
        ),
        io.Combo.Input(
            "lexicon",
            options=files.choices(files.LEXICONS),
            default=files.BUILT_IN,
            optional=True,
            advanced=advanced,
            tooltip="The pack's pool, or a file in models/epig: NRC VAD, Glasgow, Warriner or your own descriptors.",
        ),
        rare(io.String, "keep", "Words to use whatever else is chosen, with commas between.", default=""),
        rare(io.String, "ban", "Words never to insert, with commas between.", default=""),
    ]


def every_combination() -> Any:
    tooltip = "Lists of different lengths always give every combination. This makes equal ones do so too."
    return rare(io.Boolean, "every_combination", tooltip, default=False)


def gamma() -> Any:
    tooltip = "The paper's γ. It scales the relevance shown, and never changes which words are chosen."
    return rare(io.Float, "gamma", tooltip, default=GAMMA, min=0.01, max=100.0, step=0.1, round=0.01)


def inserting(advanced: bool) -> list[Any]:
    return [
        io.Boolean.Input(
            "context_words",
            default=False,
            optional=True,
            advanced=advanced,
            tooltip="Also put the paper strategy's context words into the stimulus: 'in a gloomy room'.",
        ),
        io.Boolean.Input(
            "phrases",
            default=True,
            optional=True,
            advanced=advanced,
            tooltip="Add the visual strategy's phrases for light, colour, composition and atmosphere.",
        ),
        rare(
            io.Float,
            "weight",
            "A prompt weight for the inserted words. 1 writes no weight syntax; some text encoders ignore it.",
            default=1.0,
            min=0.05,
            max=MAX_WEIGHT,
            step=0.05,
            round=0.01,
        ),
        rare(io.Boolean, "replace_clashes", "Replace your own words where they oppose the target.", default=False),
    ]


def prompt_outputs() -> list[Any]:
    """Lists with an item for each result, so that the scorer labels every image rightly."""
    return [
        io.String.Output("enriched", is_output_list=True, tooltip="The final prompt, for CLIP Text Encode."),
        io.String.Output(
            "negative", is_output_list=True, tooltip="Words for the opposite feeling. They have no effect at cfg 1."
        ),
        TargetSocket.Output("target", is_output_list=True, tooltip="The emotion aimed at, for the scorer."),
        io.String.Output("prompt", is_output_list=True, tooltip="The prompt as you wrote it, for the scorer."),
    ]


def for_core(widgets: dict[str, Any]) -> dict[str, Any]:
    """Widget values as the core takes them: the names of files become paths."""
    settings = dict(widgets)
    if "lexicon" in settings:
        settings["lexicon"] = files.chosen(settings["lexicon"])
    if name := settings.get("pipeline", "").strip():
        from importlib.metadata import entry_points

        is_package = name in entry_points(group="spacy_models").names
        settings["pipeline"] = name if is_package else str(files.resolve(name))
    return settings
