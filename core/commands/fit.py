"""`epig fit`: a scorer file from the user's own ratings of pictures."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import EpigError
from ..scoring.models import DEFAULT_MODEL
from ..scoring.ratings import AXES, FEWEST_RATINGS, read_ratings
from .score import add_model_arguments

if TYPE_CHECKING:
    from ..scoring.fit import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ratings", type=Path, metavar="RATINGS", help="a table of image, valence and arousal, such as a results.csv"
    )
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="the scorer to write: mine.json")
    parser.add_argument(
        "--scale", type=float, nargs=2, metavar=("LOW", "HIGH"), help="the scale that you rated on (default: 0 1)"
    )
    for axis in AXES:
        parser.add_argument(
            f"--{axis}-column", metavar="NAME", help=f"default: a column of your own such as my_{axis}, else {axis}"
        )
    add_model_arguments(parser, f"default: {DEFAULT_MODEL}")
    parser.add_argument("--json", action="store_true", help="print the comparison as one JSON object")


def run(args: argparse.Namespace) -> int:
    ratings = read_ratings(args.ratings, {axis: getattr(args, f"{axis}_column") for axis in AXES}, args.scale)
    _tell(ratings.notes)
    if len(ratings.pictures) < FEWEST_RATINGS:
        raise EpigError(
            f"{args.ratings.name} has your ratings of {len(ratings.pictures)} pictures. "
            f"Rate at least {FEWEST_RATINGS}; 60 is a good number."
        )
    from ..scoring.personal import check_writable, write_scorer

    check_writable(args.output)
    from tqdm import tqdm

    from ..scoring.clip import load_clip
    from ..scoring.embed import embed_pictures
    from ..scoring.fit import fit_ratings

    clip = load_clip(args.model or DEFAULT_MODEL, args.weights, args.device)
    batches = embed_pictures(clip, tqdm(ratings.pictures, unit="image", disable=None, leave=False))
    fit = fit_ratings(ratings, batches, clip.model.name)
    _tell(fit.notes)
    write_scorer(args.output, fit.head, clip.model.name)
    if args.json:
        comparisons = {axis: asdict(comparison) for axis, comparison in fit.comparisons.items()}
        verdict = " ".join(_verdicts(fit.comparisons))
        print(json.dumps({"output": str(args.output), "model": clip.model.name, **comparisons, "verdict": verdict}))
    else:
        print(*_table(fit.comparisons), "", *_verdicts(fit.comparisons), sep="\n")
    _tell([f"Wrote {args.output}. Use it with --scorer, or put it in ComfyUI's models/epig under a name ending .json."])
    return 0


def _tell(notes: list[str]) -> None:
    for note in notes:
        print(f"epig: {note}", file=sys.stderr)


def _table(comparisons: "dict[str, Comparison]") -> list[str]:
    lines = [
        "Cross-validated: each picture was scored by a fit that had not seen its rating.",
        "                  mean error        order (rank correlation)",
        "         ratings  shipped  yours    shipped  yours",
    ]
    for axis, each in comparisons.items():
        errors = f"{each.shipped_error:7.3f}  {each.fitted_error:5.3f}"
        lines.append(f"{axis}  {each.ratings:7}  {errors}    {each.shipped_order:7.2f}  {each.fitted_order:5.2f}")
    return lines


def _verdicts(comparisons: "dict[str, Comparison]") -> list[str]:
    if not any(each.is_nearer or each.orders_better for each in comparisons.values()):
        return [
            "Your scorer is no better than the shipped one: no gain in error, and no gain in ordering the pictures."
        ]
    return [f"{axis.capitalize()}: {_verdict(each)}" for axis, each in comparisons.items()]


def _verdict(comparison: "Comparison") -> str:
    if not comparison.is_nearer:
        if comparison.orders_better:
            return "your scorer orders the pictures better, but its error is not clearly lower."
        return "your scorer is no better than the shipped one."
    fall = f"the error falls by {1 - comparison.fitted_error / comparison.shipped_error:.0%}"
    if comparison.orders_better:
        return f"{fall}, and your scorer orders the pictures better."
    cause = "It only moves the scores to your range"
    if not comparison.has_order:
        cause = "It found no clear pattern in your ratings, and only keeps near their mean"
    return f"your scorer is no better at ordering the pictures. {cause}, so {fall}."
