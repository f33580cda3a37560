"""Whatever a run calls done is the picture of that row, made from the files that the run records."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from epig import enrich
from PIL import Image
from safetensors.numpy import save_file

CAT = [("a cat", "joy", 0)]
FRAMES = {"images": ["decode", 0], "filename_prefix": "moving"}


def prompts_run(server):
    return server.log.read_bytes().count(b"got prompt")


def batch(epig, comfy, rows, workflow, *options):
    result = epig("batch", epig.table(rows), "--server", comfy.url, "--workflow", workflow, "--no-score", *options)
    assert result.status == 0, result.err
    return result.folder


@pytest.mark.parametrize(("saver", "folder"), [("SaveImage", "output"), ("PreviewImage", "temp")])
def test_a_file_whose_name_went_to_another_batch_is_rendered_again(epig, comfy, saver, folder):
    workflow = epig.workflow(save=(saver, {"images": ["decode", 0], "filename_prefix": f"reused/{saver}"}))
    cats, dogs = ([(prompt, "joy", seed) for seed in range(3)] for prompt in (f"a cat, {saver}", f"a dog, {saver}"))
    before = set((comfy.base / folder).rglob("*.png"))
    first = batch(epig, comfy, cats, workflow)
    expected = epig.pixels(first)
    (first / "renders.jsonl").write_bytes(b"")  # as if the client was killed with all three queued
    names = set((comfy.base / folder).rglob("*.png")) - before
    for path in names:
        path.unlink()
    batch(epig, comfy, dogs, workflow, "--name", "other")
    assert len(names) == 3 and all(path.exists() for path in names)
    assert epig.pixels(batch(epig, comfy, cats, workflow)) == expected


def test_a_row_that_the_server_has_cached_is_saved_anew(epig, comfy):
    workflow = epig.workflow()
    expected = epig.pixels(batch(epig, comfy, CAT, workflow))
    [saved] = (comfy.base / "output" / epig.folder.name).iterdir()
    Image.new("RGB", (64, 64)).save(saved)
    before = prompts_run(comfy)
    assert epig.pixels(batch(epig, comfy, CAT, workflow, "--name", "again")) == expected
    assert prompts_run(comfy) - before == 1


def test_a_lora_that_was_overwritten_after_the_page_used_it_is_loaded_again(epig, comfy):
    def write(name, seed):
        change = np.random.default_rng(seed).normal(size=(4, 32, 3, 3)).astype("float32")
        save_file({"diffusion_model.out.2.diff": change}, comfy.base / "models/loras" / name)

    def workflow(name):
        lora = ("LoraLoaderModelOnly", {"model": ["load", 0], "lora_name": name, "strength_model": 1})
        return epig.workflow(lora=lora, sample={"model": ["lora", 0]})

    (comfy.base / "models/loras").mkdir(exist_ok=True)
    for name, seed in {"mine.safetensors": 1, "old.safetensors": 1, "new.safetensors": 2}.items():
        write(name, seed)
    comfy.run(json.loads(workflow("mine.safetensors").read_bytes()))
    write("mine.safetensors", 2)
    mine, old, new = (
        epig.pixels(batch(epig, comfy, CAT, workflow(f"{name}.safetensors"))) for name in ("mine", "old", "new")
    )
    assert mine == new != old


@pytest.mark.parametrize(("kind", "folder"), [("LoadImageOutput", "output"), ("LoadImage", "temp")])
def test_a_replaced_source_picture_is_rendered_again(epig, comfy, kind, folder):
    workflow = epig.workflow(
        source=(kind, {"image": f"source.png [{folder}]"}),
        empty=("VAEEncode", {"pixels": ["source", 0], "vae": ["load", 2]}),
        sample={"denoise": 0.5},
    )
    (comfy.base / folder).mkdir(exist_ok=True)
    results = []
    for colour in ("red", "blue"):
        Image.new("RGB", (64, 64), colour).save(comfy.base / folder / "source.png")
        results.append(epig.pixels(batch(epig, comfy, CAT, workflow)))
    assert results[0] != results[1]


def test_a_picture_that_was_cut_short_or_edited_is_made_again_and_the_edit_is_kept(epig, comfy):
    rows, workflow = [("a cat", "joy", seed) for seed in range(2)], epig.workflow()
    folder = batch(epig, comfy, rows, workflow)
    expected = epig.pixels(folder)
    cut, edited = sorted(folder.glob("images/*.png"))
    cut.write_bytes(cut.read_bytes()[:-200])
    Image.new("RGB", (64, 64), "red").save(edited)
    mine = edited.read_bytes()
    assert epig.pixels(batch(epig, comfy, rows, workflow)) == expected
    assert [path.read_bytes() for path in folder.glob("changed/*")] == [mine]


OLD = "an old teapot on a shelf"
SDXL = {"clip": ["load", 1], "crop_w": 0, "crop_h": 0, "text_g": "a bottle", "text_l": OLD}
SDXL |= dict.fromkeys(("width", "height", "target_width", "target_height"), 64)
SECOND_PASS = {
    "second": ("CLIPTextEncode", {"clip": ["load", 1], "text": OLD}),
    "refine": (
        "KSampler",
        {"model": ["load", 0], "positive": ["second", 0], "negative": ["bad", 0], "latent_image": ["sample", 0]}
        | {"seed": 0, "steps": 1, "cfg": 1, "sampler_name": "euler", "scheduler": "simple", "denoise": 0.5},
    ),
    "decode": {"samples": ["refine", 0]},
}
EPIG = {"epig": ("EPIG_EmotionPrompt", {"prompt": "a bottle", "emotion": "awe"}), "good": {"text": ["epig", 0]}}
SWITCH = {
    "mine": ("PrimitiveString", {"value": "a bottle"}),
    "other": ("PrimitiveString", {"value": OLD}),
    "switch": ("ComfySwitchNode", {"switch": True, "on_false": ["mine", 0], "on_true": ["other", 0]}),
    "good": {"text": ["switch", 0]},
}


@pytest.mark.parametrize(
    ("nodes", "options"),
    [
        (SECOND_PASS, ["--prompt-input", "good.text"]),
        (SECOND_PASS | EPIG, []),
        ({"good": ("CLIPTextEncodeSDXL", SDXL)}, ["--prompt-input", "good.text_g"]),
        (SWITCH, ["--prompt-input", "mine.value"]),
    ],
    ids=["refiner", "refiner beside EPIG", "text_l", "switch"],
)
def test_no_positive_text_keeps_the_workflows_old_prompt(epig, comfy, nodes, options):
    folder = batch(epig, comfy, CAT, epig.workflow(**nodes), *options)
    assert OLD not in json.dumps(epig.graphs(folder))
    assert epig.results(folder)[0]["text"] == enrich("a cat", "joy").enriched


@pytest.mark.parametrize(
    ("node", "place", "final"),
    [
        (
            ("StringConcatenate", {"string_a": OLD, "string_b": "ink wash", "delimiter": ", "}),
            "string_a",
            "{}, ink wash",
        ),
        (("StringReplace", {"string": OLD, "find": "cat", "replace": "lynx"}), "string", "{}"),
        (("PrimitiveString", {"value": f"You are an assistant. <Prompt Start> {OLD}"}), "value", None),
    ],
)
def test_text_is_what_the_encoder_read(epig, comfy, node, place, final):
    workflow = epig.workflow(words=node, good={"text": ["words", 0]})
    folder = batch(epig, comfy, CAT, workflow, "--prompt-input", f"words.{place}")
    enriched = enrich("a cat", "joy").enriched
    final = (final or "You are an assistant. <Prompt Start> {}").format(enriched)
    final = final.replace("cat", "lynx") if node[0] == "StringReplace" else final
    [row] = epig.results(folder)
    with Image.open(folder / row["image"]) as image:
        assert row["text"] == json.loads(image.text["epig"])["enriched"] == final
    assert row["enriched"] == enriched
    by_hand = json.loads(epig.workflow(good={"text": final}, sample={"seed": 0}).read_bytes())
    [file] = comfy.run(by_hand)["outputs"]["save"]["images"]
    with Image.open(comfy.base / "output" / file["subfolder"] / file["filename"]) as image:
        assert [image.tobytes()] == list(epig.pixels(folder).values())


def test_an_animation_gets_the_mean_score_of_its_frames(epig, comfy):
    def scores(**nodes):
        workflow = epig.workflow(empty={"batch_size": 3}, **nodes)
        result = epig("batch", epig.table(CAT), "--server", comfy.url, "--workflow", workflow)
        assert result.status == 0, result.err
        return [float(row["valence"] or "nan") for row in epig.results(result.folder)]

    expected = [pytest.approx(fmean(scores()))]
    webp = {"fps": 6, "lossless": True, "quality": 80, "method": "default"}
    assert scores(save=("SaveAnimatedWEBP", FRAMES | webp)) == expected
    assert scores(save=("SaveAnimatedPNG", FRAMES | {"fps": 6, "compress_level": 1})) == expected
    video = {"video": ["film", 0], "filename_prefix": "film", "format": "mp4", "codec": "h264"}
    assert scores(film=("CreateVideo", {"images": ["decode", 0], "fps": 6}), save=("SaveVideo", video)) == expected


def test_a_saver_that_lists_no_files_is_refused_before_anything_is_rendered(epig, comfy):
    workflow = epig.workflow(save=("SaveImageDataSetToFolder", FRAMES | {"folder_name": "set", "mode": "overwrite"}))
    before = prompts_run(comfy)
    result = epig("batch", epig.table(CAT), "--server", comfy.url, "--workflow", workflow, "--no-score")
    assert (result.status, prompts_run(comfy) - before) == (1, 0)
    assert "SaveImageDataSetToFolder (node save) leaves no file" in result.err


def test_a_benchmark_that_gains_a_seed_or_a_method_renders_only_what_is_new(epig, comfy, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # The reports' plots take longest.
    (epig.folder / "prompts.txt").write_text("a beach at sunset", encoding="utf-8")
    command = ["benchmark", "--prompts", epig.folder / "prompts.txt", "--server", comfy.url, "--steps", "1"]
    counts = []
    for options in (["--no-llm", "--seeds", "1"], ["--no-llm", "--seeds", "2"], ["--quick"]):
        before = prompts_run(comfy)
        result = epig(*command, *options)
        assert result.status == 0, result.err
        counts.append((prompts_run(comfy) - before, len(list(result.folder.glob("images/*.png")))))
    assert counts == [(9, 9), (9, 18), (4, 13)]


def test_a_run_goes_on_when_nobody_reads_its_messages_and_its_status_stays_true(epig, comfy):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = epig.arguments("batch", epig.table([*CAT, ("a cat", "jyo", 0)]), "--server", comfy.url, "--no-score")
    process = subprocess.run([sys.executable, "-u", "-m", "epig", *arguments], stdout=writing, stderr=writing)
    os.close(writing)
    assert process.returncode == 1
    assert [row["status"] for row in epig.results(next(epig.output.iterdir()))] == ["done", "failed"]


def test_a_full_disk_names_the_file(epig, comfy, monkeypatch):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 8000:  # only a picture is that large
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    result = epig("batch", epig.table(CAT), "--server", comfy.url, "--no-score")
    [images] = epig.output.glob("*/images")
    assert result.status == 1
    assert f"Cannot write {images / '00001-'}" in result.err and "No space left" in result.err
    assert list(images.iterdir()) == []


@pytest.mark.parametrize("method", ["replace", "open"])
def test_a_file_that_is_locked_for_a_moment_is_written_all_the_same(epig, comfy, monkeypatch, method):
    original, locked = getattr(Path, method), set()

    def locked_at_first(path, *arguments, **named):
        if epig.output in path.parents and arguments[:1] not in ((), ("rb",)) and path not in locked:
            locked.add(path)
            raise PermissionError(13, "The process cannot access the file")
        return original(path, *arguments, **named)

    monkeypatch.setattr(Path, method, locked_at_first)
    result = epig("batch", epig.table(CAT), "--server", comfy.url, "--no-score")
    assert result.status == 0, result.err
    assert len(locked) > 3 and len(epig.pixels(result.folder)) == 1
