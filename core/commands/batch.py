"""`epig batch`: a table of prompts, emotions and seeds, rendered on a ComfyUI server."""

from __future__ import annotations

import argparse
import hashlib
import json
from pathlib import Path

from ...errors import EpigError
from ..comfy.binding import bind
from ..comfy.graph import Json, Workflow, file_names
from ..comfy.shipped import text_to_image
from ..comfy.workflow_file import read_graph
from ..emotion import as_target
from ..runs.runner import Failures, render_pending, say
from ..runs.store import open_store
from ..settings import SETTINGS
from . import headless
from .flags import add_settings, given_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("jobs", type=Path, metavar="JOBS", help=".csv, .xlsx, .json or .jsonl with prompt, emotion and seed, or .txt")
    add("--dry-run", action="store_true", help="show what each row would set, with no server and no files written")
    add("--json", action="store_true", help="print one JSON object for each row of the results, or of the dry run")
    add("--no-score", dest="score", action="store_false", help="do not score the images")

    add = parser.add_argument_group("your own workflow, in place of the shipped graph").add_argument
    add("--workflow", type=Path, metavar="FILE", help="exported from ComfyUI with Export (API)")
    add("--prompt-input", action="append", default=[], metavar="NODE.INPUT", help="where the prompt goes, as in 6.text")
    add(
        "--seed-input", action="append", default=[], metavar="NODE.INPUT", help="where the seed goes (every seed input)"
    )

    add = parser.add_argument_group("for empty or absent cells").add_argument
    add("--emotion", metavar="TEXT")
    add("--seed", type=headless.number(int, 0), metavar="N", help="(0)")
    add_settings(parser, "settings, for empty or absent cells", without=("subject",))
    headless.add_arguments(parser, "batch")


def run(args: argparse.Namespace) -> int:
    defaults = {name: value for name in ("emotion", "seed") if (value := getattr(args, name)) is not None}
    defaults |= given_settings(args)
    workflow = _workflow(args, args.score)
    _check_defaults(defaults, workflow)
    return _dry_run(args, workflow, defaults) if args.dry_run else _render(args, workflow, defaults)


def _render(args: argparse.Namespace, workflow: Workflow, defaults: Json) -> int:
    from ..runs.batch import plan_table
    from ..runs.results import result_rows, write_results

    failures = Failures()
    with headless.connected(args) as backend:
        host = backend.describe(file_names(workflow.graph))
        if args.score and not host.has_epig:
            say("The server has no EPIG nodes, so the images are not scored. Install the pack there to score them.")
            workflow = _workflow(args, score=False)
        plan, rejected = plan_table(args.jobs, workflow, defaults, _settings(args), say)
        for row in rejected:
            failures.add(row["id"], row["error"])
        if not plan.jobs:
            raise EpigError(f"No row of {args.jobs.name} can be rendered.")
        with open_store(args.output, args.name, plan.on_host(host), host.versions) as store:
            try:
                render_pending(backend, workflow, host, store, failures)
            finally:
                rows = result_rows(store, rejected, failures.reasons)
                results = write_results(store.folder, rows)
    say(f"The results are in {results}")
    if args.json:
        for row in rows:
            print(json.dumps(row | {"folder": str(store.folder)}))
    else:
        print(store.folder)
    return failures.exit_status(plan.planned + len(rejected))


def _dry_run(args: argparse.Namespace, workflow: Workflow, defaults: Json) -> int:
    from ..runs.batch import plan_table
    from ..runs.dry_run import previews

    plan, rejected = plan_table(args.jobs, workflow, defaults, _settings(args), say)
    for row in previews(plan, rejected, workflow):
        print(json.dumps(row) if args.json else _readable(row, workflow))
    total = plan.planned + len(rejected)
    say(f"{len(rejected)} of {total} rows would fail." if rejected else f"{total} rows, {len(plan.jobs)} renders.")
    return 1 if rejected else 0


def _readable(row: Json, workflow: Workflow) -> str:
    if "error" in row:
        return f"Row {row['id']} would fail. {row['error']}\n"
    lines = [f"Row {row['id']}: {row['text'] or row['prompt']}"]
    for place, value in row["sets"].items():
        kind = workflow.graph[place.partition(".")[0]]["class_type"]
        lines.append(f"  {place} ({kind}) = {json.dumps(value, ensure_ascii=False)}")
    lines += [f"  Note: {note}" for note in row["notes"]]
    return "\n".join([*lines, ""])


def _workflow(args: argparse.Namespace, score: bool) -> Workflow:
    clip_model = args.clip_model if score else None
    if args.workflow is None:
        if args.prompt_input or args.seed_input:
            raise EpigError("--prompt-input and --seed-input name inputs of your own workflow. Add --workflow.")
        return text_to_image(headless.loader(args), headless.sampling(args), clip_model)
    for name in headless.MODEL_OPTIONS:
        if getattr(args, name) is not None:
            raise EpigError(f"--{name} sets the shipped graph. With --workflow, set it in that workflow instead.")
    return bind(read_graph(args.workflow), clip_model, args.prompt_input, args.seed_input)


def _check_defaults(defaults: Json, workflow: Workflow) -> None:
    from ..runs.enriching import check_settings

    if "emotion" in defaults:
        as_target(defaults["emotion"])
    settings = {name: value for name, value in defaults.items() if name in SETTINGS}
    if not workflow.enriches:
        check_settings(settings)
    elif files := [name for name in settings if SETTINGS[name].is_file]:
        raise EpigError(f"This workflow's own EPIG nodes enrich on the server. Choose the {files[0]} in them instead.")


def _settings(args: argparse.Namespace) -> Json:
    lexicon = Path(args.lexicon) if args.lexicon else None
    return {
        "workflow": args.workflow.name if args.workflow else "built-in",
        "lexicon": lexicon.name if lexicon else None,
        "lexicon_sha256": hashlib.sha256(lexicon.read_bytes()).hexdigest() if lexicon else None,
    }
