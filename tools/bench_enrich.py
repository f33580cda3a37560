"""Times enrichment through Python, the command line, the node and HTTP, beside en_core_web_sm's bare parse.

Every call gets a prompt that the process has not seen. COMFYUI_DIR names a ComfyUI checkout, as for the tests.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil
from epig import enrich, enrich_many
from epig.core.benchmark.design import paper_prompts
from epig.core.emotion import PROTOTYPES
from epig.tables.reading import read_table

HOST_TOOLS = Path(__file__).resolve().parents[1] / "tests/host"
sys.path.insert(0, str(HOST_TOOLS))
from in_host import load_pack  # noqa: E402
from server import Comfy  # noqa: E402

SAMPLE = 500
EMOTIONS = list(PROTOTYPES)


def side_by_side(calls: dict[str, Callable[[str], object]], prompts: Sequence[str]) -> dict[str, float]:
    """Mean milliseconds a prompt. The calls take turns in short runs, so that a busy moment falls on all alike."""
    totals = dict.fromkeys(calls, 0.0)
    for first in range(0, len(prompts), 50):
        for name, call in calls.items():
            start = time.perf_counter()
            for prompt in prompts[first : first + 50]:
                call(prompt)
            totals[name] += time.perf_counter() - start
    return {name: 1000 * total / len(prompts) for name, total in totals.items()}


def bench_python(sets: dict[str, list[str]], baseline: str) -> None:
    import spacy

    draw, parse = random.Random(0), spacy.load(baseline)
    ways: dict[str, Callable[[str], object]] = {
        "A new point each time": lambda prompt: enrich(prompt, (draw.random(), draw.random())),
        "Four named emotions": lambda prompt: enrich(prompt, draw.choice(EMOTIONS)),
    }
    side_by_side({"stock": parse, **ways}, ["a warm-up prompt", "A dog runs. It rains."] * 10)
    print("| Prompts (mean characters) |", " | ".join(ways), "|\n|---|---|---|")
    for name, prompts in sets.items():
        cells = []
        for turn, (way, call) in enumerate(ways.items()):
            own = prompts[turn::2][:SAMPLE]  # or the second way would find every word in the caches
            stock, ours = side_by_side({"stock": parse, way: call}, own).values()
            cells.append(f"{ours:.2f} ms against {stock:.2f} ({stock / ours:.1f}×)")
        print(f"| {name} ({statistics.mean(map(len, prompts)):.0f}) | {' | '.join(cells)} |")


def jobs(prompts: Sequence[str], count: int) -> list[tuple[str, str]]:
    """Past the prompts at hand, a numbered tag keeps each one new."""
    repeated = enumerate(islice(cycle(prompts), count))
    return [(text if n < len(prompts) else f"{text}, take{n}", EMOTIONS[n % len(EMOTIONS)]) for n, text in repeated]


def bench_many(prompts: Sequence[str]) -> None:
    """Whichever way goes second finds the parser's vocabulary warm, so they take turns at going first."""
    many = jobs(prompts, 10_000)
    totals = {"`enrich_many`": 0.0, "single calls": 0.0}
    for turn in range(10):
        block = many[turn::10]
        runs: list[Iterable[object]] = [enrich_many(block), (enrich(*job) for job in block)]
        for name, results in list(zip(totals, runs, strict=True))[:: (-1) ** turn]:
            start = time.perf_counter()
            deque(results, maxlen=0)
            totals[name] += 1000 * (time.perf_counter() - start) / len(many)
    print(f"Python, {len(many):,} prompts, a prompt: {shown(totals)}")


def command(*args: object) -> tuple[float, float]:
    """The seconds and peak megabytes of one `epig` command, its workers included."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "epig", *map(str, args)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"epig {args} failed.")
    return time.perf_counter() - start, peak / 2**20


def bench_command_line(prompts: Sequence[str], folder: Path) -> None:
    runs: dict[str, list[object]] = {
        "--help": ["--help"],
        "words --emotion": ["words", "--emotion", "awe"],
        "enrich PROMPT": ["enrich", prompts[0], "--emotion", "awe", "--json"],
    }
    for count in (10_000, 100_000):
        path = folder / f"{count}.jsonl"
        lines = (json.dumps({"prompt": prompt, "emotion": emotion}) for prompt, emotion in jobs(prompts, count))
        path.write_text("\n".join(lines), encoding="utf-8")
        runs[f"enrich --file, {count:,} rows"] = ["enrich", "--file", path, "--json"]
    for name, args in runs.items():
        print("epig {}: {:.2f} s, {:.0f} MB".format(name, *command(*args)))


def bench_http(sets: dict[str, list[str]], folder: Path) -> None:
    """Beside the host's own text node in the same graph, since the queue takes most of the time."""
    with Comfy(folder) as comfy:

        def queue(class_type: str, **inputs: Any) -> None:
            preview = {"class_type": "PreviewAny", "inputs": {"source": ["node", 0]}}
            prompt_id = comfy.submit({"node": {"class_type": class_type, "inputs": inputs}, "preview": preview})
            while not comfy.get(f"/history/{prompt_id}"):
                time.sleep(0.001)

        calls: dict[str, Callable[[str], object]] = {
            "Emotion Prompt": lambda prompt: queue("EPIG_EmotionPrompt", prompt=prompt, emotion="joy"),
            "the host's plain text node": lambda prompt: queue("PrimitiveString", value=prompt),
            "the pad's look-up": lambda _: comfy.get(f"/epig/target?emotion={random.random():.4f},0.3"),
        }
        print("HTTP, first request:", shown(side_by_side(calls, ["a warm-up prompt"])))
        for name, prompts in sets.items():
            print(f"HTTP, {name}:", shown(side_by_side(calls, prompts[:50])))


def bench_node(sets: dict[str, list[str]]) -> None:
    starts = [subprocess.check_output([sys.executable, HOST_TOOLS / "in_host.py"]) for _ in range(3)]
    seconds = statistics.median(json.loads(output.splitlines()[-1])["seconds"] for output in starts)
    print(f"Loading the pack into ComfyUI: {1000 * seconds:.0f} ms")
    node = load_pack()[2]["EPIG_EmotionPrompt"]
    calls: dict[str, Callable[[str], object]] = {"Emotion Prompt": lambda prompt: node.execute([prompt], ["joy"])}
    side_by_side(calls, ["a warm-up prompt"])
    for name, prompts in sets.items():
        print(f"Node, {name}:", shown(side_by_side(calls, prompts[:SAMPLE])))


def shown(times: dict[str, float]) -> str:
    return "; ".join(f"{name} {milliseconds:.2f} ms" for name, milliseconds in times.items())


def main() -> None:
    parts = ("python", "many", "command", "http", "node")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="tables with a prompt column")
    parser.add_argument("--baseline", default="en_core_web_sm", help="that pipeline's name or folder")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    draw = random.Random(7)
    sets = {"the paper's scenes": paper_prompts()}
    for file in args.files:
        prompts = [row["prompt"] for row in read_table(file, ["prompt"])]
        sets[file.stem] = draw.sample(prompts, min(len(prompts), 4000))
    mixed = [prompt for prompts in sets.values() for prompt in prompts]
    draw.shuffle(mixed)
    with tempfile.TemporaryDirectory() as folder:
        benches: dict[str, Callable[[], None]] = {
            "python": lambda: bench_python(sets, args.baseline),
            "many": lambda: bench_many(mixed),
            "command": lambda: bench_command_line(mixed, Path(folder)),
            "http": lambda: bench_http(sets, Path(folder)),
            "node": lambda: bench_node(sets),
        }
        for part in args.only:
            benches[part]()
            print()


if __name__ == "__main__":
    main()
