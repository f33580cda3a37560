"""`epig enrich`: one prompt, or a file of them."""

import argparse
from pathlib import Path

from ...errors import EpigError
from ..emotion import as_target
from .flags import add_settings, given_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("prompt", nargs="?", metavar="PROMPT")
    source.add_argument(
        "--file",
        type=Path,
        metavar="JOBS",
        help=".csv, .xlsx, .json or .jsonl with prompt, emotion and any settings, or .txt with a prompt a line",
    )
    add("--emotion", metavar="TEXT", help="such as sadness, '70%% joy + 30%% calm' or '0.8, 0.3'; fills empty cells")
    add("--json", action="store_true", help="print one JSON object a line")
    add_settings(parser, "settings")


def run(args: argparse.Namespace) -> int:
    settings = given_settings(args)
    if args.emotion is None and args.file is None:
        raise EpigError("No emotion was given. Add --emotion, as in --emotion joy.")
    if args.emotion is not None:
        as_target(args.emotion)
    from ..enrich import enrich
    from .enrich_file import Line, enrich_file, json_line

    if args.file is None:
        result = enrich(args.prompt, args.emotion, **settings)
        line = Line(json_line(result), []) if args.json else Line(result.enriched, list(result.notes))
        line.show()
        return 0
    if args.subject:
        raise EpigError("--subject names the subject of one prompt. With --file, add a subject column instead.")
    return enrich_file(args.file, args.emotion or "", settings, args.json)
