"""The scoring nodes on a real ComfyUI server."""

import asyncio
import io
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import aiohttp
import epig
import numpy as np
import pytest
import torch
from epig.core.scoring.models import MODELS
from epig.core.scoring.weights import find_file
from PIL import Image
from server import Comfy, ComfyError

PROMPTS = ["a cat on a couch", "a beach at sunset", "a child in a park"]
EMOTIONS = ["joy", "calm", "sadness", "anxiety"]
B32 = MODELS["ViT-B/32"]


def node(kind, **inputs):
    return {"class_type": kind, "inputs": inputs}


def scorer(images, **inputs):
    return node("EPIG_CLIPAffectScorer", images=images, **{"scorer": "expressed", "model": "ViT-B/32"} | inputs)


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
    assert (score["expressed_valence"], score["expressed_arousal"]) == (score["valence"], score["arousal"])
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
    rows = outputs["pick"]["epig"][0]["table"]["rows"]
    assert [int(row[0]) for row in rows] == np.argsort(distances, kind="stable").tolist()
    assert [float(row[1]) for row in rows] == pytest.approx(sorted(distances), abs=0.001)
    assert [row[-1] for row in rows] == ["✓", "✓", "", ""]

    del graph["pick"]["inputs"]["latents"]
    graph["plot"]["inputs"]["scores"] = ["score", 0]
    with pytest.raises(ComfyError, match="2 images but 4 scores"):
        comfy.run(graph | {"show": node("PreviewImage", images=["plot", 0])})


def test_the_picker_numbers_a_list_of_batches_as_the_scorer_does(comfy):
    graph = {"a": blank(0x112233, 2), "b": blank(0xFFAA00, 3), "images": listed("a", "b")}
    graph["joy"] = node("EPIG_EmotionPad", emotion="joy")
    graph["score"] = scorer(["images", 0], target=["joy", 0], prompt="a lake")
    graph["pick"] = node("EPIG_ImagePicker", images=["images", 0], scores=["score", 0], count=1, clip_weight=2)
    outputs = comfy.run(graph | {"show": node("PreviewImage", images=["pick", 0])})["outputs"]
    scored, picked = (outputs[name]["epig"][0]["table"]["rows"] for name in ("score", "pick"))
    assert [row[0] for row in scored] == sorted(row[0] for row in picked) == list("01234")
    for number, distance, clip_score, combined, _ in picked:
        assert clip_score == scored[int(number)][-1]
        assert float(combined) == pytest.approx(float(distance) - 2 * float(clip_score), abs=0.002)


def test_load_images_mask_puts_a_transparent_picture_on_white(comfy, photo):
    pixels = np.array(photo.resize((224, 224)).convert("RGBA"))
    pixels[:, :150] = 0
    Image.fromarray(pixels).save(path := comfy.base / "input" / "cut out.png")
    graph = {"image": node("LoadImage", image=path.name), "plain": scorer(["image", 0])}
    outputs = comfy.run(graph | {"masked": scorer(["image", 0], mask=["image", 1])})["outputs"]
    (plain,), (masked,), (expected,) = outputs["plain"]["scores"], outputs["masked"]["scores"], epig.score(path)
    assert (masked["valence"], masked["arousal"]) == pytest.approx((expected.valence, expected.arousal), abs=0.02)
    assert plain["brightness"] + 0.5 < masked["brightness"] == pytest.approx(expected.look.brightness, abs=0.002)


def test_a_scorer_file_is_offered_and_read_again_when_it_changes(comfy, write_constant_scorer):
    graph = {"images": blank(), "score": scorer(["images", 0], scorer="mine.json")}
    path = comfy.base / "models" / "epig" / "mine.json"
    for place in ((0.25, 0.75), (0.125, 0.5)):
        write_constant_scorer(path, place)
        (score,) = comfy.run(graph)["outputs"]["score"]["scores"]
        assert (score["scorer"], score["valence"], score["arousal"]) == ("mine.json", *place)
    graph["score"]["inputs"]["model"] = "ViT-L/14"
    with pytest.raises(ComfyError, match="fitted on the model ViT-B/32"):
        comfy.run(graph)
    graph["score"] = scorer(["images", 0], scorer="../epig/mine.json")
    with pytest.raises(ComfyError, match=r"not in list|not a name inside"):
        comfy.run(graph)
    path.unlink()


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


class SlowHub(BaseHTTPRequestHandler):
    """Refuses the first request. Later ones get zeros, too slowly ever to finish."""

    def do_GET(self):
        refuse, self.server.refuse = self.server.refuse, False
        self.send_response(503 if refuse else 200)
        self.end_headers()
        with suppress(OSError):
            while not refuse:
                self.wfile.write(bytes(2**18))
                time.sleep(0.02)

    def log_message(self, *_):
        pass


@pytest.fixture
def slow_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as server:
        server.refuse = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def watch_and_cancel(comfy, graph):
    """Cancel once the page would show a bar and a line of text. Returns how the run ended, and the bar."""
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{comfy.url}/ws?clientId=tests") as socket:
        prompt_id, bar = comfy.submit(graph), None
        while bar is None or not bar["value"]:
            message = await socket.receive(timeout=120)
            if message.type == aiohttp.WSMsgType.TEXT and message.json()["type"] == "progress":
                bar = message.json()["data"]
        while b"Downloading ViT-B/32, once: " not in bytes_of(await socket.receive(timeout=120)):
            pass
    comfy.post("/interrupt", {})
    return comfy.wait(prompt_id, timeout=30)["status"]["messages"][-1][0], bar


def bytes_of(message):
    return message.data if message.type == aiohttp.WSMsgType.BINARY else b""


def test_a_new_machine_is_told_what_to_get_and_can_watch_and_cancel_the_download(tmp_path, monkeypatch, slow_hub):
    weights = find_file(B32, B32.weights, [])
    (broken := tmp_path / "open_clip.py").write_text("raise ValueError('numpy.dtype size changed')", encoding="utf-8")
    hub = {"HF_ENDPOINT": slow_hub, "HF_HUB_CACHE": tmp_path / "hub", "HF_HUB_OFFLINE": 0, "no_proxy": "127.0.0.1"}
    for name, value in {"PYTHONPATH": tmp_path, **hub}.items():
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

        ending, bar = asyncio.run(watch_and_cancel(comfy, graph))
        assert ending == "execution_interrupted"
        assert (bar["node"], bar["max"]) == ("score", B32.weights.size) and bar["value"] < bar["max"]

        folder.mkdir()
        (folder / "open_clip_model.safetensors").symlink_to(weights)
        (score,) = comfy.run(graph)["outputs"]["score"]["scores"]
    assert score["valence"] == pytest.approx(epig.score(torch.zeros(24, 32, 3))[0].valence, abs=0.02)
