"""The paper's benchmark as one node."""

import time
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import comfy.samplers
import folder_paths
from comfy_api.latest import io

from ...core.scoring.models import DEFAULT_MODEL, MODELS
from ...errors import EpigError
from .. import files
from ..sockets import card

if TYPE_CHECKING:
    from ...core.benchmark.report import Report
    from ...core.comfy.shipped import Loader


class Benchmark(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_Benchmark",
            display_name="Benchmark (EPIG)",
            category="EPIG",
            description="Runs the paper's benchmark on your checkpoint and writes a report. Every image is saved "
            "as it is made; press Run again to resume.",
            search_aliases=["emotion", "mood", "benchmark", "evaluate", "table 3"],
            is_output_node=True,
            hidden=[io.Hidden.dynprompt, io.Hidden.unique_id],
            inputs=[
                io.Model.Input("model", tooltip="The model to test. The paper used SDXL-Turbo."),
                io.Clip.Input("clip", tooltip="The checkpoint's text encoder."),
                io.Vae.Input("vae", tooltip="The checkpoint's VAE."),
                io.String.Input(
                    "run_name",
                    default="benchmark",
                    tooltip="Results go to output/epig/<run_name>-<code>. Other settings give another code.",
                ),
                io.Boolean.Input(
                    "quick", default=False, tooltip="Only the first 2 prompts and 1 seed: 26 images instead of 650."
                ),
                io.Boolean.Input("visual", default=False, tooltip="Add the visual strategy as a fifth method."),
                io.Boolean.Input(
                    "ablation", default=False, tooltip="Add Table 4: k from 1 to 5, on 3 prompts and 2 seeds."
                ),
                io.Boolean.Input(
                    "llm",
                    default=True,
                    tooltip="Include the LLM baseline. Your own prompts need expansions, or it is skipped.",
                ),
                io.String.Input(
                    "prompts",
                    default="",
                    multiline=True,
                    placeholder="Empty: the paper's ten scenes. Or your own prompts, one on each line.",
                    tooltip="Your own base prompts, one on each line. Leave it empty for the paper's ten.",
                ),
                io.Combo.Input(
                    "lexicon",
                    options=files.choices(files.LEXICONS),
                    advanced=True,
                    tooltip="The pack's descriptor pool, or a rating file in models/epig.",
                ),
                io.Combo.Input(
                    "expansions",
                    options=files.choices(files.TABLES),
                    advanced=True,
                    tooltip="The LLM baseline's prompts: the pack's 40, or a table in models/epig with the columns "
                    "base_prompt, emotion and expanded_prompt.",
                ),
                io.Int.Input("seeds", default=5, min=1, max=1000, advanced=True, tooltip="How many seeds, from 0 up."),
                io.Int.Input("steps", default=6, min=1, max=10000, advanced=True, tooltip="Sampling steps."),
                io.Float.Input(
                    "cfg",
                    default=1.0,
                    min=0.1,
                    max=100.0,
                    step=0.1,
                    advanced=True,
                    tooltip="1 is no guidance, which the paper calls guidance 0.",
                ),
                io.Combo.Input(
                    "sampler",
                    options=comfy.samplers.KSampler.SAMPLERS,
                    default="euler_ancestral",
                    advanced=True,
                    tooltip="euler_ancestral is the one that the paper's pipeline uses.",
                ),
                io.Combo.Input(
                    "scheduler",
                    options=comfy.samplers.KSampler.SCHEDULERS,
                    default="simple",
                    advanced=True,
                    tooltip="simple gives the timesteps of the paper's pipeline.",
                ),
                io.Int.Input("width", default=512, min=16, max=16384, step=8, advanced=True, tooltip="In pixels."),
                io.Int.Input("height", default=512, min=16, max=16384, step=8, advanced=True, tooltip="In pixels."),
                io.Combo.Input(
                    "clip_model",
                    options=list(MODELS),
                    default=DEFAULT_MODEL,
                    advanced=True,
                    tooltip="The CLIP model that scores the images. The paper used ViT-B/32.",
                ),
            ],
            outputs=[io.String.Output("report", tooltip="The path of the HTML report.")],
        )

    @classmethod
    def fingerprint_inputs(cls, **_: Any) -> str:
        """Always new. The run's folder is the cache: it alone knows what is done, or has been deleted."""
        return str(time.time_ns())

    @classmethod
    def validate_inputs(cls, run_name: str | None = None) -> bool | str:
        from ...core.runs.store import check_name

        try:
            if run_name is not None:  # None: a linked name, which is checked when it is known
                check_name(str(run_name))
        except EpigError as error:
            return str(error)
        return True

    @classmethod
    def execute(
        cls,
        model: Any,
        clip: Any,
        vae: Any,
        run_name: str,
        quick: bool,
        visual: bool,
        ablation: bool,
        llm: bool,
        prompts: str,
        lexicon: str,
        expansions: str,
        seeds: int,
        steps: int,
        cfg: float,
        sampler: str,
        scheduler: str,
        width: int,
        height: int,
        clip_model: str,
    ) -> io.NodeOutput:
        from ...core.benchmark.design import Design
        from ...core.comfy.shipped import Sampling
        from .local import RunProgress, run_benchmark

        with RunProgress(cls.hidden.unique_id) as progress:
            design = Design(
                prompts=prompts.splitlines(),
                seeds=seeds,
                llm=llm,
                visual=visual,
                ablation=ablation,
                quick=quick,
                lexicon=files.chosen(lexicon),
                expansions=files.chosen(expansions),
                clip_model=clip_model,
            )
            sampling = Sampling(sampler, scheduler, steps, cfg, width, height)
            report = run_benchmark(run_name, design, sampling, cls._loader(), (model, clip, vae), progress)
        return io.NodeOutput(str(report.html), ui=_card(report))

    @classmethod
    def _loader(cls) -> "Loader":
        """The part of the user's workflow that feeds this node. The run records it."""
        from ...core.comfy.shipped import trace_loader

        get_node = cls.hidden.dynprompt.get_node
        wired = get_node(cls.hidden.unique_id)["inputs"]
        return trace_loader(get_node, wired["model"], wired["clip"], wired["vae"])


def _card(report: "Report") -> dict[str, list[Any]]:
    subfolder = report.html.parent.relative_to(folder_paths.get_output_directory()).as_posix()
    query = urlencode({"filename": report.html.name, "subfolder": subfolder, "type": "output"})
    return card(
        text=report.conclusion,
        table={"columns": report.columns, "rows": report.rows},
        rows=[["rows", str(report.planned)], ["folder", f"output/{subfolder}"]],
        notes=report.notes,
        link={"label": "Download the report", "url": f"/view?{query}"},
    )
