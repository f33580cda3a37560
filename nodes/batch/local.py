"""Runs a benchmark in this ComfyUI, inside the node that asks for it."""

import io
import json
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import comfy.utils
import folder_paths
from comfy.cli_args import args
from comfy.model_management import InterruptProcessingException
from comfy_execution.utils import CurrentNodeContext
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from server import PromptServer

from ...core.benchmark.design import Design, plan_benchmark
from ...core.benchmark.report import Report, write_report
from ...core.comfy.graph import Graph, Workflow, file_names
from ...core.comfy.shipped import Loader, Sampling
from ...core.runs.pictures import picture
from ...core.runs.plan import Job
from ...core.runs.store import Picture, open_store
from ...errors import EpigError
from ..scoring.managed import managed_clip
from .host import describe
from .inner import GraphRunner


class RunProgress:
    """A node's bar and its line of text. However the `with` block ends, the line is left saying so."""

    def __init__(self, node_id: str) -> None:
        self.node_id = node_id
        self._saved = self._total = 0

    def __enter__(self) -> "RunProgress":
        self._say("Planning the run")
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        saved = f" with {self._saved} of {self._total} images saved" if self._total else ""
        if error is None:
            self._say(f"All {self._total} images are saved")
        elif isinstance(error, InterruptProcessingException):
            self._say(f"Cancelled{saved}. Press Run to resume.")
        else:
            self._say(f"Failed{saved}. Put the error right, then press Run to resume.")

    def over(self, pending: Sequence[Job], total: int) -> Iterator[Job]:
        """The jobs that remain of a run of `total`. Each counts as saved when the next is asked for."""
        self._saved, self._total = total - len(pending), total
        bar = comfy.utils.ProgressBar(total, node_id=self.node_id)
        started = time.monotonic()
        for made, job in enumerate(pending):
            bar.update_absolute(self._saved)
            text = f"Image {self._saved + 1} of {total}"
            if made:
                seconds_left = (time.monotonic() - started) / made * (total - self._saved)
                text += f", about {timedelta(seconds=round(seconds_left))} left"
            self._say(text)
            yield job
            self._saved += 1
        bar.update_absolute(total)
        self._say("Writing the report")

    def _say(self, text: str) -> None:
        PromptServer.instance.send_progress_text(text, self.node_id)


def run_benchmark(
    name: str, design: Design, sampling: Sampling, loader: Loader, models: tuple[Any, Any, Any], progress: RunProgress
) -> Report:
    """Render what the run's folder lacks, and write its report. `models` are the loader's MODEL, CLIP and VAE."""
    plan, workflow = plan_benchmark(design, loader, sampling)
    host, replaced = describe(file_names(workflow.graph))
    if replaced:
        raise EpigError(f"{', '.join(replaced)} changed on disk. Press Run again, and the new file is loaded.")

    model, clip, vae = models
    runner = GraphRunner({tuple(loader.model): model, tuple(loader.clip): clip, tuple(loader.vae): vae})
    parent = Path(folder_paths.get_output_directory()) / "epig"
    with open_store(parent, name, plan.on_host(host), host.versions) as store:
        if pending := store.pending():
            managed_clip(design.clip_model)  # Loaded here, so that its first download belongs to this node.
        for job in progress.over(pending, len(plan.jobs)):
            # Under another id, the sampler's steps do not overwrite the bar of the whole run.
            with CurrentNodeContext(PromptServer.instance.last_prompt_id, f"{progress.node_id}.image"):
                store.save(job, [_render(runner, workflow, job)])
        return write_report(store.folder)


def _render(runner: GraphRunner, workflow: Workflow, job: Job) -> Picture:
    graph = workflow.fill(job.values)
    [(preview, scorer)] = workflow.outputs
    assert scorer is not None
    [pixels] = runner.value(graph, graph[preview]["inputs"]["images"])
    [score] = runner.result(graph, scorer).ui["scores"]
    return picture(_png(pixels, graph), ".png", job, score)


def _png(pixels: Any, graph: Graph) -> bytes:
    """The file that Save Image would write for `pixels`: (row, column, channel), from 0 to 1."""
    image = Image.fromarray((255.0 * pixels.cpu().numpy()).clip(0, 255).astype("uint8"))
    metadata, file = PngInfo(), io.BytesIO()
    if not args.disable_metadata:
        metadata.add_text("prompt", json.dumps(graph))
    image.save(file, "PNG", pnginfo=metadata, compress_level=4)
    return file.getvalue()
