"""The paper's benchmark as one node."""

import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import comfy.samplers
import folder_paths
from comfy_api.latest import io

from ...core.scoring.models import DEFAULT_MODEL, MODELS
from ...errors import EpigError
from .. import files
from ..sockets import card
from .host import describe


class Benchmark(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_Benchmark",
            display_name="Benchmark (EPIG)",
            category="EPIG",
            description="Runs the paper's benchmark on your checkpoint and writes a report. Every image is saved "
            "as it is made; queue the node again to resume.",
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
                    tooltip="Include the LLM baseline. With your own prompts, turn it off or choose expansions.",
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
        cls, model: Any, clip: Any, vae: Any, run_name: str, prompts: str, lexicon: str, expansions: str, **options: Any
    ) -> io.NodeOutput:
        from dataclasses import fields

        from ...core.benchmark.design import Design, plan_benchmark
        from ...core.benchmark.report import write_report
        from ...core.comfy.graph import Sampling, file_names, trace_loader
        from ...core.runs.store import open_store
        from .local import render_pending

        sampling = Sampling(**{field.name: options.pop(field.name) for field in fields(Sampling)})
        design = Design(
            prompts.splitlines(), lexicon=files.chosen(lexicon), expansions=files.chosen(expansions), **options
        )
        get_node = cls.hidden.dynprompt.get_node
        wired = get_node(cls.hidden.unique_id)["inputs"]
        loader = trace_loader(get_node, wired["model"], wired["clip"], wired["vae"])
        plan, workflow = plan_benchmark(design, loader, sampling)
        host, replaced = describe(file_names(workflow.graph))
        if replaced:
            raise EpigError(f"{', '.join(replaced)} changed on disk. Queue this again, and the new file is loaded.")

        output = Path(folder_paths.get_output_directory())
        with open_store(output / "epig", run_name, plan.on_host(host), host.versions) as store:
            loaded = {tuple(loader.model): model, tuple(loader.clip): clip, tuple(loader.vae): vae}
            render_pending(workflow, loaded, store, cls.hidden.unique_id)
            report = write_report(store.folder)
        subfolder = report.html.parent.relative_to(output).as_posix()
        query = urlencode({"filename": report.html.name, "subfolder": subfolder, "type": "output"})
        shown = card(
            table={"columns": report.columns, "rows": report.rows},
            rows=[["rows", str(plan.planned)], ["folder", f"output/{subfolder}"]],
            notes=report.notes,
            link={"label": "Download the report", "url": f"/view?{query}"},
        )
        return io.NodeOutput(str(report.html), ui=shown)
