"""What is in each template. build_templates.py lays these out and writes workflows/."""

from dataclasses import dataclass, field
from typing import Any

CHECKPOINT = {
    "name": "sd_xl_turbo_1.0_fp16.safetensors",
    "url": "https://huggingface.co/stabilityai/sdxl-turbo/resolve/main/sd_xl_turbo_1.0_fp16.safetensors",
    "directory": "checkpoints",
}
MODEL_NOTE = (
    f"**Model:** [SDXL-Turbo]({CHECKPOINT['url']}), in `models/checkpoints`. "
    "For another checkpoint, set the steps and cfg that it needs."
)
CLIP_NOTE = "The first run downloads CLIP (605 MB) for the scorer."


@dataclass(frozen=True)
class Node:
    """Its size leaves room for the result, in the taller of the two renderers."""

    key: str
    type: str
    size: tuple[int, int]
    values: dict[str, Any] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # input name: "key.output name"
    title: str = ""
    collapsed: bool = False
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    title: str
    colour: str
    columns: list[list[Node]]


@dataclass(frozen=True)
class Template:
    cover: str  # the key of the node that the thumbnail shows
    groups: list[Group]


def about(heading: str, *paragraphs: str, batch_size: int = 1) -> Group:
    """The note, the checkpoint and, unless `batch_size` is 0, the empty latent."""
    text = "\n\n".join([f"## {heading}", *paragraphs, MODEL_NOTE])
    column = [
        Node("note", "MarkdownNote", (340, 320), {"text": text}, title="How to use it"),
        Node(
            "model",
            "CheckpointLoaderSimple",
            (340, 110),
            {"ckpt_name": CHECKPOINT["name"]},
            properties={"models": [CHECKPOINT]},
        ),
    ]
    if batch_size:
        column += [
            Node("latent", "EmptyLatentImage", (340, 120), {"width": 512, "height": 512, "batch_size": batch_size})
        ]
    return Group("Start here", "#888", [column])


def steering(title: str, *columns: list[Node]) -> Group:
    return Group(title, "#b58b2a", list(columns))


def results(title: str, *columns: list[Node]) -> Group:
    return Group(title, "#4f8a5b", list(columns))


def turbo(source: str = "prompt") -> Group:
    """Text to image with the paper's settings. The seed is fixed, so that only the emotion changes between runs."""
    settings = {
        "seed": 0,
        "control_after_generate": "fixed",
        "steps": 6,
        "cfg": 1.0,
        "sampler_name": "euler_ancestral",
        "scheduler": "simple",
    }
    inputs = {
        "model": "model.MODEL",
        "positive": "positive.CONDITIONING",
        "negative": "negative.CONDITIONING",
        "latent_image": "latent.LATENT",
    }

    def folded(key: str, node_type: str, title: str, **links: str) -> Node:
        return Node(key, node_type, (280, 100), links=links, title=title, collapsed=True)

    column = [
        folded("positive", "CLIPTextEncode", "Encode enriched", clip="model.CLIP", text=f"{source}.enriched"),
        folded("negative", "CLIPTextEncode", "Encode negative", clip="model.CLIP", text=f"{source}.negative"),
        Node("sampler", "KSampler", (280, 280), settings, inputs),
        folded("decode", "VAEDecode", "VAE Decode", samples="sampler.LATENT", vae="model.VAE"),
    ]
    return Group("Sample", "#3f789e", [column])


def emotion_prompt(prompt: str, emotion: str = "joy", target: str = "", height: int = 770) -> Node:
    links = {"target": target} if target else {}
    return Node("prompt", "EPIG_EmotionPrompt", (420, height), {"prompt": prompt, "emotion": emotion}, links)


def save(name: str, images: str = "decode.IMAGE", source: str = "prompt", height: int = 440) -> Node:
    links = {"images": images, "enriched": f"{source}.enriched"}
    return Node("save", "EPIG_SaveImage", (420, height), {"filename_prefix": f"EPIG_{name}"}, links)


def scorer(target: str = "prompt.target", prompt: str = "prompt.prompt", height: int = 270, **values: Any) -> Node:
    links = {"images": "decode.IMAGE", "target": target, "prompt": prompt}
    return Node("scorer", "EPIG_CLIPAffectScorer", (420, height), values, links)


def plot(height: int) -> list[Node]:
    return [
        Node("plot", "EPIG_AffectPlot", (420, 130), links={"images": "decode.IMAGE", "scores": "scorer.scores"}),
        Node("plane", "PreviewImage", (420, height), links={"images": "plot.plot"}, title="Where they landed"),
    ]


def quick_start() -> Template:
    note = about(
        "Quick start",
        "1. Write a prompt.\n"
        "2. Drag the point to a feeling, or type one in **emotion**: `awe`, `70% joy + 30% calm` or `0.8, 0.3`.\n"
        "3. Press **Run**.",
        "The added words are marked on the node. The seed is fixed, so you can compare feelings on one scene.",
        CLIP_NOTE,
    )
    prompt = emotion_prompt("an old fisherman mending nets on a pier", "70% joy + 30% calm")
    result = results("Picture and scores", [save("quick_start"), scorer()])
    return Template("prompt", [note, steering("Prompt and emotion", [prompt]), turbo(), result])


def five_nodes() -> Template:
    note = about(
        "The paper's five steps",
        "1. The **mixer** makes a target.\n"
        "2. The **decomposer** finds the subject.\n"
        "3. The **selector** ranks words.\n"
        "4. The **augmenter** inserts them.\n"
        "5. The **scorer** measures the picture.",
        "These are the paper's settings. Set **strategy** to `visual` and **scorer** to `calibrated` for "
        "the pack's defaults. If a mix inserts nothing, turn on **context_words**.",
        CLIP_NOTE,
    )
    inputs = [
        Node("mixer", "EPIG_EmotionMixer", (340, 520), {"joy": 0, "calm": 0, "sadness": 100, "anxiety": 0}),
        Node("decomposer", "EPIG_PromptDecomposer", (340, 320), {"prompt": "a child in a room"}),
    ]
    words = [
        Node(
            "selector",
            "EPIG_VADDescriptorSelector",
            (340, 400),
            {"strategy": "paper"},
            {"target": "mixer.target", "roles": "decomposer.roles"},
        ),
        Node("augmenter", "EPIG_RoleAwareAugmenter", (340, 360), links={"descriptors": "selector.descriptors"}),
    ]
    measured = scorer("augmenter.target", "augmenter.prompt", scorer="paper")
    result = results("Picture and scores", [save("five_nodes", source="augmenter"), measured])
    return Template("mixer", [note, steering("Prompt and emotion", inputs, words), turbo("augmenter"), result])


def best_of_n() -> Template:
    note = about(
        "Best of N",
        "Renders 8 pictures, scores them, and saves the one nearest to your emotion that still fits the prompt.",
        "**batch_size** sets how many are made, and the picker's **count** how many are kept. "
        "Change the **seed** for a new batch.",
        CLIP_NOTE,
        batch_size=8,
    )
    prompt = emotion_prompt("a lighthouse on a rocky coast", "awe")
    links = {"images": "decode.IMAGE", "scores": "scorer.scores", "latents": "sampler.LATENT"}
    picker = Node("picker", "EPIG_ImagePicker", (420, 270), links=links)
    result = results("Score and pick", [scorer(height=380), *plot(280)], [picker, save("best_of_n", "picker.images")])
    return Template("picker", [note, steering("Prompt and emotion", [prompt]), turbo(), result])


def emotion_grid() -> Template:
    note = about(
        "Emotion grid",
        "Renders one prompt and one seed across the plane, and saves a labelled sheet. "
        "Pleasant is to the right and intense is at the top.",
        "**steps** is the grid's side, so 3 makes 9 pictures. Set **shape** to `path` to go from "
        "**start** to **end** instead.",
    )
    sweep = Node("sweep", "EPIG_EmotionSweep", (340, 400), {"shape": "grid", "steps": 3})
    prompt = emotion_prompt("a street in a small town", target="sweep.targets", height=770)
    links = {"images": "decode.IMAGE", "labels": "sweep.labels", "columns": "sweep.columns"}
    sheet = [
        Node("grid", "EPIG_LabelledGrid", (560, 120), {"cell_size": 512}, links),
        Node("save", "SaveImage", (560, 640), {"filename_prefix": "EPIG_emotion_grid"}, {"images": "grid.grid"}),
    ]
    return Template(
        "sweep", [note, steering("Prompt and emotions", [sweep], [prompt]), turbo(), results("Sheet", sheet)]
    )


def reference_mood() -> Template:
    note = about(
        "Mood from a picture",
        "Upload a reference. The first scorer measures its valence and arousal, and they become your prompt's target.",
        "Only the mood carries over; the subject, style and colours do not. "
        "The second scorer shows how near the result came.",
        CLIP_NOTE,
    )
    reference = [
        Node("image", "LoadImage", (340, 440), {"image": "example.png"}, title="Reference picture"),
        Node("mood", "EPIG_CLIPAffectScorer", (340, 270), links={"images": "image.IMAGE"}, title="Its mood (EPIG)"),
    ]
    prompt = emotion_prompt("a kitchen in an old farmhouse", target="mood.emotion", height=490)
    result = results("Picture and scores", [save("reference_mood"), scorer()])
    return Template("mood", [note, steering("Reference and prompt", reference, [prompt]), turbo(), result])


def benchmark() -> Template:
    note = about(
        "The paper's benchmark",
        "10 prompts × 4 emotions × 4 methods × 5 seeds: 800 rows from 650 pictures. Turn on **quick** to try it first.",
        "Each picture is saved in `output/epig` as it is made. After an interrupt, press **Run** again to resume.",
        "The results table and a link to the report appear on the node.",
        CLIP_NOTE,
        batch_size=0,
    )
    links = {"model": "model.MODEL", "clip": "model.CLIP", "vae": "model.VAE"}
    node = Node("benchmark", "EPIG_Benchmark", (760, 760), links=links)
    return Template("benchmark", [note, results("Benchmark", [node])])


TEMPLATES = {
    make.__name__: make() for make in (quick_start, five_nodes, best_of_n, emotion_grid, reference_mood, benchmark)
}
