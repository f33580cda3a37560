import csv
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


class Epig:
    """Runs the command line with its results under `output`, on the tiny model unless given a workflow."""

    def __init__(self, folder, capsys):
        self.folder, self.output, self.capsys, self.processes = folder, folder / "runs", capsys, []

    def arguments(self, command, *arguments):
        tiny = [] if "--workflow" in arguments else TINY
        return [command, *tiny, "--output", str(self.output), *map(str, arguments)]

    def __call__(self, *arguments):
        status = main(self.arguments(*arguments))
        out, err = self.capsys.readouterr()
        return SimpleNamespace(status=status, folder=Path(out.strip()) if out.strip() else None, err=err)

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

    @staticmethod
    def results(folder):
        with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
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
    server = Comfy(tmp_path_factory.mktemp("spare")).start(wait=False)
    yield server
    server.stop()
