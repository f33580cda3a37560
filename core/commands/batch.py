"""`epig batch`: a table of prompts, emotions and seeds, rendered on a ComfyUI server."""

from __future__ import annotations

import argparse
import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from ...errors import EpigError
from ..comfy.binding import bind
from ..comfy.graph import Json, Workflow, file_names
from ..comfy.shipped import text_to_image
from ..comfy.workflow_file import read_graph
from ..emotion import as_target
from ..runs.plan import Plan
from ..runs.runner import Backend, Failures, render_pending, say
from ..runs.store import load_run, open_store
from ..scoring.scorers import DEFAULT_SCORER, SCORERS, SCORERS_HELP, scorer_named
from ..search.limits import TRIES_HELP, WITHIN_HELP, Limits
from ..settings import SETTINGS
from . import headless
from .flags import add_settings, given_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("jobs", type=Path, metavar="JOBS", help=".csv, .xlsx, .json or .jsonl with prompt, emotion and seed, or .txt")
    add("--dry-run", action="store_true", help="show what each row would set, with no server and no files written")
    add("--json", action="store_true", help="print one JSON object for each row of the results, or of the dry run")
    add("--no-score", dest="score", action="store_false", help="do not score the images")
    add(
        "--scorer",
        default=DEFAULT_SCORER,
        metavar=f"{{{','.join(SCORERS)},FILE}}",
        help=f"{SCORERS_HELP} A FILE comes from `epig fit`, and scores on this machine. (%(default)s)",
    )

    add = parser.add_argument_group("search: either flag renders, measures and revises each row").add_argument
    add("--tries", type=int, metavar="N", help=f"{TRIES_HELP} ({Limits.tries})")
    add("--within", type=float, metavar="DISTANCE", help=f"{WITHIN_HELP} ({Limits.within})")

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
    headless.add_arguments(parser, "batch", clip_model=None)


def run(args: argparse.Namespace) -> int:
    defaults = {name: value for name in ("emotion", "seed") if (value := getattr(args, name)) is not None}
    defaults |= given_settings(args)
    limits = _limits(args)
    args.clip_model = scorer_named(args.scorer).model_to_use(args.clip_model)
    workflow = _workflow(args, args.score and args.scorer in SCORERS)
    _check_defaults(defaults, workflow)
    return (_dry_run if args.dry_run else _render)(args, workflow, defaults, limits)


def _limits(args: argparse.Namespace) -> Limits | None:
    given = {name: value for name in ("tries", "within") if (value := getattr(args, name)) is not None}
    if given and not args.score:
        raise EpigError("A search goes by its pictures' scores. Leave out --no-score, or --tries and --within.")
    return Limits(**given) if given else None


def _render(args: argparse.Namespace, workflow: Workflow, defaults: Json, limits: Limits | None) -> int:
    from ..runs.batch import files_among, plan_searches, plan_table
    from ..runs.results import result_rows, write_results, write_tries
    from ..runs.searching import Searcher

    failures = Failures()
    with headless.connected(args) as backend:
        host = backend.describe(file_names(workflow.graph))
        scores_here = args.score and (args.scorer not in SCORERS or (limits is not None and not host.has_epig))
        if args.score and not host.has_epig:
            outcome = "scored on this machine" if scores_here else "not scored. Install the pack there to score them"
            say(f"The server has no EPIG nodes, so the images are {outcome}.")
            workflow = _workflow(args, score=False)
        planner = plan_searches if limits else plan_table
        plan, rejected = planner(args.jobs, workflow, defaults, _settings(args, limits), say)
        for row in rejected:
            failures.add(row["id"], row["error"])
        if not plan.jobs:
            raise EpigError(f"No row of {args.jobs.name} can be rendered.")
        if scores_here:
            backend, plan = _scoring_here(args, backend, plan)
        with open_store(args.output, args.name, plan.on_host(host), host.versions) as store:
            try:
                if limits:
                    Searcher(backend, workflow, host, store, limits, files_among(defaults), failures).run()
                else:
                    render_pending(backend, workflow, host, store, failures)
            finally:
                rows = result_rows(store, rejected, failures.reasons)
                results = write_results(store.folder, rows)
                if limits:
                    write_tries(load_run(store.folder))
            if limits and any(row["status"] == "done" for row in rows):
                from ..coverage.report import write_coverage

                say(write_coverage(load_run(store.folder)).summary())
    say(f"The results are in {results}")
    if args.json:
        for row in rows:
            print(json.dumps(row | {"folder": str(store.folder)}))
    else:
        print(store.folder)
    return failures.exit_status(plan.planned + len(rejected))


def _scoring_here(args: argparse.Namespace, backend: Backend, plan: Plan) -> tuple[Backend, Plan]:
    """The graph then holds no scorer, so the plan's setup has to name it."""
    from ..runs.scoring_here import ScoringHere

    scorer = args.scorer if args.scorer in SCORERS else _sha256(Path(args.scorer))
    plan = replace(plan, setup=plan.setup | {"scorer": [scorer, args.clip_model]})
    return ScoringHere(backend, scorer_named(args.scorer), args.clip_model), plan


def _dry_run(args: argparse.Namespace, workflow: Workflow, defaults: Json, limits: Limits | None) -> int:
    from ..runs.batch import plan_table
    from ..runs.dry_run import previews

    plan, rejected = plan_table(args.jobs, workflow, defaults, _settings(args, limits), say)
    for row in previews(plan, rejected, workflow):
        print(json.dumps(row) if args.json else _readable(row, workflow))
    total = plan.planned + len(rejected)
    if limits:
        say(f"The search revises these words by what it measures, in up to {plan.planned * limits.tries} renders.")
    renders = "" if limits else f", {len(plan.jobs)} renders"
    say(f"{len(rejected)} of {total} rows would fail." if rejected else f"{total} rows{renders}.")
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
        return text_to_image(headless.loader(args), headless.sampling(args), clip_model, args.scorer)
    for name in headless.MODEL_OPTIONS:
        if getattr(args, name) is not None:
            raise EpigError(f"--{name} sets the shipped graph. With --workflow, set it in that workflow instead.")
    return bind(read_graph(args.workflow), clip_model, args.prompt_input, args.seed_input, args.scorer)


def _check_defaults(defaults: Json, workflow: Workflow) -> None:
    from ..runs.enriching import check_settings

    if "emotion" in defaults:
        as_target(defaults["emotion"])
    settings = {name: value for name, value in defaults.items() if name in SETTINGS}
    if not workflow.enriches:
        check_settings(settings)
    elif files := [name for name in settings if SETTINGS[name].is_file]:
        raise EpigError(f"This workflow's own EPIG nodes enrich on the server. Choose the {files[0]} in them instead.")


def _settings(args: argparse.Namespace, limits: Limits | None) -> Json:
    lexicon = Path(args.lexicon) if args.lexicon else None
    return {
        "workflow": args.workflow.name if args.workflow else "built-in",
        "lexicon": lexicon.name if lexicon else None,
        "lexicon_sha256": _sha256(lexicon) if lexicon else None,
        "scorer": Path(args.scorer).name,
        "search": asdict(limits) if limits else None,
    }


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
