import json
import time
from collections import Counter

import pytest
from epig import EpigError, enrich
from epig.core.benchmark.design import Design, plan_benchmark, read_prompts
from epig.core.comfy.graph import Sampling, checkpoint_loader
from epig.core.runs.store import load_run
from PIL import Image
from server import CHECKPOINT, ComfyError

SCENE = "a beach at sunset"
LEXICON = "word,valence,arousal,role\n{},0.85,0.75,subject\n"


def plan(**design):
    return plan_benchmark(Design(**design), checkpoint_loader(CHECKPOINT), Sampling())[0]


def rows(of):
    return sorted((labels for job in of.jobs for labels in job.labels), key=lambda labels: labels["id"])


def graph(**inputs):
    defaults = {"quick": True, "visual": False, "ablation": False, "llm": True, "prompts": SCENE, "seeds": 5}
    files = {"lexicon": "built-in", "expansions": "built-in", "clip_model": "ViT-B/32"}
    sampling = {"steps": 3, "cfg": 1, "sampler": "euler_ancestral", "scheduler": "simple", "width": 64, "height": 64}
    wired = {"model": ["4", 0], "clip": ["4", 1], "vae": ["4", 2]}
    return {
        "4": {"class_type": "TinyCheckpoint", "inputs": {"ckpt_name": CHECKPOINT}},
        "9": {"class_type": "EPIG_Benchmark", "inputs": {**wired, **defaults, **files, **sampling, **inputs}},
    }


def test_the_papers_design_is_800_rows_from_650_renders():
    full = plan()
    assert (full.planned, len(full.jobs)) == (800, 650)
    assert Counter(row["method"] for row in rows(full)) == dict.fromkeys(["standard", "naive", "llm", "epig"], 200)
    assert len({(row["prompt"], row["emotion"], row["method"], row["seed"]) for row in rows(full)}) == 800
    assert all(job.values[name] == row[name] for job in full.jobs for row in job.labels for name in job.values)
    sampler = full.setup["graph"]["4"]["inputs"]
    assert [sampler[name] for name in ("steps", "cfg", "sampler_name", "scheduler")] == [
        6,
        1,
        "euler_ancestral",
        "simple",
    ]


def test_each_method_gets_its_own_text():
    texts = {(row["prompt"], row["emotion"], row["method"]): row["text"] for row in rows(plan(visual=True, seeds=1))}
    person = "a person sitting alone in a room"
    assert texts[person, "joy", "standard"] == person
    assert texts[person, "anxiety", "naive"] == "an anxious person sitting alone in a room"
    assert texts["an office desk with a computer", "sadness", "naive"] == "a sad office desk with a computer"
    assert texts[person, "calm", "epig"] == enrich(person, "calm", strategy="paper", k=3).enriched
    assert texts[person, "calm", "visual"] == enrich(person, "calm").enriched
    assert {row["prompt"] for row in rows(plan()) if row["animate"]} == {
        person,
        "a child playing in a park",
        "a cat sleeping on a couch",
    }


def test_switches():
    assert plan(visual=True).planned == 1000
    assert (plan(quick=True).planned, len(plan(quick=True).jobs)) == (32, 26)
    with_ablation = plan(ablation=True)
    assert Counter(row["k"] for row in rows(with_ablation) if row["part"] == "ablation") == dict.fromkeys(
        range(1, 6), 24
    )
    assert len(with_ablation.jobs) <= 650 + 96  # k = 3 is the main run's


def test_own_prompts_need_expansions_or_no_llm(tmp_path):
    (tmp_path / "mine.txt").write_text("a fox, in snow\n\n a fox, in snow \n雨の中の猫\n", encoding="utf-8")
    prompts = read_prompts(tmp_path / "mine.txt")
    assert prompts == ["a fox, in snow", "雨の中の猫"]
    with pytest.raises(EpigError, match="a fox, in snow"):
        plan(prompts=prompts)
    planned = rows(plan(prompts=prompts, llm=False, seeds=1))
    assert len(planned) == 24
    assert all(row["text"] != row["prompt"] for row in planned if row["method"] == "naive")


def test_a_lexicons_contents_are_part_of_the_run(tmp_path):
    lexicon, fingerprints = tmp_path / "words.csv", []
    for text in (LEXICON.format("merry"), LEXICON.format("beaming"), LEXICON.format("beaming") + "\n\n"):
        lexicon.write_text(text, encoding="utf-8")
        fingerprints.append(plan(quick=True, lexicon=lexicon).fingerprint())
    assert len(set(fingerprints)) == 3
    assert rows(plan(quick=True, lexicon=lexicon))[3]["text"] == "a beaming person sitting alone in a room"


def test_the_node_resumes_after_an_interrupt_and_equals_the_command_line(epig, comfy):
    parent = comfy.base / "output/epig/"
    request = graph(run_name="equal")
    prompt_id = comfy.submit(request)
    while not any(path.stat().st_size for path in parent.glob("equal-*/renders.jsonl")):
        assert not comfy.get(f"/history/{prompt_id}"), comfy.log_tail()
        time.sleep(0.02)
    comfy.post("/interrupt", {"prompt_id": prompt_id})
    assert comfy.wait(prompt_id)["status"]["messages"][-1][0] == "execution_interrupted"
    [folder] = parent.glob("equal-*")
    assert 0 < len(load_run(folder).rows) < 16
    made = {path: path.stat().st_mtime_ns for path in folder.glob("images/*.png")}

    entry = comfy.run(request)
    assert made == {path: path.stat().st_mtime_ns for path in made}
    assert len(list(folder.glob("images/*.png"))) == 13
    json.dumps(entry, allow_nan=False)
    [card] = entry["outputs"]["9"]["epig"]
    assert any("EPIG" in row[0] for row in card["table"]["rows"])
    assert comfy.request(card["link"]["url"]) == (folder / "report.html").read_bytes()

    (epig.folder / "prompts.txt").write_text(SCENE, encoding="utf-8")
    result = epig(
        "benchmark", "--quick", "--prompts", epig.folder / "prompts.txt", "--server", comfy.url, "--name", "equal"
    )
    assert result.status == 0, result.err
    assert result.folder.name == folder.name
    assert len(epig.contents(folder)) == 16
    assert epig.contents(result.folder) == epig.contents(folder)
    assert (result.folder / "report.csv").read_bytes() == (folder / "report.csv").read_bytes()
    for run in (folder, result.folder):
        for row in load_run(run).rows:
            with Image.open(run / row["image"]) as image:
                chunks = {key: json.loads(text, parse_constant=pytest.fail) for key, text in image.text.items()}
            assert chunks["epig"]["enriched"] == chunks["prompt"]["1"]["inputs"]["text"] == row["text"]


@pytest.mark.parametrize("name", ["run_name", "lexicon", "expansions"])
def test_the_node_refuses_a_path_for_a_name(comfy, name):
    with pytest.raises(ComfyError, match=name):
        comfy.run(graph(**{"run_name": "refused", name: "../outside"}))
    assert not list(comfy.base.rglob("outside*"))
    assert not list(comfy.base.glob("output/epig/refused*"))


def test_the_node_never_labels_a_cached_model_with_a_new_file(comfy):
    checkpoint = comfy.base / "models/checkpoints/swapped.safetensors"
    checkpoint.write_bytes(b"first")
    comfy.post("/epig/describe", {"names": [checkpoint.name]})
    checkpoint.write_bytes(b"second")
    request = graph(run_name="swapped")
    request["4"]["inputs"]["ckpt_name"] = checkpoint.name
    with pytest.raises(ComfyError, match="changed on disk"):
        comfy.run(request)
