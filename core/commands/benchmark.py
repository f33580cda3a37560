"""`epig benchmark`: the paper's design on a ComfyUI server, and its report."""

from __future__ import annotations

import argparse
from pathlib import Path

from ...errors import EpigError
from ..comfy.graph import Workflow, file_names
from ..runs.plan import Plan
from ..runs.runner import Failures, render_pending, say
from ..runs.store import open_store
from . import headless


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--quick", action="store_true", help="only the first 2 prompts and 1 seed")
    add("--visual", action="store_true", help="add the visual strategy as a fifth method")
    add("--ablation", action="store_true", help="add Table 4: k from 1 to 5, on 3 prompts and 2 seeds")
    add("--no-llm", dest="llm", action="store_false", help="leave out the LLM baseline")
    add("--prompts", type=Path, metavar="FILE", help="your own prompts: a .txt file, or a table with a prompt column")
    add("--expansions", type=Path, metavar="FILE", help="a table of base_prompt, emotion and expanded_prompt")
    add("--lexicon", type=Path, metavar="FILE", help="a rating file to choose descriptors from")
    add("--seeds", type=headless.number(int, 1), default=5, metavar="N", help="how many seeds, from 0 up (5)")
    headless.add_arguments(parser, "benchmark")


def run(args: argparse.Namespace) -> int:
    plan, workflow = _plan(args)
    failures = Failures()
    with headless.connected(args) as backend:
        host = backend.describe(file_names(workflow.graph))
        if not host.has_epig:
            raise EpigError("The server has no EPIG nodes to score with. Install the pack there, and restart it.")
        with open_store(args.output, args.name, plan.on_host(host), host.versions) as store:
            render_pending(backend, workflow, host, store, failures)
            if len(failures.reasons) < plan.planned:
                from ..benchmark.report import write_report

                say(write_report(store.folder).summary())
    print(store.folder)
    return failures.exit_status(plan.planned)


def _plan(args: argparse.Namespace) -> tuple[Plan, Workflow]:
    from ..benchmark.design import LLM_SKIPPED, Design, plan_benchmark, read_prompts
    from ..benchmark.expansions import MissingExpansionsError

    design = Design(
        prompts=read_prompts(args.prompts) if args.prompts else (),
        seeds=args.seeds,
        llm=args.llm,
        visual=args.visual,
        ablation=args.ablation,
        quick=args.quick,
        lexicon=args.lexicon,
        expansions=args.expansions,
        clip_model=args.clip_model,
    )
    try:
        plan, workflow = plan_benchmark(design, headless.loader(args), headless.sampling(args))
    except MissingExpansionsError as error:
        raise EpigError(f"{error}\nHere, --no-llm turns llm off, and --prompts FILE sets the prompts.") from error
    if plan.settings.get("llm_skipped"):
        say(LLM_SKIPPED)
    return plan, workflow
