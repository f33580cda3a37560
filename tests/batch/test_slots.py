import copy
import json
import re
from pathlib import Path

import pytest
from epig import EpigError
from epig.core.comfy.binding import bind
from epig.core.comfy.graph import node
from epig.core.comfy.shipped import checkpoint_loader, trace_loader
from epig.core.comfy.workflow_file import read_graph
from hypothesis import given
from hypothesis import strategies as st

WORKFLOWS = Path(__file__).parents[2] / "workflows"


def plain(**nodes):
    """ComfyUI's default workflow, with `nodes` added or replaced."""
    return {
        "load": node("CheckpointLoaderSimple", ckpt_name="model.safetensors"),
        "bad": node("CLIPTextEncode", clip=["load", 1], text="blurry"),
        "good": node("CLIPTextEncode", clip=["load", 1], text="a bottle"),
        "sample": node("KSampler", model=["load", 0], positive=["good", 0], negative=["bad", 0], seed=7),
        "decode": node("VAEDecode", samples=["sample", 0], vae=["load", 2]),
        "save": node("SaveImage", images=["decode", 0]),
        **nodes,
    }


def sampler(positive, negative=("bad", 0)):
    return node("KSampler", model=["load", 0], positive=list(positive), negative=list(negative), seed=7)


def encoder(text):
    return node("CLIPTextEncode", clip=["load", 1], text=text)


def box(text, title="Text"):
    return {**node("PrimitiveStringMultiline", value=text), "_meta": {"title": title}}


def words(kind, **inputs):
    """A string node, called join, that feeds the positive encoder."""
    return {"good": encoder(["join", 0]), "join": node(kind, **inputs)}


def joined(first, second):
    return words("StringConcatenate", string_a=first, string_b=second, delimiter=", ")


def switch(state, off, on):
    return node("ComfySwitchNode", switch=state, on_false=[off, 0], on_true=[on, 0])


SYSTEM = "You are an expert prompt writer. Expand what follows.\n\nUser's input:\n"
REWRITTEN = {  # a description that may pass through a language model, and may gain a trigger
    "mine": box("a hand holding a glass"),
    "system": box(SYSTEM),
    "ask": node("StringConcatenate", string_a=["system", 0], string_b=["mine", 0], delimiter=""),
    "write": node("TextGenerate", prompt=["ask", 0], clip=["load", 1], sampling_mode="on"),
    "either": switch(True, "mine", "write"),
    "show": node("PreviewAny", source=["either", 0]),
    "join": node("StringConcatenate", string_a=["show", 0], string_b="zorvik", delimiter=", "),
    "last": switch(False, "show", "join"),
    "good": encoder(["last", 0]),
}
TEMPLATE = {
    "form": box("[SYSTEM]Lengthen it.[/SYSTEM] {{idea}}, {{width}} pixels wide", "Prompt"),
    "size": node("PreviewAny", source=1024),
    "fill": node("StringReplace", string=["form", 0], find="{{idea}}", replace="a summer outfit"),
    **words("StringReplace", string=["fill", 0], find="{{width}}", replace=["size", 0]),
}


@pytest.mark.parametrize(
    ("nodes", "places"),
    [
        ({}, ["good.text"]),
        ({"unused": encoder("a spare prompt")}, ["good.text"]),
        ({"good": encoder(["string", 0]), "string": node("PrimitiveStringMultiline", value="x")}, ["string.value"]),
        (
            {"good": node("CLIPTextEncodeSDXL", clip=["load", 1], text_g="x", text_l="x")},
            ["good.text_g", "good.text_l"],
        ),
        ({"good": node("CLIPTextEncodeFlux", clip=["load", 1], clip_l="", t5xxl="x")}, ["good.t5xxl"]),
        ({"good": node("CLIPTextEncodeFlux", clip_l="fox, snow", t5xxl="A fox sits.")}, ["good.t5xxl", "good.clip_l"]),
        ({"good": node("CLIPTextEncodeSDXL", text_g="", text_l="oil painting, 8k")}, ["good.text_g"]),
        ({"good": node("CLIPTextEncodeLumina2", system_prompt="superior", user_prompt="a fox")}, ["good.user_prompt"]),
        ({"good": node("NewEncoder", clip=["load", 1], words="a fox", mode="very fast")}, ["good.words"]),
        (
            {
                "good": node("BothSides", prompt="a fox", negative_prompt="dull"),
                "sample": sampler(["good", 0], ["good", 1]),
            },
            ["good.prompt"],
        ),
        (joined("a fox", "ink wash"), ["join.string_a"]),
        (joined("cat", "felt toy style, with soft seams, button eyes"), ["join.string_a"]),
        (joined("masterpiece, (best quality:1.2)", "1girl, solo, rain"), ["join.string_b"]),
        (joined("a photo of", "an old sailor"), ["join.string_b"]),
        (joined("ZORVIK", "a goat on a roof"), ["join.string_b"]),
        (joined("a goat on a roof", ""), ["join.string_a"]),
        (joined("a man posing for a photo", ""), ["join.string_a"]),
        (joined("zorvik", "a fox in anime style"), ["join.string_b"]),
        (joined("You are an assistant that draws. <Prompt Start> ", "1girl"), ["join.string_b"]),
        (joined(["a", 0], ["b", 0]) | {"a": box("soft and warm", "Style prompt"), "b": box("fox")}, ["b.value"]),
        (joined(["a", 0], ["b", 0]) | {"a": box("soft and warm"), "b": box("fox", "User Prompt")}, ["b.value"]),
        (
            words("StringFormat", **{"f_string": "A sticker of {a}", "values.a": ["a", 0]}) | {"a": box("a fox")},
            ["a.value"],
        ),
        (words("StringReplace", string="a cat in snow", find="cat", replace="fox"), ["join.string"]),
        (words("TextGenerate", prompt="a poster", system_prompt="Be brief and plain."), ["join.prompt"]),
        (words("TextGenerate", prompt="Describe this image.", image=["load", 0]), ["good.text"]),
        (words("JsonExtractString", json_string='{"a": "a fox", "b": "an owl"}', key="a"), ["good.text"]),
        (
            words("Any Switch", any_01=["a", 0], any_02=["b", 0]) | {"a": box("a fox"), "b": box("an owl")},
            ["a.value", "b.value"],
        ),
        (REWRITTEN, ["mine.value"]),
        (TEMPLATE, ["fill.replace"]),
        (
            {"fill": node("StringReplace", string=SYSTEM + "{prompt} {caption}", find="{prompt}", replace="fox, snow")}
            | words("StringReplace", string=["fill", 0], find="{caption}", replace="A fox sits in snow."),
            ["fill.replace", "join.replace"],
        ),
        (
            {"other": encoder("an owl"), "either": switch(True, "good", "other"), "sample": sampler(["either", 0])},
            ["good.text", "other.text"],
        ),
        (
            {
                "style": encoder("oil painting"),
                "both": node("ConditioningConcat", conditioning_to=["good", 0], conditioning_from=["style", 0]),
                "sample": sampler(["both", 0]),
            },
            ["good.text"],
        ),
        (
            {
                "guider": node(
                    "DualCFGGuider", model=["load", 0], cond1=["good", 0], cond2=["bad", 0], negative=["bad", 0]
                ),
                "sample": node("SamplerCustomAdvanced", guider=["guider", 0], seed=0),
            },
            ["good.text"],
        ),
        (
            {
                "what": encoder("a person"),
                "mask": node("SAM3_Detect", model=["load", 0], conditioning=["what", 0], image=["decode", 0]),
                "cut": node("JoinImageWithAlpha", image=["decode", 0], alpha=["mask", 0]),
                "save": node("SaveImage", images=["cut", 0]),
            },
            ["good.text"],
        ),
        (
            {
                "zero": node("ConditioningZeroOut", conditioning=["good", 0]),
                "sample": sampler(["good", 0], ["zero", 0]),
            },
            ["good.text"],
        ),
        (
            {
                "net": node("ControlNetApplyAdvanced", positive=["good", 0], negative=["bad", 0]),
                "sample": sampler(["net", 0], ["net", 1]),
            },
            ["good.text"],
        ),
        (
            {
                "guide": node("FluxGuidance", conditioning=["good", 0]),
                "guider": node("BasicGuider", model=["load", 0], conditioning=["guide", 0]),
                "noise": node("RandomNoise", noise_seed=3),
                "sample": node("SamplerCustomAdvanced", guider=["guider", 0], noise=["noise", 0]),
            },
            ["good.text"],
        ),
    ],
)
def test_the_positive_prompt_and_the_seed_are_found(nodes, places):
    graph = plain(**nodes)
    untouched = copy.deepcopy(graph)
    workflow = bind(graph, None)
    assert [".".join(place) for place in workflow.slots["text"]] == places
    assert workflow.slots["seed"] in ((("sample", "seed"),), (("noise", "noise_seed"),))
    assert workflow.fill({"text": "new", "seed": 1})["bad"]["inputs"]["text"] == "blurry"
    assert graph == untouched == {id_: workflow.graph[id_] for id_ in graph}


@pytest.mark.parametrize(
    ("nodes", "place", "filled"),
    [
        (
            {"good": encoder("You are an assistant. <Prompt Start> a goat")},
            "good.text",
            "You are an assistant. <Prompt Start> NEW",
        ),
        ({"good": encoder("<lora:ink:0.7> a goat on a roof")}, "good.text", "NEW <lora:ink:0.7>"),
        (words("TextGenerate", prompt="Expand this prompt: a goat"), "join.prompt", "Expand this prompt: NEW"),
        *(
            (
                {
                    "a": box("a man with a bat"),
                    "b": box(text),
                    "join": switch(True, "a", "b"),
                    "good": encoder(["join", 0]),
                },
                "b.value",
                filled,
            )
            for text, filled in [
                ("Pixel art style, retro, a man with a bat", "Pixel art style, retro, NEW"),
                ("a man with a bat, zorvik", "NEW, zorvik"),
                ("a man with a bat in a stadium", "NEW"),
            ]
        ),
    ],
)
def test_what_is_no_description_stays_around_the_rows_prompt(nodes, place, filled):
    node_id, name = place.split(".")
    assert bind(plain(**nodes), None).fill({"text": "NEW"})[node_id]["inputs"][name] == filled


def test_the_final_text_is_read_from_the_branch_that_runs():
    def shown(state):
        nodes = {
            "other": encoder(["join", 0]),
            "either": switch(state, "good", "other"),
            "sample": sampler(["either", 0]),
        }
        workflow = bind(plain(join=joined("an owl", "ink wash")["join"], **nodes), None)
        return workflow.rewrites, workflow.text_node and workflow.graph[workflow.text_node]["inputs"]["source"]

    assert [shown(False), shown(True), shown(["load", 0])] == [(False, None), (True, ["join", 0]), (True, None)]


def test_many_paths_to_one_text_are_searched_once_and_too_long_a_chain_is_refused():
    def chain(length):
        nodes = {f"s{number + 1}": switch(True, f"s{number}", f"s{number}") for number in range(length)}
        return plain(s0=box("a fox"), good=encoder([f"s{length}", 0]), **nodes)

    assert bind(chain(60), None).slots["text"] == (("s0", "value"),)
    with pytest.raises(EpigError, match="too long a chain"):
        bind(chain(2000), None)


@pytest.mark.parametrize("has_epig_prompt", [True, False])
def test_emotion_guidance_gets_the_plain_and_the_enriched_prompt(has_epig_prompt):
    nodes = {
        "epig": node("EPIG_EmotionPrompt", prompt="a bottle", emotion="joy"),
        "base": encoder(["epig", 3] if has_epig_prompt else "a bottle"),
        "good": encoder(["epig", 0] if has_epig_prompt else "a merry bottle"),
        "guide": node("EPIG_EmotionGuidance", plain=["base", 0], enriched=["good", 0], strength=1.5, start=0),
        "sample": sampler(["guide", 0]),
    }
    workflow = bind(plain(**nodes), None)
    graph = workflow.fill(workflow.used({"prompt": "a fox", "emotion": "awe", "text": "an awed fox"}))
    texts = [graph[id_]["inputs"]["text"] for id_ in ("base", "good")]
    if has_epig_prompt:
        assert (texts, graph["epig"]["inputs"]) == ([["epig", 3], ["epig", 0]], {"prompt": "a fox", "emotion": "awe"})
        assert graph[workflow.text_node]["inputs"]["source"] == ["epig", 0]
    else:
        assert (texts, workflow.rewrites) == (["a fox", "an awed fox"], False)


def test_the_plain_picture_of_a_comparison_is_no_render():
    graph = plain(
        epig=node("EPIG_EmotionPrompt", prompt="a bottle", emotion="joy"),
        good=encoder(["epig", 3]),
        steered=encoder(["epig", 0]),
        second=sampler(["steered", 0]),
        after=node("SaveImage", images=["second", 0]),
    )
    assert bind(graph, None).outputs == (("after", None),)


@pytest.mark.parametrize(
    ("nodes", "choices"),
    [
        (
            {
                "sky": encoder("a sky"),
                "both": node("ConditioningCombine", conditioning_1=["good", 0], conditioning_2=["sky", 0]),
                "sample": sampler(["both", 0]),
            },
            ["good.text", "sky.text"],
        ),
        (joined("a fox", "standing in deep snow"), ["join.string_a", "join.string_b"]),
        (joined("", "desert photography"), ["join.string_a", "join.string_b"]),
        (joined("ohwx", ""), ["join.string_a", "join.string_b"]),
        (
            words("StringReplace", string="a {pet} in a meadow", find="{pet}", replace="fox"),
            ["join.string", "join.replace"],
        ),
        ({"good": encoder("You are a helpful assistant. Draw a fox.")}, ["good.text"]),
        (
            {"good": node("OddEncoder", words="a fox", more="in snow", mode="fast", file_name="a b.txt")},
            ["good.words", "good.more"],
        ),
    ],
)
def test_an_unclear_prompt_lists_the_choices_and_each_works(nodes, choices):
    with pytest.raises(EpigError) as error:
        bind(plain(**nodes), None)
    assert re.findall(r"--prompt-input ([a-z]\S+) ", str(error.value)) == choices
    for choice in choices:
        assert bind(plain(**nodes), None, [choice]).slots["text"] == (tuple(choice.split(".")),)


@pytest.mark.parametrize("chosen", [[], ["good.text"]])
@pytest.mark.parametrize("source", ["PreviewImage", "SaveImage"])
@pytest.mark.parametrize("render", ["PreviewImage", "SaveImage"])
def test_a_source_picture_is_no_render(chosen, source, render):
    graph = plain(
        photo=node("LoadImage", image="a.png"),
        before=node(source, images=["photo", 0]),
        save=node(render, images=["decode", 0]),
    )
    assert [saver for saver, _ in bind(graph, "ViT-B/32", chosen).outputs] == ["save"]


def test_an_image_of_another_prompt_is_no_render():
    graph = plain(
        epig=node("EPIG_EmotionPrompt", prompt="a bottle", emotion="joy"),
        steered=encoder(["epig", 0]),
        second=sampler(["steered", 0]),
        after=node("SaveImage", images=["second", 0]),
        unused=encoder("spare"),
    )
    assert bind(graph, None).outputs == (("after", None),)
    with pytest.raises(EpigError, match="depends on its prompt"):
        bind(graph, None, ["unused.text"])


def test_epig_nodes_get_the_base_prompt_and_the_emotion():
    workflow = bind(
        plain(
            mix=node("EPIG_EmotionMixer", joy=1.0),
            epig=node("EPIG_EmotionPrompt", prompt="a bottle", emotion="joy", target=["mix", 0]),
            good=encoder(["epig", 0]),
            bad=encoder(["epig", 1]),
        ),
        None,
    )
    graph = workflow.fill({"prompt": "a fox", "emotion": "awe", "k": 2})
    assert graph["mix"] == node("EPIG_EmotionPad", emotion="awe")
    assert graph["epig"]["inputs"] == {"prompt": "a fox", "emotion": "joy", "target": ["mix", 0], "k": 2}
    assert graph[workflow.text_node]["inputs"]["source"] == ["epig", 0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (node("EPIG_EmotionSweep"), "Remove the sweep"),
        (node("EPIG_EmotionList", lines="a cat"), "Emotion List .* Remove the list"),
        (node("EPIG_CLIPAffectScorer"), "nowhere to go"),
    ],
)
def test_an_emotion_that_a_row_cannot_set_is_refused(source, message):
    epig = node("EPIG_EmotionPrompt", prompt="a bottle", emotion="joy", target=["source", 0])
    with pytest.raises(EpigError, match=message):
        bind(plain(source=source, epig=epig, good=encoder(["epig", 0])), None)


@given(st.permutations(list(plain())))
def test_node_ids_and_order_do_not_matter(order):
    ids = {old: str(number) for number, old in enumerate(order)}
    text = json.dumps({ids[old]: plain()[old] for old in order})
    for old, new in ids.items():
        text = text.replace(f'["{old}", ', f'["{new}", ')
    graph = json.loads(text)
    assert bind(graph, None).slots["text"] == ((ids["good"], "text"),)
    wired = ([ids["load"], output] for output in range(3))
    assert trace_loader(graph.__getitem__, *wired) == checkpoint_loader("model.safetensors")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_request_is_read_in_any_json_encoding(tmp_path, encoding):
    graph = plain(good=encoder("ō"))
    stored = {**graph, "save": {**graph["save"], "is_changed": [float("nan")]}}
    (tmp_path / "mine.json").write_text(json.dumps({"prompt": stored}, ensure_ascii=False), encoding=encoding)
    assert read_graph(tmp_path / "mine.json") == graph


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a workflow's JSON"),
        pytest.param("[" * 100_000, "not a workflow's JSON", id="deep"),
        (json.dumps(plain(good=encoder(["decode", 0]))), "has a loop through node"),
        ("[1]", "not an API-format workflow"),
        (json.dumps(plain(odd={"inputs": {}})), "Node odd .* has no class_type"),
        (json.dumps(plain(good=encoder(["gone", 0]))), "node gone, which is missing"),
    ],
)
def test_a_broken_workflow_file_says_why(tmp_path, text, message):
    (tmp_path / "mine.json").write_text(text, encoding="utf-8")
    with pytest.raises(EpigError, match=message):
        read_graph(tmp_path / "mine.json")


def test_a_ui_format_file_gets_the_export_hint():
    with pytest.raises(EpigError, match=r"UI format.*Export \(API\)"):
        read_graph(WORKFLOWS / "benchmark.json")
