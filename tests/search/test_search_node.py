"""Emotion Search on a real ComfyUI, whose tiny model gives noise that depends on the prompt and the seed."""

import contextlib
import io
import json
import time

import pytest
from epig import enrich
from PIL import Image
from server import ComfyError, node


def graph_for(prompt, /, tries=4, within=0, **changes):
    sampling = {"seed": 7, "steps": 2, "cfg": 1, "sampler_name": "euler", "scheduler": "simple", "denoise": 1}
    wired = {"model": ["load", 0], "positive": ["text", 0], "negative": ["against", 0], "latent_image": ["latent", 0]}
    limits = {"tries": tries, "within": within, "scorer": "expressed", "model": "ViT-B/32"}
    return {
        "load": node("TinyCheckpoint", ckpt_name="tiny"),
        "prompt": node("EPIG_EmotionPrompt", prompt=prompt, emotion="joy"),
        "text": node("CLIPTextEncode", clip=["load", 1], text=["prompt", 0]),
        "against": node("CLIPTextEncode", clip=["load", 1], text=""),
        "latent": node("EmptyLatentImage", width=64, height=64, batch_size=1),
        "sample": node("KSampler", **sampling, **wired),
        "decode": node("VAEDecode", samples=["sample", 0], vae=["load", 2]),
        "search": node("EPIG_EmotionSearch", images=["decode", 0], enriched=["prompt", 0], **limits),
        "save": node("EPIG_SaveImage", images=["search", 0], enriched=["search", 1], filename_prefix="search"),
    } | changes


@contextlib.contextmanager
def recording(comfy):
    """A list that gains the names of the host's nodes and clean-ups that ran meanwhile."""
    calls = []
    comfy.run(graph_for("loads the model, and leaves no other search in the cache", tries=1))
    comfy.post("/clean_ups/start", {})
    try:
        yield calls
    finally:
        calls += comfy.post("/clean_ups/stop", {})


def searches(outputs):
    return [card["search"] for card in outputs["search"]["epig"]]


def saved(comfy, outputs):
    return [Image.open(io.BytesIO(comfy.view(file))) for file in outputs["save"]["images"]]


def rendered_alone(comfy, graph, record):
    """The picture of one try, from its recorded text and seed, with no EPIG node."""
    plain = {name: node(each["class_type"], **each["inputs"]) for name, each in graph.items()}
    plain["text"]["inputs"]["text"] = record["text"]
    for each in plain.values():
        each["inputs"].update({name: record["seed"] for name in ("seed", "noise_seed") if name in each["inputs"]})
    plain["save"] = node("PreviewImage", images=["decode", 0])
    return saved(comfy, comfy.run(plain)["outputs"])


def test_the_best_try_is_saved_with_its_own_prompt_and_the_host_runs_every_node(comfy):
    graph = graph_for("a fox in a field")
    with recording(comfy) as calls:
        outputs = comfy.run(graph)["outputs"]
    [search], [picture] = searches(outputs), saved(comfy, outputs)
    tries = search["tries"]
    assert [each["try"] for each in tries] == [1, 2, 3, 4]
    assert (tries[0]["text"], tries[0]["seed"]) == (enrich("a fox in a field", "joy").enriched, 7)
    for each in tries:
        settings = {name: each[name] for name in ("intensity", "variation")}
        assert each["text"] == enrich("a fox in a field", each["aim"], **settings).enriched
    assert len({each["text"] for each in tries}) == len({each["seed"] for each in tries}) == 4
    [kept] = [each for each in tries if each["kept"]]
    assert kept["distance"] == min(each["distance"] for each in tries if each["shows_prompt"])
    assert json.loads(picture.info["epig"])["enriched"] == kept["text"]
    assert picture.tobytes() == rendered_alone(comfy, graph, kept)[0].tobytes()
    assert "None of 4 tries came within 0" in outputs["search"]["epig"][0]["notes"][0]
    assert Image.open(io.BytesIO(comfy.view(kept["thumbnail"]))).format == "JPEG"
    assert [calls[at + 1] for at, name in enumerate(calls) if name == "KSampler"] == ["reset_cast_buffers"] * 4


def test_an_early_stop_renders_no_more_and_the_same_request_renders_nothing(comfy):
    [whole] = searches(comfy.run(graph_for("a heron", tries=6))["outputs"])
    best = min(whole["tries"][:5], key=lambda each: each["distance"])
    graph = graph_for("a heron", tries=6, within=best["distance"])
    with recording(comfy) as calls:
        first, second = comfy.run(graph)["outputs"], comfy.run(graph)["outputs"]
    [search] = searches(first)
    assert (search["on_target"], len(search["tries"]), calls.count("KSampler")) == (True, best["try"], best["try"])
    assert first["search"] == second["search"]


def test_cancel_stops_it_and_the_next_run_is_whole(comfy):
    thumbnails = comfy.base / "temp/epig_search"
    before = len(list(thumbnails.glob("*")))
    with recording(comfy) as calls:
        prompt_id = comfy.submit(graph_for("a long search", tries=200))
        while len(list(thumbnails.glob("*"))) < before + 3:
            assert not comfy.get(f"/history/{prompt_id}"), comfy.log_tail()
            time.sleep(0.01)
        comfy.post("/interrupt", {})
        at_cancel = len(list(thumbnails.glob("*"))) - before
        entry = comfy.wait(prompt_id)
    assert entry["status"]["messages"][-1][0] == "execution_interrupted"
    assert calls.count("KSampler") <= at_cancel + 1
    assert "save" not in entry["outputs"]
    graph = graph_for("a long search", tries=3)
    outputs = comfy.run(graph)["outputs"]
    [kept] = [each for each in searches(outputs)[0]["tries"] if each["kept"]]
    assert saved(comfy, outputs)[0].tobytes() == rendered_alone(comfy, graph, kept)[0].tobytes()


def test_a_list_gives_a_search_each_with_a_custom_sampler_and_a_batch(comfy):
    guiding = {"model": ["load", 0], "positive": ["text", 0], "negative": ["against", 0], "cfg": 1}
    parts = {"noise": ["noise", 0], "guider": ["guider", 0], "sampler": ["euler", 0], "sigmas": ["sigmas", 0]}
    graph = graph_for(
        "",
        tries=2,
        lines=node("EPIG_EmotionList", lines="a goat | joy\na barn | joy"),
        half=node("PrimitiveFloat", value=0.5),
        prompt=node("EPIG_EmotionPrompt", prompt=["lines", 2], emotion="", target=["lines", 0], intensity=["half", 0]),
        latent=node("EmptyLatentImage", width=64, height=64, batch_size=2),
        noise=node("RandomNoise", noise_seed=3),
        guider=node("CFGGuider", **guiding),
        euler=node("KSamplerSelect", sampler_name="euler"),
        sigmas=node("BasicScheduler", model=["load", 0], scheduler="simple", steps=2, denoise=1),
        sample=node("SamplerCustomAdvanced", **parts, latent_image=["latent", 0]),
    )
    outputs = comfy.run(graph)["outputs"]
    goat, barn = (search["tries"] for search in searches(outputs))
    assert [each["try"] for each in goat] == [each["try"] for each in barn] == [1, 1, 2, 2]
    assert goat[0]["text"] == enrich("a goat", "joy", intensity=0.5).enriched
    assert "barn" in barn[0]["text"]
    assert barn[0]["aim"] != goat[0]["aim"], "the second search starts with what the first has learnt"
    for tries, picture in zip((goat, barn), saved(comfy, outputs), strict=True):
        [place] = [place for place, each in enumerate(tries) if each["kept"]]
        assert picture.tobytes() == rendered_alone(comfy, graph, tries[place])[place % 2].tobytes()
        assert json.loads(picture.info["epig"])["enriched"] == tries[place]["text"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prompt": node("PrimitiveString", value="a fox")}, "straight to the enriched output"),
        ({"text": node("CLIPTextEncode", clip=["load", 1], text="a fox")}, "not made from this Emotion Prompt"),
        (
            {
                "lines": node("EPIG_EmotionList", lines="a | joy\nb | awe"),
                "against": node("CLIPTextEncode", clip=["load", 1], text=["lines", 2]),
            },
            "One try gave 2 batches",
        ),
        (
            {
                "lines": node("EPIG_EmotionList", lines="joy\nawe\ncalm"),
                "prompt": node("EPIG_EmotionPrompt", prompt="a fox", emotion="", target=["lines", 0]),
            },
            "more than 500 renders",
        ),
    ],
)
def test_a_graph_that_cannot_be_searched_says_why(comfy, changes, message):
    with pytest.raises(ComfyError, match=message):
        comfy.run(graph_for("a fox", tries=200, **changes))
