"""Measures headless runs and the benchmark node, on a real ComfyUI with the tests' tiny model.

    python tools/bench_batch.py             overhead and scaling: under three minutes
    python tools/bench_batch.py memory      the node's memory over 800 rows at 512 px
    python tools/bench_batch.py search      memory over 200 tries at 512 px, in Emotion Search and in a batch
    python tools/bench_batch.py full        800 rows from the template and from the command line, compared

COMFYUI_DIR names a ComfyUI checkout, as for the tests. The images are noise.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice, pairwise, product
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from epig.core.comfy.shipped import TURBO_CHECKPOINT, Sampling, checkpoint_loader, text_to_image
from epig.core.runs.batch import plan_table
from epig.core.runs.results import result_rows, write_results
from epig.core.runs.store import Picture, load_run, open_store
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/host"))
from server import Comfy, tiny  # noqa: E402

WORKFLOW = text_to_image(checkpoint_loader(TURBO_CHECKPOINT, "TinyCheckpoint"), Sampling(), "ViT-B/32")
# ComfyUI collects garbage between prompts every ten seconds, whoever the client is. This notes when.
GC_PROBE = """
import gc, time
log = open("gc.txt", "w", buffering=1, encoding="ascii")
gc.callbacks.append(lambda phase, info: info["generation"] == 2 and print(time.time(), file=log))
NODE_CLASS_MAPPINGS = {}
"""


def write_jobs(path: Path, count: int, first_seed: int = 0) -> Path:
    """A table in which no two prompts are the same, nor are they the same as under another first seed."""
    subjects = ["a fox", "an old sailor", "a lighthouse", "two dancers", "a teapot"]
    places = ["in a marsh", "on a rooftop", "beside a river", "at a market"]
    combinations = islice(cycle(product(subjects, places, ["joy", "calm", "sadness", "anxiety"])), count)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["prompt", "emotion", "seed"])
        for seed, (subject, place, emotion) in enumerate(combinations, first_seed):
            writer.writerow([f"{subject} {place}, study {seed}", emotion, seed])
    return path


def epig(server: Any, folder: Path, *arguments: object) -> Path:
    options = ["--server", server.url, "--loader", "TinyCheckpoint", "--output", folder]
    command = [sys.executable, "-m", "epig", *map(str, [*arguments, *options])]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return Path(result.stdout.strip())


def executions(server: Any) -> Iterator[tuple[float, float]]:
    """When each prompt since the last call began and ended, by the server's own clock."""
    for entry in server.get("/history").values():
        stamps = [details["timestamp"] / 1000 for _, details in entry["status"]["messages"]]
        yield stamps[0], stamps[-1]
    server.post("/history", {"clear": True})


def overhead(folder: Path, args: argparse.Namespace) -> None:
    def report(label: str, started: float) -> None:
        wall = time.perf_counter() - started
        times = list(executions(server))
        busy = sum(end - start for start, end in times)
        ends = wall - (times[-1][1] - times[0][0])
        stamps = [float(line) for line in (server.base / "gc.txt").read_text(encoding="ascii").split()]
        gaps = [(before[1], after[0]) for before, after in pairwise(times)]
        collecting = sum(
            max(0.0, min(end, stop) - max(start, begin))
            for begin, stop in zip(stamps[::2], stamps[1::2], strict=False)
            for start, end in gaps
        )
        waiting = sum(end - start for start, end in gaps) - collecting
        print(f"{label}: {len(times)} images at 512 px in {wall:.1f} s, of which prompts executed for {busy:.1f} s.")
        for part, seconds in {
            "before the first prompt and after the last": ends,
            "between prompts, ComfyUI's own garbage collection": collecting,
            "between prompts, all else": waiting,
            "in all": wall - busy,
        }.items():
            print(f"  {seconds:6.2f} s {seconds / busy:6.1%}  {part}")

    probe = folder / "comfy/custom_nodes/gc_probe.py"
    probe.parent.mkdir(parents=True)
    probe.write_text(GC_PROBE, encoding="ascii")
    with Comfy(folder / "comfy") as server:
        server.run(WORKFLOW.fill({"text": "loading", "prompt": "loading"}))
        list(executions(server))
        started = time.perf_counter()
        epig(server, folder, "batch", write_jobs(folder / "jobs.csv", args.images))
        report("epig batch, from start to exit", started)

        started = time.perf_counter()
        for seed in range(min(20, args.images)):
            entry = server.run(WORKFLOW.fill({"text": f"a fox {seed}", "prompt": f"a fox {seed}", "seed": seed}))
            (folder / f"{seed}.png").write_bytes(server.view(entry["outputs"]["6"]["images"][0]))
        report("A bare loop of submit, wait and download", started)


def scaling(folder: Path, args: argparse.Namespace) -> None:
    """Resuming reads the table and the folder of a run that lacks one row, and writes its results table."""
    seconds = {}
    for count in (10, 1_000, 10_000):  # The first loads the pipeline.
        jobs = write_jobs(folder / f"{count}.csv", count, first_seed=count * 10)
        started = time.process_time()
        plan, rejected = plan_table(jobs, WORKFLOW, {}, {})
        with open_store(folder, "scaling", plan, {}) as store:
            planning = time.process_time() - started
            for job in plan.jobs[:-1]:
                store.save(job, [Picture(b"placeholder", {"clip_score": 0.25})])
        started = time.process_time()
        with open_store(folder, "scaling", plan, {}) as store:
            assert len(store.pending()) == 1
            write_results(store.folder, result_rows(store, rejected, {}))
        seconds[count] = planning, time.process_time() - started
    for index, label in enumerate(["Planning", "Reading the folder back and writing results.csv"]):
        small, large = seconds[1_000][index], seconds[10_000][index]
        print(f"{label}: 1,000 jobs {small:.2f} s, 10,000 jobs {large:.2f} s of CPU time ({large / small:.1f}x).")
    print(f"Resuming, which is both: {sum(seconds[10_000]) / sum(seconds[1_000]):.1f}x.")


def template(size: int, **inputs: object) -> Any:
    graph = tiny(json.loads((ROOT / "workflows/api/benchmark.json").read_text(encoding="utf-8")), size)
    [node] = [node for node in graph.values() if node["class_type"] == "EPIG_Benchmark"]
    node["inputs"].update({"quick": False, **inputs})
    return graph


def memory(folder: Path, args: argparse.Namespace) -> None:
    """Resident memory from when the first image is saved, and so every model is loaded, through the report."""
    with Comfy(folder / "comfy") as server:
        process = psutil.Process(server.pid)
        # The visual method adds 200 renders, so that there are over 800 images and not only 800 rows.
        prompt_id = server.submit(template(512, steps=args.steps, visual=True))
        samples = []
        while not server.get(f"/history/{prompt_id}"):
            if count := len(list(server.base.glob("output/epig/*/images/*.png"))):
                samples.append((count, process.memory_info().rss / 1e6))
            time.sleep(0.25)
        if server.wait(prompt_id)["status"]["status_str"] != "success":
            sys.exit(server.log_tail())
    first, last = samples[0][1], samples[-1][0]
    print(f"{first:.0f} MB at the first of {last} images at 512 px, {args.steps} steps. Highest growth over that:")
    for start in range(0, last, 100):
        highest = max(size for count, size in samples if start <= count < min(start + 100, last))
        print(f"  images {start + 1} to {min(start + 100, last)}: {highest - first:+.0f} MB")
    print(f"  while writing the report: {max(size for count, size in samples if count == last) - first:+.0f} MB")


def search(folder: Path, args: argparse.Namespace) -> None:
    """Resident memory from the tenth try on, by when every model is loaded and the allocator has settled."""

    def watch(label: str, pids: dict[str, int], pattern: str, is_running: Callable[[], bool]) -> None:
        sizes: dict[str, dict[int, float]] = {name: {} for name in pids}
        while is_running() and (made := len(list(folder.glob(pattern)))) < 200:
            for name, pid in pids.items():
                sizes[name][made] = psutil.Process(pid).memory_info().rss / 1e6
            time.sleep(0.1)
        for name, by_try in sizes.items():
            spans = [(10, 50), (50, 100), (100, 150), (150, 200)]
            medians = [median(size for made, size in by_try.items() if low <= made < high) for low, high in spans]
            print(f"{label}, {name}: median MB over tries {spans}:", *(f"{size:.0f}" for size in medians))

    graph = tiny(json.loads((ROOT / "workflows/api/search.json").read_text(encoding="utf-8")), 512)
    for each in graph.values():
        changes = {"tries": 200, "within": 0, "steps": args.steps}
        each["inputs"].update({name: value for name, value in changes.items() if name in each["inputs"]})
    with Comfy(folder / "comfy") as server:
        prompt_id = server.submit(graph)
        pids = {"the server": server.pid}
        watch("Emotion Search", pids, "comfy/temp/epig_search/*", lambda: not server.get(f"/history/{prompt_id}"))
        server.succeeded(prompt_id)

        options = ["--server", server.url, "--loader", "TinyCheckpoint", "--steps", args.steps, "--output", folder]
        arguments = ["batch", write_jobs(folder / "jobs.csv", 50), "--tries", 4, "--within", 0, *options]
        with subprocess.Popen([sys.executable, "-m", "epig", *map(str, arguments)], cwd=folder) as command:
            pids["the command"] = command.pid
            watch("epig batch", pids, "batch-*/images/*.png", lambda: command.poll() is None)


def full(folder: Path, args: argparse.Namespace) -> None:
    with Comfy(folder / "comfy") as server:
        server.run(template(64, steps=args.steps), timeout=7200)
        [from_node] = server.base.glob("output/epig/*")
        list(executions(server))
        from_command = epig(server, folder, "benchmark", "--width", 64, "--height", 64, "--steps", args.steps)
        renders = len(list(executions(server)))
    rows = load_run(from_node).rows
    equal = rows == load_run(from_command).rows
    images = {row["image"] for row in rows}
    same = sum(Image.open(from_node / name).tobytes() == Image.open(from_command / name).tobytes() for name in images)
    print(f"{len(rows)} rows, equal in every field: {equal}. {same} of {len(images)} images have equal pixels.")
    print(f"The command line queued {renders} prompts.")
    if not equal or same < len(images):
        sys.exit(1)


def main() -> None:
    measures = {each.__name__: each for each in (overhead, scaling, memory, search, full)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", nargs="?", choices=list(measures), help="the default is overhead, then scaling")
    parser.add_argument("--images", type=int, default=80, help="for overhead (80)")
    parser.add_argument("--steps", type=int, default=6, help="for memory, search and full (6)")
    args = parser.parse_args()
    for name in [args.measure] if args.measure else ["overhead", "scaling"]:
        with tempfile.TemporaryDirectory() as folder:
            measures[name](Path(folder), args)


if __name__ == "__main__":
    main()
