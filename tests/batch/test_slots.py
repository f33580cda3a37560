import copy
import json
from pathlib import Path

import pytest
from epig import EpigError
from epig.core.comfy.binding import bind
from epig.core.comfy.graph import Sampling, checkpoint_loader, checkpoint_name, node, text_to_image, trace_loader
from epig.core.comfy.workflow_file import read_graph, read_loader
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
    assert graph == untouched == workflow.graph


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
        (
            {"good": encoder(["join", 0]), "join": node("StringConcatenate", string_a="a fox", string_b="ink wash")},
            ["join.string_a", "join.string_b"],
        ),
        (
            {
                "good": encoder(""),
                "style": encoder("oil painting"),
                "both": node("ConditioningConcat", conditioning_to=["good", 0], conditioning_from=["style", 0]),
                "sample": sampler(["both", 0]),
            },
            ["good.text", "style.text"],
        ),
        ({"good": node("CLIPTextEncodeSDXL", text_g="", text_l="oil painting")}, ["good.text_g", "good.text_l"]),
        ({"good": node("OddEncoder", clip=["load", 1], words="a fox")}, ["good.words"]),
    ],
)
def test_an_unclear_prompt_lists_the_choices_and_each_works(nodes, choices):
    with pytest.raises(EpigError) as error:
        bind(plain(**nodes), None)
    for choice in choices:
        assert f"--prompt-input {choice} " in str(error.value)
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
    [(node("EPIG_EmotionSweep"), "Remove the sweep"), (node("EPIG_CLIPAffectScorer"), "nowhere to go")],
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


def test_a_loader_is_cut_out_of_a_workflow_after_its_patches(tmp_path):
    graph = plain(
        lora=node("LoraLoader", model=["load", 0], clip=["load", 1], lora_name="ink.safetensors"),
        vae=node("VAELoader", vae_name="ae.safetensors"),
        decode=node("VAEDecode", samples=["sample", 0], vae=["vae", 0]),
    )
    graph["sample"]["inputs"]["model"] = ["lora", 0]
    graph["good"]["inputs"]["clip"] = graph["bad"]["inputs"]["clip"] = ["lora", 1]
    (tmp_path / "mine.json").write_text(json.dumps(graph), encoding="utf-8")
    loader = read_loader(tmp_path / "mine.json")
    built = text_to_image(loader, Sampling(), None).graph
    assert built[built["4"]["inputs"]["model"][0]]["class_type"] == "LoraLoader"
    assert built[built["5"]["inputs"]["vae"][0]]["class_type"] == "VAELoader"
    assert checkpoint_name(loader).startswith("ae.safetensors, ink.safetensors, model.safetensors")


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
