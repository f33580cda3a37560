"""The scoring nodes on a real ComfyUI server."""

import io
import json
import time

import epig
import numpy as np
import pytest
import torch
from epig.core.scoring.models import MODELS, find_weights
from PIL import Image
from server import Comfy, ComfyError

PROMPTS = ["a cat on a couch", "a beach at sunset", "a child in a park"]
EMOTIONS = ["joy", "calm", "sadness", "anxiety"]


def node(kind, **inputs):
    return {"class_type": kind, "inputs": inputs}


def scorer(images, **inputs):
    return node("EPIG_CLIPAffectScorer", images=images, **{"scorer": "calibrated", "model": "ViT-B/32"} | inputs)


def blank(colour=0, count=1):
    return node("EmptyImage", width=32, height=24, batch_size=count, color=colour)


def listed(*sources):
    return node("CreateList", **{f"inputs.input{i}": [source, 0] for i, source in enumerate(sources)})


def sampling(text, count):
    """The tiny model from a prompt to the node "images"."""
    settings = {"seed": 0, "steps": 2, "cfg": 1, "sampler_name": "euler", "scheduler": "simple", "denoise": 1}
    links = {"model": ["load", 0], "positive": ["text", 0], "negative": ["text", 0], "latent_image": ["empty", 0]}
    return {
        "load": node("TinyCheckpoint", ckpt_name="sd_xl_turbo_1.0_fp16.safetensors"),
        "text": node("CLIPTextEncode", clip=["load", 1], text=text),
        "empty": node("EmptyLatentImage", width=64, height=64, batch_size=count),
        "sample": node("KSampler", **settings, **links),
        "images": node("VAEDecode", samples=["sample", 0], vae=["load", 2]),
    }


def enriching(prompt, target):
    settings = {"emotion": "joy", "intensity": 1, "variation": 0}
    return node("EPIG_EmotionPrompt", prompt=prompt, target=target, **settings)


def opened(comfy, output):
    return [Image.open(io.BytesIO(comfy.view(each))) for each in output["images"]]


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def lists():
    """The nodes "prompts" and "emotions", with three and four items."""
    graph = {text: node("PrimitiveString", value=text) for text in PROMPTS}
    graph |= {name: node("EPIG_EmotionPad", emotion=name) for name in EMOTIONS}
    return graph | {"prompts": listed(*PROMPTS), "emotions": listed(*EMOTIONS)}


def test_three_prompts_by_four_emotions_by_two_give_24_rightly_labelled_scores(comfy):
    graph = lists() | sampling(["enrich", 0], 2)
    graph |= {
        "enrich": enriching(["prompts", 0], ["emotions", 0]),
        "score": scorer(["images", 0], target=["enrich", 2], prompt=["enrich", 3], scorer="paper"),
        "save": node("PreviewImage", images=["images", 0]),
        "grid": node("EPIG_LabelledGrid", images=["images", 0], labels=["enrich", 3], columns=4, cell_size=64),
        "sheet": node("PreviewImage", images=["grid", 0]),
    }
    outputs = comfy.run(graph)["outputs"]
    scores, images = outputs["score"]["scores"], opened(comfy, outputs["save"])
    labels = [(prompt, emotion, image) for prompt in PROMPTS for emotion in EMOTIONS for image in (0, 1)]
    assert [(each["prompt"], each["emotion"], each["image"]) for each in scores] == labels
    for row in (0, 9, 14, 23):
        (alone,) = epig.score(images[row], *labels[row][:2], "paper")
        for name in ("valence", "arousal", "clip_score", "valence_error", "arousal_error"):
            assert scores[row][name] == pytest.approx(getattr(alone, name), abs=0.001)
    assert opened(comfy, outputs["sheet"])[0].width == 8 * 66 + 2


def test_lists_that_the_host_would_mislabel_are_refused(comfy):
    graph = lists() | {"images": blank()}
    with pytest.raises(ComfyError, match="target has 4, prompt has 3"):
        comfy.run(graph | {"score": scorer(["images", 0], target=["emotions", 0], prompt=["prompts", 0])})
    grid = node("EPIG_LabelledGrid", images=["images", 0], labels=["prompts", 0], columns=0, cell_size=64)
    with pytest.raises(ComfyError, match="3 labels for 1 images"):
        comfy.run(graph | {"grid": grid, "show": node("PreviewImage", images=["grid", 0])})


@pytest.mark.parametrize("client_id", ["tests", None])
def test_a_repeated_request_has_its_scores_and_samples_nothing_again(comfy, client_id):
    graph = sampling(["enrich", 0], 1) | {
        "reference": blank(0xFF8800 if client_id else 0x102040),
        "mood": scorer(["reference", 0]),
        "enrich": enriching("a lake", ["mood", 1]),
        "score": scorer(["images", 0], target=["enrich", 2]),
        "save": node("PreviewImage", images=["images", 0]),
    }
    first, second = (comfy.run(graph, client_id) for _ in range(2))
    (mood,), (score,) = (first["outputs"][name]["scores"] for name in ("mood", "score"))
    assert (score["target_valence"], score["target_arousal"]) == (mood["valence"], mood["arousal"])
    assert {"paper_valence", "paper_arousal", "calibrated_valence", "calibrated_arousal"} <= set(score)
    assert second["outputs"]["mood"]["scores"] == [mood] and second["outputs"]["score"]["scores"] == [score]
    assert "sample" in dict(second["status"]["messages"])["execution_cached"]["nodes"]
    assert strict(comfy.request(f"/history/{second['prompt'][1]}"))
    assert strict(opened(comfy, first["outputs"]["save"])[0].info["prompt"]).keys() == graph.keys()


def test_the_picker_keeps_the_nearest_images_with_their_latents(comfy):
    graph = sampling("a lake", 4) | {
        "joy": node("EPIG_EmotionPad", emotion="joy"),
        "score": scorer(["images", 0], target=["joy", 0], scorer="paper"),
        "pick": node(
            "EPIG_ImagePicker", images=["images", 0], scores=["score", 0], count=2, clip_weight=1, latents=["sample", 0]
        ),
        "again": node("VAEDecode", samples=["pick", 1], vae=["load", 2]),
        "plot": node("EPIG_AffectPlot", images=["pick", 0], scores=["pick", 3], size=256),
        "indices": node("PreviewAny", source=["pick", 2]),
    }
    shown = ("images", "pick", "again", "plot")
    outputs = comfy.run(graph | {f"show {name}": node("PreviewImage", images=[name, 0]) for name in shown})["outputs"]
    distances = [np.hypot(each["valence"] - 0.85, each["arousal"] - 0.75) for each in outputs["score"]["scores"]]
    best = np.argsort(distances, kind="stable")[:2].tolist()
    every, picked, again, plot = (np.array(opened(comfy, outputs[f"show {name}"]), int) for name in shown)
    assert outputs["indices"]["text"] == [str(index) for index in best]
    assert np.array_equal(picked, every[best]) and abs(again - picked).max() <= 1
    assert plot.shape == (1, 256, 256, 3)

    del graph["pick"]["inputs"]["latents"]
    graph["plot"]["inputs"]["scores"] = ["score", 0]
    with pytest.raises(ComfyError, match="2 images but 4 scores"):
        comfy.run(graph | {"show": node("PreviewImage", images=["plot", 0])})


def test_a_long_batch_can_be_interrupted_and_clip_comes_back_after_free(comfy):
    small = {"images": blank(0x336699), "score": scorer(["images", 0])}
    before = comfy.run(small)["outputs"]["score"]["scores"]
    prompt_id = comfy.submit({"images": blank(count=4096), "score": scorer(["images", 0])})
    while not comfy.get("/queue")["queue_running"]:
        time.sleep(0.02)
    time.sleep(0.5)
    comfy.post("/interrupt", {})
    event, details = comfy.wait(prompt_id)["status"]["messages"][-1]
    assert event == "execution_interrupted" and details["node_id"] in ("images", "score")

    loads = comfy.log.read_text(encoding="utf-8").count("Requested to load CLIP\n")
    comfy.post("/free", {"unload_models": True, "free_memory": True})
    comfy.run({"images": blank(), "show": node("PreviewImage", images=["images", 0])})  # the host frees after a job
    assert comfy.run(small)["outputs"]["score"]["scores"] == before
    assert comfy.log.read_text(encoding="utf-8").count("Requested to load CLIP\n") == loads + 1


def test_a_machine_without_open_clip_or_its_weights_is_told_what_to_get(tmp_path, monkeypatch):
    weights = find_weights(MODELS["ViT-B/32"], [])
    (broken := tmp_path / "open_clip.py").write_text("raise ValueError('numpy.dtype size changed')", encoding="utf-8")
    for name, value in {"PYTHONPATH": tmp_path, "HF_HUB_OFFLINE": 1, "HF_HUB_CACHE": tmp_path / "hub"}.items():
        monkeypatch.setenv(name, str(value))
    graph = {"images": blank(), "score": scorer(["images", 0])}
    folder = tmp_path / "base" / "models" / "epig" / "vit_base_patch32_clip_224.openai"
    with Comfy(tmp_path / "base") as comfy:
        with pytest.raises(ComfyError, match=r"dtype size changed.*pip install --upgrade open_clip_torch"):
            comfy.run(graph)
        broken.unlink()
        with pytest.raises(ComfyError, match=r"open_clip_model\.safetensors \(605 MB\)") as caught:
            comfy.run(graph)
        assert str(folder) in str(caught.value)
        folder.mkdir()
        (folder / "open_clip_model.safetensors").symlink_to(weights)
        (score,) = comfy.run(graph)["outputs"]["score"]["scores"]
    assert score["valence"] == pytest.approx(epig.score(torch.zeros(24, 32, 3))[0].valence, abs=0.02)
