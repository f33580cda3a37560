import csv
import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from epig.core.commands.cli import main
from epig.core.runs.store import load_run
from PIL import Image
from server import Comfy

TINY = ["--loader", "TinyCheckpoint", "--width", "64", "--height", "64", "--steps", "3"]
QUIET_SAVER = """
class QuietSaver:
    RETURN_TYPES, FUNCTION, OUTPUT_NODE = (), "save", True
    INPUT_TYPES = classmethod(lambda cls: {"required": {"images": ("IMAGE",)}})
    def save(self, images):
        return ()
NODE_CLASS_MAPPINGS = {"QuietSaver": QuietSaver}
"""


class Epig:
    """Runs the command line with its results under `output`, on the tiny model unless given a workflow."""

    def __init__(self, folder, capsys):
        self.folder, self.output, self.capsys, self.processes = folder, folder / "runs", capsys, []

    def arguments(self, command, *arguments):
        has_graph = "--workflow" in arguments or any(str(each).endswith("mine.json") for each in arguments)
        tiny = [] if has_graph else TINY
        return [command, *tiny, "--output", str(self.output), *map(str, arguments)]

    def __call__(self, *arguments):
        status = main(self.arguments(*arguments))
        out, err = self.capsys.readouterr()
        return SimpleNamespace(status=status, folder=Path(out.strip()) if out.strip() else None, out=out, err=err)

    def spawn(self, *arguments):
        command = [sys.executable, "-m", "epig", *self.arguments(*arguments)]
        with (self.folder / f"stderr{len(self.processes)}.txt").open("wb") as log:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=log))
        return self.processes[-1]

    def stderr(self):
        """Of the process that was spawned last."""
        return (self.folder / f"stderr{len(self.processes) - 1}.txt").read_text(encoding="utf-8")

    def wait_for_renders(self, count, parent=None):
        """The folder of the one run under `parent`, once it has this many renders."""
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            for journal in (parent or self.output).glob("*/renders.jsonl"):
                if journal.read_bytes().count(b"\n") >= count:
                    return journal.parent
            assert not self.processes or self.processes[-1].poll() is None, self.stderr()
            time.sleep(0.01)
        raise AssertionError(f"No run reached {count} renders.")

    def table(self, rows, header=("prompt", "emotion", "seed")):
        path = self.folder / "jobs.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def workflow(self, **nodes):
        """A file with a workflow on the tiny model that ends in Save Image, with `nodes` added or replaced."""
        sampling = {"seed": 7, "steps": 2, "cfg": 1, "sampler_name": "euler", "scheduler": "simple", "denoise": 1}
        wired = {"model": ["load", 0], "positive": ["good", 0], "negative": ["bad", 0], "latent_image": ["empty", 0]}
        graph = {
            "load": ("TinyCheckpoint", {"ckpt_name": "tiny"}),
            "good": ("CLIPTextEncode", {"clip": ["load", 1], "text": "a bottle on a shelf"}),
            "bad": ("CLIPTextEncode", {"clip": ["load", 1], "text": "blurry"}),
            "empty": ("EmptyLatentImage", {"width": 64, "height": 64, "batch_size": 1}),
            "sample": ("KSampler", sampling | wired),
            "decode": ("VAEDecode", {"samples": ["sample", 0], "vae": ["load", 2]}),
            "save": ("SaveImage", {"images": ["decode", 0], "filename_prefix": self.folder.name + "/mine"}),
        }
        for name, change in nodes.items():  # a whole node as (type, inputs), or some inputs of one that is there
            graph[name] = change if isinstance(change, tuple) else (graph[name][0], graph[name][1] | change)
        path = self.folder / "mine.json"
        exported = {name: {"class_type": kind, "inputs": inputs} for name, (kind, inputs) in graph.items()}
        path.write_text(json.dumps(exported), encoding="utf-8")
        return path

    def pixels(self, folder):
        """Of each picture that the results call done, by its row's prompt, emotion and seed."""
        found = {}
        for row in self.results(folder):
            if row["status"] == "done":
                with Image.open(folder / row["image"]) as image:
                    found[row["prompt"], row["emotion"], int(row["seed"])] = image.tobytes()
        return found

    def graphs(self, folder):
        """The graph that the server ran for each picture, as its PNG records it."""
        graphs = []
        for row in self.results(folder):
            if row["image"]:
                with Image.open(folder / row["image"]) as image:
                    graphs.append({name: each["inputs"] for name, each in json.loads(image.text["prompt"]).items()})
        return graphs

    @staticmethod
    def results(folder, name="results.csv"):
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @staticmethod
    def contents(folder):
        """Each row with its image's pixels: equal only if labels, scores and pictures all match."""
        rows = load_run(folder).rows
        for row in rows:
            with Image.open(folder / row["image"]) as image:
                row["pixels"] = image.tobytes()
        return rows


@pytest.fixture
def epig(tmp_path, capsys):
    runner = Epig(tmp_path, capsys)
    yield runner
    for process in runner.processes:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def spare(tmp_path_factory):
    """A second server, which tests may kill if they start it again."""
    base = tmp_path_factory.mktemp("spare")
    (base / "custom_nodes").mkdir()
    (base / "custom_nodes/quiet_saver.py").write_text(QUIET_SAVER, encoding="utf-8")
    server = Comfy(base).start(wait=False)
    yield server
    server.stop()
