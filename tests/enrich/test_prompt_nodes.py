"""The prompt nodes on a real ComfyUI server."""

import io
import json
import math
from itertools import product

import pytest
from epig import enrich
from PIL import Image
from server import ComfyError, node


def shown(comfy, graph, source):
    """The values that one output gives."""
    return comfy.run(graph | {"out": node("PreviewAny", source=source)})["outputs"]["out"]["text"]


def five_nodes(prompt="an owl on a branch", weights=(70, 30, 0, 0), **selector):
    return {
        "mix": node("EPIG_EmotionMixer", **dict(zip(("joy", "calm", "sadness", "anxiety"), weights, strict=True))),
        "split": node("EPIG_PromptDecomposer", prompt=prompt),
        "choose": node("EPIG_VADDescriptorSelector", target=["mix", 0], roles=["split", 0], **selector),
        "insert": node("EPIG_RoleAwareAugmenter", descriptors=["choose", 0]),
    }


@pytest.mark.parametrize("strategy", ["visual", "paper"])
def test_the_nodes_and_the_function_agree(comfy, strategy):
    expected = enrich("an owl on a branch", "70% joy + 30% calm", strategy).enriched
    assert shown(comfy, five_nodes(strategy=strategy), ["insert", 0]) == [expected]
    one = node("EPIG_EmotionPrompt", prompt="an owl on a branch", emotion="70% joy + 30% calm", strategy=strategy)
    assert shown(comfy, {"one": one}, ["one", 0]) == [expected]


def test_the_mixer_and_decomposer_outputs(comfy):
    outputs = [("mix", 1), ("mix", 2), ("split", 1), ("split", 2), ("split", 3)]
    graph = five_nodes("a child in a room, 85mm")
    values = [shown(comfy, graph, list(output))[0] for output in outputs]
    assert values == ["0.805", "0.585", "a child", "in a room", "85mm"]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (five_nodes(weights=(0, 0, 0, 0)), "weights are zero"),
        (five_nodes(weights=(math.nan, 1, 0, 0)), "weight of joy is nan"),
        (five_nodes(weights=(-1, 1, 0, 0)), "smaller than min"),
        (five_nodes(lexicon="../../input/example.png"), "not in list"),
        (
            five_nodes(lexicon=["name", 0]) | {"name": node("PrimitiveString", value="../../input/example.png")},
            "mismatch|not a name inside",
        ),
        (five_nodes() | {"split": node("EPIG_PromptDecomposer", prompt="a", pipeline="../x")}, "not a name inside"),
        (five_nodes() | {"split": node("EPIG_PromptDecomposer", prompt="a cat", subject="dog")}, "dog"),
    ],
)
def test_bad_input_is_refused_with_its_cause(comfy, graph, message):
    with pytest.raises(ComfyError, match=message):
        shown(comfy, graph, ["insert", 0])


def test_an_edited_lexicon_is_used_and_an_unchanged_one_runs_nothing(comfy):
    path = comfy.base / "models/epig/mine.csv"
    graph = five_nodes(lexicon="mine.csv") | {
        "one": node(
            "EPIG_EmotionPrompt", prompt="an owl on a branch", emotion="70% joy + 30% calm", lexicon="mine.csv"
        ),
        "a": node("PreviewAny", source=["insert", 0]),
        "b": node("PreviewAny", source=["one", 0]),
    }
    for word in ("glad", "merry"):
        path.write_text(f"word,valence,arousal,role\n{word},0.8,0.7,subject\n", encoding="utf-8")
        outputs = comfy.run(graph)["outputs"]
        assert outputs["a"]["text"] == outputs["b"]["text"]
        assert outputs["a"]["text"][0].startswith(f"a {word} owl on a branch, ")
    assert set(dict(comfy.run(graph)["status"]["messages"])["execution_cached"]["nodes"]) == set(graph)


@pytest.mark.parametrize(("steps", "every_combination", "count"), [(3, False, 6), (2, False, 2), (2, True, 4)])
def test_lists_of_prompts_and_targets(comfy, steps, every_combination, count):
    graph = {
        "cat": node("PrimitiveString", value="a cat"),
        "dog": node("PrimitiveString", value="a dog"),
        "prompts": node("CreateList", **{"inputs.input0": ["cat", 0], "inputs.input1": ["dog", 0]}),
        "sweep": node("EPIG_EmotionSweep", shape="path", steps=steps, start="sadness", end="joy"),
        "one": node(
            "EPIG_EmotionPrompt",
            prompt=["prompts", 0],
            emotion="",
            target=["sweep", 0],
            every_combination=every_combination,
        ),
    }
    texts = shown(comfy, graph, ["one", 0])
    assert len(set(texts)) == count
    assert (texts[0], texts[-1]) == (enrich("a cat", "sadness").enriched, enrich("a dog", "joy").enriched)


@pytest.mark.parametrize(
    ("steps", "every_combination", "pairs"),
    [
        (4, False, list(product(range(3), range(4)))),
        (3, False, [(0, 0), (1, 1), (2, 2)]),
        (3, True, list(product(range(3), range(3)))),
    ],
)
def test_lists_through_the_five_nodes_give_rightly_labelled_scores(comfy, steps, every_combination, pairs):
    prompts = ["a cat", "a dog", "a lake"]
    graph = five_nodes(["prompts", 0], every_combination=every_combination) | {
        **{prompt: node("PrimitiveString", value=prompt) for prompt in prompts},
        "prompts": node("CreateList", **{f"inputs.input{n}": [prompt, 0] for n, prompt in enumerate(prompts)}),
        "mix": node("EPIG_EmotionSweep", shape="path", steps=steps, start="sadness", end="joy"),
    }
    labels = shown(comfy, graph, ["mix", 1])
    expected = [enrich(prompts[prompt], labels[target]) for prompt, target in pairs]
    assert shown(comfy, graph, ["insert", 0]) == [each.enriched for each in expected]

    graph |= {  # A batch of 2 for each final prompt, as a sampler would give.
        "length": node("StringLength", string=["insert", 0]),
        "image": node("EmptyImage", width=8, height=8, batch_size=2, color=["length", 0]),
        "score": node(
            "EPIG_CLIPAffectScorer",
            images=["image", 0],
            target=["insert", 2],
            prompt=["insert", 3],
            scorer="paper",
            model="ViT-B/32",
        ),
    }
    scores = comfy.run(graph)["outputs"]["score"]["scores"]
    assert [(each["prompt"], each["emotion"]) for each in scores] == [
        (each.prompt, each.emotion) for each in expected for _ in range(2)
    ]


def saving(prefix):
    return five_nodes("a rōnin 🌧") | {
        "image": node("EmptyImage", width=8, height=8, batch_size=1, color=0),
        "save": node("EPIG_SaveImage", images=["image", 0], enriched=["insert", 0], filename_prefix=prefix),
    }


def test_a_saved_png_holds_the_final_prompt_as_strict_json(comfy):
    for prefix in ("first", "with the prompt nodes cached"):
        [saved] = comfy.run(saving(prefix))["outputs"]["save"]["images"]
        text = Image.open(io.BytesIO(comfy.view(saved))).text
        entries = {name: json.loads(value, parse_constant=pytest.fail) for name, value in text.items()}
        assert entries["epig"]["enriched"] == enrich("a rōnin 🌧", "70% joy + 30% calm").enriched
        assert entries["prompt"]["split"]["inputs"]["prompt"] == "a rōnin 🌧"


def test_saving_outside_the_output_folder_is_refused(comfy):
    with pytest.raises(ComfyError, match="outside the output folder"):
        comfy.run(saving("../escaped"))


def test_a_lists_targets_labels_and_prompts_line_up(comfy):
    rows = [("a {goat|pony} in a barn", "calm"), ("a goat on a roof", "0.2, 0.9"), ("a barn", "joy, sadness")]
    graph = {
        "list": node("EPIG_EmotionList", lines="\n\n".join(" | ".join(row) for row in rows)),
        "one": node("EPIG_EmotionPrompt", prompt=["list", 2], emotion="", target=["list", 0]),
    }
    assert shown(comfy, graph, ["list", 1]) == [emotion for _, emotion in rows]
    assert shown(comfy, graph, ["one", 0]) == [enrich(*row).enriched for row in rows]


def saved_pictures(comfy, graph, images):
    """Three prompts and, for each, a batch of two pictures of one colour; `images` is what gets saved."""
    graph |= {
        "list": node("EPIG_EmotionList", lines="joy\nsadness\nanger"),
        "one": node("EPIG_EmotionPrompt", prompt="a goat", emotion="", target=["list", 0]),
        "blue": node("StringLength", string=["list", 1]),
        "images": node("EmptyImage", width=32, height=32, batch_size=2, color=["blue", 0]),
        "save": node("EPIG_SaveImage", images=images, enriched=["one", 0], filename_prefix="listed"),
    }
    outputs = comfy.run(graph)["outputs"]
    pictures = [Image.open(io.BytesIO(comfy.view(image))) for image in outputs["save"]["images"]]
    return pictures, [card["text"] for card in outputs["one"]["epig"]]


@pytest.mark.parametrize("columns", [2, 0])
def test_a_sheet_of_batches_keeps_its_layout_and_holds_every_prompt(comfy, columns):
    grid = node("EPIG_LabelledGrid", images=["images", 0], columns=columns, cell_size=32)
    (sheet,), prompts = saved_pictures(comfy, {"grid": grid}, ["grid", 0])
    blues = [[sheet.getpixel((18 + 34 * column, 18 + 34 * row))[2] for column in range(4)] for row in range(2)]
    assert blues == [[len("joy")] * 2 + [len("sadness")] * 2, [len("anger")] * 2 + [255] * 2]
    assert json.loads(sheet.text["epig"])["prompts"] == prompts


def test_each_picture_of_a_list_gets_its_own_prompt_even_if_rebatched(comfy):
    pictures, prompts = saved_pictures(comfy, {}, ["images", 0])
    assert [json.loads(each.text["epig"])["enriched"] for each in pictures] == [p for p in prompts for _ in range(2)]

    joined = {
        "first": node("ImageFromBatch", image=["images", 0], batch_index=0, length=1),
        "joined": node("RebatchImages", images=["first", 0], batch_size=8),
    }
    pictures, prompts = saved_pictures(comfy, joined, ["joined", 0])
    assert [json.loads(each.text["epig"])["enriched"] for each in pictures] == prompts
