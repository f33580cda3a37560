import io
import json
import threading
import urllib.request
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from epig import enrich
from epig.core.comfy.graph import node
from epig.core.comfy.shipped import Sampling, checkpoint_loader, text_to_image
from epig.core.runs.batch import plan_table
from PIL import Image
from server import free_port, tiny

API = Path(__file__).parents[2] / "workflows/api"
WORKFLOW = text_to_image(checkpoint_loader("tiny", "TinyCheckpoint"), Sampling(steps=2, width=64, height=64), None)


def save(epig, graph):
    (epig.folder / "mine.json").write_text(json.dumps(graph), encoding="utf-8")
    return epig.folder / "mine.json"


def final_prompt(path):
    with Image.open(path) as image:
        chunks = {key: json.loads(text, parse_constant=pytest.fail) for key, text in image.text.items()}
    return chunks["epig"]["enriched"]


def test_bad_rows_fail_alone_and_a_corrected_table_renders_only_them(epig, comfy):
    header = ("prompt", "emotion", "seed", "k", "strategy")
    rows = [
        ("=1+1 <script> ō 🦊", "0.8, 0.3", 2**63 + 1, "", ""),
        ("a cat", "sadnes", 1, "", ""),
        ("a cat", "sadness", "1.23457E+17", "", ""),
        ("a cat", "sadness", 1, 99, ""),
        ("a cat", "sadness", "", 2, "Paper"),
    ]
    result = epig("batch", epig.table(rows, header), "--server", comfy.url)
    assert result.status == 1
    assert "3 of 5 rows failed" in result.err
    table = epig.results(result.folder)
    assert [row["status"] for row in table] == ["done", "failed", "failed", "failed", "done"]
    assert ["sadness" in table[1]["error"], "line 4" in table[2]["error"], "k is 99" in table[3]["error"]] == [True] * 3
    assert (table[0]["prompt"], table[0]["seed"]) == ("'=1+1 <script> ō 🦊", str(2**63 + 1))
    assert final_prompt(result.folder / table[0]["image"]) == enrich(rows[0][0], "0.8, 0.3").enriched
    assert (table[4]["text"], table[4]["seed"]) == (enrich("a cat", "sadness", "paper", 2).enriched, "0")
    assert float(table[4]["valence_error"]) == pytest.approx(abs(float(table[4]["valence"]) - 0.2))

    before = len(comfy.get("/history"))
    again = epig(
        "batch", epig.table([rows[0], ("a cat", "sadness", 1, "", ""), rows[4]], header), "--server", comfy.url
    )
    assert again.status == 0
    assert again.folder != result.folder
    assert len(comfy.get("/history")) - before == 1
    assert epig.contents(again.folder)[2]["pixels"] == epig.contents(result.folder)[1]["pixels"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("prompt,emotion,seed,intensity\na café,joy,7,0.5\n", "utf-8-sig"),
        ("Prompt\tEmotion\tSeed\tIntensity\r\na café\tjoy\t7.0\t0.5\r\n", "utf-16"),
        ("My jobs;;;\r\n;;;\r\nPROMPT;EMOTION;SEED;INTENSITY\r\na café;joy;7,00;0,5\r\n;;;\r\n", "cp1252"),
    ],
)
def test_a_table_saved_by_a_spreadsheet_gives_the_same_plan(tmp_path, text, encoding):
    (tmp_path / "jobs.csv").write_bytes(text.encode(encoding))
    plan, rejected = plan_table(tmp_path / "jobs.csv", WORKFLOW, {}, {})
    assert rejected == []
    assert [job.values for job in plan.jobs] == [{"seed": 7, "text": enrich("a café", "joy", intensity=0.5).enriched}]


def test_3_prompts_by_4_emotions_in_batches_of_2_give_24_rightly_labelled_scores(epig, comfy):
    graph = WORKFLOW.fill({"text": "replace me"})
    graph["3"]["inputs"]["batch_size"] = 2
    graph["6"] = node("SaveImage", images=["5", 0], filename_prefix="mine")
    rows = [(p, e, 5) for p in ("a cat", "a beach", "a cup") for e in ("joy", "calm", "sadness", "anxiety")]
    result = epig("batch", epig.table(rows), "--server", comfy.url, "--workflow", save(epig, graph))
    assert result.status == 0, result.err
    saved = epig.contents(result.folder)
    assert [(row["prompt"], row["emotion"], row["seed"]) for row in saved] == [row for row in rows for _ in range(2)]
    assert len({row["pixels"] for row in saved}) == 24
    assert all(final_prompt(result.folder / r["image"]) == enrich(r["prompt"], r["emotion"]).enriched for r in saved)

    row = saved[13]  # The second image of a batch, made again by hand.
    check = text_to_image(
        checkpoint_loader("tiny", "TinyCheckpoint"), Sampling(steps=2, width=64, height=64), "ViT-B/32"
    )
    graph = check.fill({name: row[name] for name in ("text", "seed", "prompt")})
    graph["3"]["inputs"]["batch_size"] = 2
    score = comfy.run(graph)["outputs"]["7"]["scores"][1]
    assert (row["clip_score"], row["paper_valence"]) == (score["clip_score"], score["paper_valence"])


@pytest.mark.parametrize("template", ["quick_start", "five_nodes"])
def test_a_workflows_own_epig_nodes_enrich_each_row_once(epig, comfy, template):
    graph = tiny(json.loads((API / f"{template}.json").read_text(encoding="utf-8")))
    header = ("prompt", "emotion", "seed", "strategy", "k", "subject")
    rows = [
        ("an owl", "awe", 1, "paper", 2, ""),
        ("an owl", "awe", 2, "paper", 2, ""),  # The server has this row's prompt in its cache.
        ("an owl", "awe", 2, "paper", 99, ""),  # The server refuses this one,
        ("an owl", "awe", 2, "paper", 2, "badger"),  # and fails on this one.
    ]
    result = epig(
        "batch", epig.table(rows, header), "--server", comfy.url, "--workflow", save(epig, graph), "--no-score"
    )
    table = epig.results(result.folder)
    assert [row["status"] for row in table] == ["done", "done", "failed", "failed"]
    text = enrich("an owl", "awe", "paper", 2).enriched
    assert [row["text"] for row in table[:2]] == [text, text]
    assert final_prompt(result.folder / table[1]["image"]) == text
    assert "99" in table[2]["error"]
    assert "badger" in table[3]["error"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--loader", "CheckpointLoaderSimple", "--checkpoint", "absent.ckpt"],
            "no ckpt_name 'absent.ckpt'. Choose from",
        ),
        (["--sampler", "eular"], "no sampler_name 'eular'. Choose from: euler, "),
        (["--loader", "NoSuchLoader"], "no node type NoSuchLoader"),
        (["--loader", "CheckpointLoaderSimple"], "CheckpointLoaderSimple (node 101) failed"),
        (["--name", "../up"], "cannot name a run"),
        (["--lexicon", "absent.csv"], "absent.csv"),
    ],
)
def test_a_fault_of_the_whole_run_stops_it_once_in_plain_words(epig, comfy, options, message):
    jobs = epig.table([("a cat", "joy", seed) for seed in range(30)])
    result = epig("batch", jobs, "--server", comfy.url, *options)
    assert result.status == 1
    assert result.err.count(message) == 1
    assert comfy.get("/queue")["queue_pending"] == []


def test_a_replaced_checkpoint_starts_another_run(epig, comfy):
    checkpoint = comfy.base / "models/checkpoints/mine.safetensors"
    command = ["batch", epig.table([("a cat", "joy", 0)]), "--server", comfy.url, "--no-score"]
    results = []
    for content in (b"one", b"one", b"two"):
        checkpoint.write_bytes(content)
        results.append(epig(*command, "--checkpoint", checkpoint.name))
    assert results[0].folder == results[1].folder != results[2].folder
    assert [result.status for result in results] == [0, 0, 0]
    assert "copied" not in results[2].err


def test_the_server_describes_no_file_outside_its_folders(comfy):
    (comfy.base / "input/in.png").write_bytes(b"x")
    names = ["in.png", "../server.log", "..\\server.log", str(comfy.log), "a fox. " * 999, "\0.png"]
    assert list(comfy.post("/epig/describe", {"names": names})["files"]) == ["in.png"]


def test_no_server_is_a_clear_error(epig):
    url = f"http://me:secret@127.0.0.1:{free_port()}"
    result = epig("batch", epig.table([("a cat", "joy", 0)]), "--server", url, "--retries", "1")
    assert result.status == 1
    assert "No answer from ComfyUI" in result.err
    assert "secret" not in result.err


@pytest.fixture
def relay(comfy):
    """Stands between client and server. `fault(path, count)` says how to spoil that path's count-th request."""
    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind = "/" + self.path[1:].replace("?", "/").split("/")[0]
            server.seen[kind] += 1
            fault = server.fault(kind, server.seen[kind])
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
            if isinstance(fault, int):
                return self.send_error(fault)
            if fault == "lose request":
                return None
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(comfy.url + self.path, body) as response:
                data = response.read()
            if fault == "stall":
                released.wait()
            if fault in ("lose reply", "stall"):
                return None
            if isinstance(fault, bytes):
                data = fault
            if fault in ("drip header", "drip body"):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n" + (b"X-Slow: " if "header" in fault else b"\r\n"))
                with suppress(OSError):
                    while not released.wait(0.02):
                        self.wfile.write(b" ")
                return None
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return self.wfile.write(data[: len(data) // 2] if fault == "cut" else data)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = Counter(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        released.set()
        server.shutdown()


def test_a_bad_connection_loses_and_doubles_nothing(epig, comfy, relay):
    faults = {
        "/prompt": {1: "lose reply", 2: "lose request", 3: 502},
        "/view": {1: "cut", 3: 503, 5: "stall"},
        "/queue": {2: "lose reply"},
        "/history": {2: "lose request"},
    }
    relay.fault = lambda path, count: faults.get(path, {}).get(count)
    command = ["batch", epig.table([("a cat", "joy", seed) for seed in range(5)]), "--no-score"]
    clean = epig(*command, "--server", comfy.url, "--output", epig.folder / "clean")
    before = comfy.log.read_bytes().count(b"got prompt")
    result = epig(*command, "--server", relay.url, "--timeout", "2")
    assert result.status == 0, result.err
    assert epig.contents(result.folder) == epig.contents(clean.folder)
    assert comfy.log.read_bytes().count(b"got prompt") - before == 5


def test_retries_are_bounded(epig, relay):
    relay.fault = lambda path, _: "lose request" if path == "/prompt" else None
    result = epig("batch", epig.table([("a cat", "joy", 0)]), "--server", relay.url)
    assert (result.status, relay.seen["/prompt"]) == (1, 3)
    relay.fault = lambda path, _: 503 if path == "/queue" else None
    relay.seen.clear()
    result = epig("batch", epig.table([("a cat", "joy", 0)]), "--server", relay.url, "--retries", "1")
    assert result.status == 1
    assert relay.seen["/queue"] <= 3  # Two tries, and one to withdraw the job.


@pytest.mark.parametrize(("path", "fault"), [("/system_stats", "drip header"), ("/view", "drip body")])
def test_a_reply_that_never_ends_runs_out_of_time(epig, relay, path, fault):
    relay.fault = lambda asked, _: fault if asked == path else None
    options = ["--server", relay.url, "--timeout", "1.5", "--retries", "0", "--no-score"]
    result = epig("batch", epig.table([("a cat", "joy", 0)]), *options)
    assert result.status == 1
    assert "no whole reply within the --timeout of 1.5 s" in result.err


@pytest.mark.parametrize("path", ["/system_stats", "/epig", "/queue", "/prompt", "/history"])
@pytest.mark.parametrize("answer", [b"{}", b"[1]", b"<html>"])
def test_an_answer_of_another_shape_is_a_plain_error(epig, relay, path, answer):
    relay.fault = lambda asked, _: answer if asked == path else None
    result = epig("batch", epig.table([("a cat", "joy", 0)]), "--server", relay.url, "--no-score")
    assert result.status == 1
    assert "as ComfyUI does" in result.err or ((path, answer) == ("/history", b"{}") and "lost this job" in result.err)


def test_a_server_that_hides_that_it_writes_no_metadata_gets_marked_file_names(epig, comfy, relay):
    bare = io.BytesIO()
    Image.new("RGB", (64, 64)).save(bare, "PNG")
    relay.fault = lambda path, _: bare.getvalue() if path == "/view" else None
    jobs = epig.table([("a cat", "joy", 0)])
    assert epig("batch", jobs, "--server", relay.url, "--workflow", epig.workflow(), "--no-score").status == 0
    names = [path.name for path in (comfy.base / "output" / epig.folder.name).iterdir()]
    assert sorted(len(name.split("_")) for name in names) == [3, 4]  # mine_00001_.png and mine_<mark>_00001_.png


def test_a_file_that_is_replaced_during_a_run_stops_it(epig, comfy, relay):
    checkpoint = comfy.base / "models/checkpoints/training.safetensors"
    checkpoint.write_bytes(b"first")

    def fault(path, count):
        if (path, count) == ("/view", 2):
            checkpoint.write_bytes(b"second")

    relay.fault = fault
    jobs = epig.table([("a cat", "joy", seed) for seed in range(3)])
    result = epig("batch", jobs, "--server", relay.url, "--checkpoint", checkpoint.name, "--no-score")
    assert result.status == 1 and "differs from the start of this run in training.safetensors" in result.err
    assert [row["status"] for row in epig.results(next(epig.output.iterdir()))] == ["done", "waiting", "waiting"]


def test_jobs_are_queued_ahead_and_a_server_without_epig_still_renders(epig, relay):
    submitted = []

    def fault(path, _):
        if path == "/view":
            submitted.append(relay.seen["/prompt"])
        return 404 if path == "/epig" else None

    relay.fault = fault
    result = epig("batch", epig.table([("a cat", "joy", seed) for seed in range(10)]), "--server", relay.url)
    assert result.status == 0
    assert "not scored" in result.err
    assert submitted == [8, 9, *[10] * 8]
    assert {(row["status"], row["valence"]) for row in epig.results(result.folder)} == {("done", "")}


def test_a_render_that_takes_too_long_is_withdrawn(epig, comfy):
    options = ["--steps", "10000", "--job-timeout", "0.2", "--no-score"]
    result = epig("batch", epig.table([("a cat", "joy", 0)]), "--server", comfy.url, *options)
    assert "--job-timeout" in epig.results(result.folder)[0]["error"]
    for running in comfy.get("/queue")["queue_running"]:
        assert comfy.wait(running[1])["status"]["messages"][-1][0] == "execution_interrupted"


def test_proxy_settings_are_not_used(epig, comfy, relay, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, relay.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    relay.fault = lambda *_: 500
    assert epig("batch", epig.table([("a cat", "joy", 0)]), "--server", comfy.url, "--no-score").status == 0
    assert not relay.seen
