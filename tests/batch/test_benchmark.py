import ast
import asyncio
import html
import json
import re
import time
from collections import Counter

import aiohttp
import pytest
from epig import enrich
from epig.core.benchmark.design import Design, plan_benchmark, read_prompts
from epig.core.comfy.shipped import Sampling, checkpoint_loader
from epig.core.emotion import PROTOTYPES
from epig.core.runs.store import load_run
from PIL import Image
from server import CHECKPOINT, ROOT, ComfyError, host_dir

SCENE = "a beach at sunset"
LEXICON = "word,valence,arousal,role\n{},0.85,0.75,subject\n"
EXPANSIONS = "base_prompt,emotion,expanded_prompt\n"
CLEAN_UP = ["cleanup_prefetch_queues", "reset_cast_buffers", "vbars_reset_watermark_limits"]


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


def texts_on_the_node(comfy, request, once_timed):
    """Every line of progress that the page is sent, and the last event. `once_timed` acts at the first time left."""

    async def listen():
        texts = []
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{comfy.url}/ws?clientId=bench") as socket:
            prompt_id = comfy.submit(request, "bench")
            while True:
                message = await socket.receive(timeout=300)
                if message.type == aiohttp.WSMsgType.TEXT:
                    event = message.json()["type"]
                    if event in ("execution_success", "execution_interrupted", "execution_error"):
                        comfy.wait(prompt_id)
                        return texts, event
                elif message.data.startswith(b"\0\0\0\3" + b"\0\0\0\1" + b"9"):  # text, for a 1-byte id: node 9
                    texts.append(message.data[9:].decode())
                    if sum("left" in text for text in texts) == 1 and "left" in texts[-1]:
                        once_timed()

    return asyncio.run(listen())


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


def test_own_prompts_run_without_the_llm_baseline(tmp_path):
    (tmp_path / "mine.txt").write_text("a fox, in snow\n\n a fox, in snow \n雨の中の猫\n", encoding="utf-8")
    prompts = read_prompts(tmp_path / "mine.txt")
    assert prompts == ["a fox, in snow", "雨の中の猫"]
    planned = rows(plan(prompts=prompts, seeds=1))
    assert planned == rows(plan(prompts=prompts, llm=False, seeds=1))
    assert len(planned) == 24
    assert plan(prompts=[SCENE, *prompts]).settings["methods"] == ["standard", "naive", "epig"]
    assert all(row["text"] != row["prompt"] for row in planned if row["method"] == "naive")


def test_parentheses_in_expansions_are_text_and_in_ones_own_prompt_a_weight(tmp_path):
    prompt, file = "a crane in (mist:1.3)", tmp_path / "mine.csv"
    lines = (f"{prompt},{emotion},((smile)) (photo:1.4) \\(bird\\) :)\n" for emotion in PROTOTYPES)
    file.write_text(EXPANSIONS + "".join(lines), encoding="utf-8")
    texts = {row["method"]: row["text"] for row in rows(plan(prompts=[prompt], expansions=file))}
    assert texts["llm"] == r"\(\(smile\)\) \(photo:1.4\) \(bird\) :\)"
    assert texts["standard"] == prompt


def test_a_chosen_file_that_lacks_rows_is_explained_in_the_users_own_terms(epig, comfy):
    file = comfy.base / "models/epig/one_scene.csv"
    file.write_text(EXPANSIONS + "".join(f"{SCENE},{emotion},waves\n" for emotion in PROTOTYPES), encoding="utf-8")
    try:
        with pytest.raises(ComfyError, match=r"(?s)'a fox': joy.*turn llm off.*other prompt in prompts") as on_the_node:
            comfy.run(graph(run_name="lacking", prompts=f"{SCENE}\na fox", expansions=file.name))
        result = epig("benchmark", "--expansions", file, "--server", comfy.url)
    finally:
        file.unlink()
    assert "--" not in str(on_the_node.value)
    assert result.status == 1 and "--no-llm" in result.err and "--prompts" in result.err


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


@pytest.fixture(scope="module")
def own_run(comfy):
    """The card of a run on the user's own prompt, with a lexicon of no subject word; and what the host saw called."""
    lexicon = comfy.base / "models/epig/context_only.csv"
    lexicon.write_text("word,valence,arousal,role\nsunny,0.85,0.75,context\n", encoding="utf-8")
    request = graph(run_name="own", prompts="a fox", ablation=True, lexicon=lexicon.name, steps=1)
    # Models that were built as for a CPU stay in the host's cache.
    comfy.run({"4": request["4"], "5": {"class_type": "PreviewAny", "inputs": {"source": ["4", 0]}}})
    comfy.post("/clean_ups/start", {})
    try:
        [card] = comfy.run(request)["outputs"]["9"]["epig"]
    finally:
        calls = comfy.post("/clean_ups/stop", {})
        lexicon.unlink()
    return card, calls


def test_the_node_says_what_was_skipped_and_what_was_left_unchanged(own_run, comfy):
    card, _ = own_run
    assert [row[0] for row in card["table"]["rows"]] == ["Standard", "Naive", "EPIG", "Constant 0.5"]
    assert card["text"].startswith("This run does not test EPIG, which left every prompt unchanged.")
    page = html.unescape(comfy.request(card["link"]["url"]).decode())
    for said in ("LLM baseline is skipped", "unchanged in 4 of 4 cases of prompt", "4 of 4 cases at k = 5"):
        assert said in " ".join(card["notes"]) and said in page
    assert "--" not in json.dumps(card)


def test_the_command_says_that_the_llm_baseline_is_skipped(epig, comfy):
    (epig.folder / "prompts.txt").write_text("a fox", encoding="utf-8")
    result = epig("benchmark", "--quick", "--prompts", epig.folder / "prompts.txt", "--server", comfy.url)
    assert result.status == 0 and result.err.startswith("The LLM baseline is skipped"), result.err
    assert {row["method"] for row in load_run(result.folder).rows} == {"standard", "naive", "epig"}


def test_every_inner_node_is_followed_by_the_hosts_clean_up(own_run):
    _, calls = own_run
    assert calls.count("KSampler") == calls.count("VAEDecode") == 5
    for place, name in enumerate(calls):
        if name not in CLEAN_UP:
            assert calls[place + 1 : place + 4] == CLEAN_UP, name
        if name == "VAEDecode":  # The scorer follows it.
            assert calls[place + 4 : place + 7] == CLEAN_UP


def test_the_clean_up_is_all_that_this_host_does():
    """It fails on a ComfyUI that has added a call."""

    def calls_for_dynamic_vram(path):
        tests = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.If))
        [block] = (node.body for node in tests if "aimdo_enabled" in ast.unparse(node.test))
        return {ast.unparse(statement) for statement in block if not isinstance(statement, ast.If)}  # the `if` logs

    assert calls_for_dynamic_vram(ROOT / "nodes/batch/inner.py") == calls_for_dynamic_vram(host_dir() / "execution.py")


def test_a_cancelled_run_says_how_to_resume_in_place_of_the_time_left(comfy):
    request = graph(run_name="cancelled", quick=False, seeds=20, steps=1)
    texts, event = texts_on_the_node(comfy, request, lambda: comfy.post("/interrupt", {}))
    [journal] = comfy.base.glob("output/epig/cancelled-*/renders.jsonl")
    saved = journal.read_bytes().count(b"\n")
    assert event == "execution_interrupted"
    assert texts[-1] == f"Cancelled with {saved} of 260 images saved. Press Run to resume."


def test_a_failed_run_says_how_to_resume_in_place_of_the_time_left(comfy):
    def lose_the_folder():
        [images] = comfy.base.glob("output/epig/failed-*/images")
        images.rename(images.with_name("moved"))
        images.touch()

    texts, event = texts_on_the_node(comfy, graph(run_name="failed", quick=False, seeds=20, steps=1), lose_the_folder)
    assert event == "execution_error"
    assert re.fullmatch(r"Failed with \d+ of 260 images saved\. .* press Run to resume\.", texts[-1])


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
