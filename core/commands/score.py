"""`epig score`: the valence and arousal of image files."""

import argparse
import json
import sys
from pathlib import Path

from ...errors import EpigError
from ..emotion import as_target
from ..scoring.models import MODELS, MODELS_HELP
from ..scoring.score import stream_scores
from ..scoring.scorers import DEFAULT_SCORER, SCORERS, SCORERS_HELP, scorer_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", metavar="IMAGE", help="image files, or folders to search")
    parser.add_argument("--prompt", metavar="TEXT", help="the prompt before enrichment; adds CLIPScore")
    parser.add_argument("--emotion", metavar="TEXT", help="the target, such as joy or '0.8, 0.3'; adds the errors")
    parser.add_argument(
        "--scorer",
        default=DEFAULT_SCORER,
        metavar=f"{{{','.join(SCORERS)},FILE}}",
        help=f"default: %(default)s. {SCORERS_HELP} A FILE comes from `epig fit`.",
    )
    own_models = ", ".join(f"{scorer.model} for {scorer.name}" for scorer in SCORERS.values())
    add_model_arguments(parser, f"default: the scorer's own ({own_models})")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each image")


def add_model_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--model", choices=MODELS, help=f"{default}. {MODELS_HELP}")
    parser.add_argument("--device", help="cpu, cuda, cuda:1 or mps (default: cuda if there is one)")
    parser.add_argument(
        "--weights", metavar="FOLDER", help="where to look for the model first (default: ~/.cache/epig)"
    )


def run(args: argparse.Namespace) -> int:
    target = None if args.emotion is None else as_target(args.emotion)
    scorer = scorer_named(args.scorer)
    model = scorer.model_to_use(args.model)
    from tqdm import tqdm

    from ..scoring.files import image_files

    failures = 0

    def report(error: EpigError) -> None:
        nonlocal failures
        failures += 1
        tqdm.write(f"epig: {error}", file=sys.stderr)

    files: list[Path] = []
    for name in args.images:
        try:
            files += image_files(name)
        except EpigError as error:
            report(error)
    if not files:
        return 1
    from ..scoring.clip import load_clip

    clip = load_clip(model, args.weights, args.device)
    scores = stream_scores(clip, files, args.prompt, target, scorer, skip=report)
    columns = ["valence", "arousal"]
    columns += ["valence_error", "arousal_error"] if target else []
    columns += ["clip_score"] if args.prompt and args.prompt.strip() else []
    if not args.json:
        print(*columns, "image", sep="  ")
    for each in tqdm(scores, total=len(files), unit="image", disable=None, leave=False):
        if args.json:
            line = json.dumps(each.as_dict(), allow_nan=False)
        else:
            line = "  ".join([*(f"{getattr(each, name):{len(name)}.3f}" for name in columns), str(each.image)])
        tqdm.write(line)
    return 1 if failures else 0
