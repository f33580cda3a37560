"""What is in each template. build_templates.py lays these out and writes workflows/."""

from dataclasses import dataclass, field, replace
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
SHEET_NOTE = "The saved sheet holds every picture's final prompt."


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
    cover: str  # the keys of the nodes that the thumbnail shows, with spaces between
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


def folded(key: str, node_type: str, title: str, **links: str) -> Node:
    return Node(key, node_type, (280, 100), links=links, title=title, collapsed=True)


def encode(key: str, title: str, text: str) -> Node:
    return folded(key, "CLIPTextEncode", title, clip="model.CLIP", text=text)


def sampler(key: str = "sampler", positive: str = "positive", latent: str = "latent", **values: Any) -> Node:
    """The paper's settings. The seed is fixed, so that only the emotion changes between runs."""
    settings = {
        "seed": 0,
        "control_after_generate": "fixed",
        "steps": 6,
        "cfg": 1.0,
        "sampler_name": "euler_ancestral",
        "scheduler": "simple",
    }
    links = {
        "model": "model.MODEL",
        "positive": f"{positive}.CONDITIONING",
        "negative": "negative.CONDITIONING",
        "latent_image": f"{latent}.LATENT",
    }
    return Node(key, "KSampler", (280, 280), settings | values, links)


def decode(key: str = "decode", samples: str = "sampler") -> Node:
    return folded(key, "VAEDecode", "VAE Decode", samples=f"{samples}.LATENT", vae="model.VAE")


def sampling(title: str, *columns: list[Node]) -> Group:
    return Group(title, "#3f789e", list(columns))


def turbo(source: str = "prompt", **values: Any) -> Group:
    encoders = [
        encode("positive", "Encode enriched", f"{source}.enriched"),
        encode("negative", "Encode negative", f"{source}.negative"),
    ]
    return sampling("Sample", [*encoders, sampler(**values), decode()])


def emotion_prompt(typed: str, emotion: str = "joy", height: int = 880, **links: str) -> Node:
    """It stands alone in its column, so that its advanced inputs unfold over nothing."""
    return Node("prompt", "EPIG_EmotionPrompt", (420, height), {"prompt": typed, "emotion": emotion}, links)


def save(name: str, images: str = "decode.IMAGE", source: str = "prompt", height: int = 440) -> Node:
    links = {"images": images, "enriched": f"{source}.enriched"}
    return Node("save", "EPIG_SaveImage", (420, height), {"filename_prefix": f"EPIG_{name}"}, links)


def scorer(images: str = "decode.IMAGE", source: str = "prompt", height: int = 310, **values: Any) -> Node:
    links = {"images": images, "target": f"{source}.target", "prompt": f"{source}.prompt"}
    return Node("scorer", "EPIG_CLIPAffectScorer", (420, height), values, links)


def plot(height: int) -> list[Node]:
    return [
        Node("plot", "EPIG_AffectPlot", (420, 130), links={"images": "decode.IMAGE", "scores": "scorer.scores"}),
        Node("plane", "PreviewImage", (420, height), links={"images": "plot.plot"}, title="Where they landed"),
    ]


def sheet(name: str, labels: str, columns: int | str, width: int = 560, height: int = 640) -> Group:
    """`columns` is a number, or the output that gives it."""
    values, links = {"cell_size": 512}, {"images": "decode.IMAGE", "labels": labels}
    if isinstance(columns, str):
        links["columns"] = columns
    else:
        values["columns"] = columns
    grid = Node("grid", "EPIG_LabelledGrid", (width, 120), values, links)
    return results("Sheet", [grid, replace(save(name, "grid.grid"), size=(width, height))])


def quick_start() -> Template:
    note = about(
        "Quick start",
        "1. Write a prompt.\n"
        "2. Drag the point to a feeling, or type one in **emotion**: `cozy`, `70% joy + 30% calm` or `0.8, 0.3`.\n"
        "3. Click a cue on the node to swap or ban it.\n"
        "4. Press **Run**.",
        "The seed is fixed, so you can compare feelings on one scene.",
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
        "These are the paper's settings; a new node has the pack's own. "
        "If a mix inserts nothing, turn on **context_words**.",
        CLIP_NOTE,
    )
    inputs = [
        Node("mixer", "EPIG_EmotionMixer", (340, 520), {"joy": 0, "calm": 0, "sadness": 100, "anxiety": 0}),
        Node("decomposer", "EPIG_PromptDecomposer", (340, 320), {"prompt": "a child in a room"}),
    ]
    links = {"target": "mixer.target", "roles": "decomposer.roles"}
    selector = Node("selector", "EPIG_VADDescriptorSelector", (340, 450), {"strategy": "paper"}, links)
    augmenter = Node("augmenter", "EPIG_RoleAwareAugmenter", (340, 450), links={"descriptors": "selector.descriptors"})
    measured = scorer(source="augmenter", scorer="paper")
    result = results("Picture and scores", [save("five_nodes", source="augmenter"), measured])
    steps = steering("Prompt and emotion", inputs, [selector], [augmenter])
    return Template("mixer decomposer augmenter", [note, steps, turbo("augmenter"), result])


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
    picker = Node("picker", "EPIG_ImagePicker", (420, 420), links=links)
    result = results("Score and pick", [scorer(height=420), *plot(280)], [picker, save("best_of_n", "picker.images")])
    return Template("scorer picker", [note, steering("Prompt and emotion", [prompt]), turbo(), result])


def search() -> Template:
    note = about(
        "Search",
        "Scores the picture, and renders it again with words that lean against the miss. It stops when a picture is "
        "**within** that distance of your emotion, or after **tries** renders, and saves the best.",
        "The node shows each try. To add it to a workflow of your own, put it after VAE Decode.",
        CLIP_NOTE,
    )
    prompt = emotion_prompt("a boy waiting at a bus stop", "sadness")
    node = Node(
        "search", "EPIG_EmotionSearch", (440, 860), links={"images": "decode.IMAGE", "enriched": "prompt.enriched"}
    )
    result = results("Search and save", [node], [save("search", "search.images", source="search")])
    return Template("search", [note, steering("Prompt and emotion", [prompt]), turbo(), result])


def emotion_grid() -> Template:
    note = about(
        "Emotion grid",
        "Renders one prompt and one seed across the plane, and saves a labelled sheet. "
        "Pleasant is to the right and intense is at the top.",
        "**steps** is the grid's side, so 3 makes 9 pictures. Set **shape** to `path` to go from "
        "**start** to **end** instead.",
        SHEET_NOTE,
    )
    sweep = Node("sweep", "EPIG_EmotionSweep", (340, 400), {"shape": "grid", "steps": 3})
    prompt = emotion_prompt("a street in a small town", target="sweep.targets", height=620)
    groups = [note, steering("Prompt and emotions", [sweep], [prompt]), turbo()]
    return Template("sweep prompt", [*groups, sheet("emotion_grid", "sweep.labels", "sweep.columns")])


def reference_mood() -> Template:
    note = about(
        "Mood from a picture",
        "Upload a reference. The first scorer measures its valence and arousal, and they become your prompt's target.",
        "Its light and colour guide the words too; its subject and style do not. "
        "The second scorer shows how near the result came.",
        CLIP_NOTE,
    )
    links = {"images": "image.IMAGE", "mask": "image.MASK"}
    reference = [
        Node("image", "LoadImage", (340, 440), {"image": "example.png"}, title="Reference picture"),
        Node("mood", "EPIG_CLIPAffectScorer", (340, 310), links=links, title="Its mood (EPIG)"),
    ]
    prompt = emotion_prompt("a kitchen in an old farmhouse", target="mood.emotion", height=640)
    result = results("Picture and scores", [save("reference_mood"), scorer()])
    return Template("image mood prompt", [note, steering("Reference and prompt", reference, [prompt]), turbo(), result])


def strength_strip() -> Template:
    note = about(
        "Strength strip",
        "One seed at seven strengths: 0 is your plain prompt, 1 the enriched one, and above 1 exaggerates.",
        "The first steps run on the plain prompt, to hold the composition. Raise **start** to hold it more firmly, "
        "or lower it to let the feeling change more.",
        "For one picture, unlink **strength** and type a number.",
    )
    strengths = [  # the node shows one decimal
        Node(f"strength{number}", "PrimitiveFloat", (230, 60), {"value": value}, title="Strength")
        for number, value in enumerate((0, 0.2, 0.4, 0.6, 0.8, 1, 1.5))
    ]
    items = {f"inputs.input{number}": f"{each.key}.FLOAT" for number, each in enumerate(strengths)}
    links = {"plain": "plain.CONDITIONING", "enriched": "enriched.CONDITIONING", "strength": "strengths.list"}
    guidance = [
        encode("plain", "Encode plain", "prompt.prompt"),
        encode("enriched", "Encode enriched", "prompt.enriched"),
        Node("guidance", "EPIG_EmotionGuidance", (300, 160), {"start": 0.3}, links),
        Node("strengths", "CreateList", (300, 230), links=items),
    ]
    negative = folded("negative", "CLIPTextEncode", "Empty negative", clip="model.CLIP")  # so that 0 is plain
    groups = [
        note,
        steering("Prompt and emotion", [emotion_prompt("portrait of an old sailor on a pier", "sadness")]),
        steering("Strength", strengths, guidance),
        sampling("Sample", [negative, sampler(positive="guidance"), decode()]),
        sheet("strength_strip", "guidance.label", columns=10, width=900, height=300),
    ]
    return Template("prompt guidance strength6", groups)


def expression_sheet() -> Template:
    note = about(
        "Expression sheet",
        "Describe a character in tags, and list an emotion on each line. One seed renders them all.",
        "A prompt in tags gets tags back. They suit checkpoints trained on booru tags best.",
        "**channels** is `face`, under the advanced inputs. Empty it, and raise **k**, to direct the pose too.",
        SHEET_NOTE,
    )
    lines = Node("list", "EPIG_EmotionList", (300, 440), {"lines": "joy\nsadness\nanger\nfear\nsurprise\ndisgust"})
    character = "1girl, solo, portrait, short hair, green eyes, red scarf, simple background"
    prompt = emotion_prompt(character, height=620, target="list.targets")
    prompt = replace(prompt, values=prompt.values | {"channels": "face", "k": 1})
    groups = [note, steering("Emotions and character", [lines], [prompt]), turbo()]
    return Template("list prompt", [*groups, sheet("expression_sheet", "list.labels", columns=3, height=500)])


def storyboard() -> Template:
    note = about(
        "Storyboard",
        "Write `prompt | emotion` on each line, a panel to a line. Let the emotions rise and fall with the story.",
        "Each panel is rendered alone, so describe the character and the style in the same words every time.",
        SHEET_NOTE,
    )
    panels = [
        ("mending a net in a harbour", "calm"),
        ("watching the horizon from his boat", "unease"),
        ("steering through high waves", "fear"),
        ("clinging to a broken mast", "despair"),
        ("looking at a distant lighthouse", "hope"),
        ("hugging his dog on the pier", "joy"),
    ]
    text = "\n".join(f"film still of an old fisherman {action} | {emotion}" for action, emotion in panels)
    lines = Node("list", "EPIG_EmotionList", (500, 620), {"lines": text})
    prompt = emotion_prompt("", height=620, prompt="list.prompts", target="list.targets")
    groups = [note, steering("Panels and emotions", [lines], [prompt]), turbo()]
    return Template("list prompt", [*groups, sheet("storyboard", "list.labels", columns=3, height=500)])


def change_mood() -> Template:
    note = about(
        "Change a picture's mood",
        "1. Upload a picture.\n2. Say in the prompt what it shows.\n3. Choose a feeling, and press **Run**.",
        "The sampler's **denoise** sets how much is repainted: lower keeps more of the picture, and higher changes "
        "the mood more.",
        CLIP_NOTE,
        batch_size=0,
    )
    scaling = {"upscale_method": "lanczos", "megapixels": 0.25, "resolution_steps": 8}
    picture = [
        Node("image", "LoadImage", (340, 440), {"image": "example.png"}, title="Your picture"),
        Node("scale", "ImageScaleToTotalPixels", (340, 130), scaling, {"image": "image.IMAGE"}),
        folded("latent", "VAEEncode", "VAE Encode", pixels="scale.IMAGE", vae="model.VAE"),
    ]
    prompt = emotion_prompt("a drawing of a girl in a pink dress on a green hill", "sadness")
    result = results("Picture and scores", [save("change_mood"), scorer()])
    groups = [note, steering("Picture and emotion", picture, [prompt]), turbo(denoise=0.6), result]
    return Template("image prompt", groups)


def refinement() -> Template:
    note = about(
        "Refinement",
        "A second, light pass repaints small faults. It has the same enriched prompt, to keep the emotion, and the "
        "two scorers show how well it did. Its **denoise** sets how much is repainted.",
        "It takes the place of the paper's optional refinement, which needs networks of its own.",
        CLIP_NOTE,
    )
    prompt = emotion_prompt("a violinist playing in a metro station", "nostalgia")
    draft = [
        Node("draft", "PreviewImage", (420, 440), links={"images": "decode.IMAGE"}, title="First pass"),
        replace(scorer(), title="Before (EPIG)"),
    ]
    second = [sampler("refiner", latent="sampler", seed=1, steps=2, denoise=0.25), decode("refined", "refiner")]
    after = replace(scorer(images="refined.IMAGE"), key="after", title="After (EPIG)")
    groups = [
        note,
        steering("Prompt and emotion", [prompt]),
        turbo(),
        sampling("Refine", second),
        results("Before and after", draft, [save("refinement", "refined.IMAGE"), after]),
    ]
    return Template("prompt refiner", groups)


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


MAKERS = (
    quick_start,
    five_nodes,
    best_of_n,
    search,
    emotion_grid,
    reference_mood,
    strength_strip,
    expression_sheet,
    storyboard,
    change_mood,
    refinement,
    benchmark,
)
TEMPLATES = {make.__name__: make() for make in MAKERS}
