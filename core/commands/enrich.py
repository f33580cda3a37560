"""`epig enrich`: one prompt, or a file of them."""

import argparse
from pathlib import Path

from ...errors import EpigError
from ..emotion import as_target
from ..selection.limits import DEFAULT_K, STRATEGIES
from .startup import import_spacy

SETTINGS = ["strategy", "k", "lexicon", "intensity", "variation", "keep", "ban", "pipeline"]
SETTINGS += ["context_words", "phrases", "weight", "replace_clashes"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("prompt", nargs="?", metavar="PROMPT")
    source.add_argument(
        "--file",
        type=Path,
        metavar="JOBS",
        help=".csv or .jsonl with prompt, emotion and any option columns, or .txt with a prompt a line",
    )
    add("--emotion", metavar="TEXT", help="such as sadness, '70%% joy + 30%% calm' or '0.8, 0.3'; fills empty cells")
    add("--strategy", choices=STRATEGIES, default=STRATEGIES[0], help="default: %(default)s")
    add("--k", type=int, default=DEFAULT_K, metavar="N", help="how many descriptors (default: %(default)s)")
    add("--lexicon", metavar="FILE", help="a rating file or a pool of your own")
    add("--intensity", type=float, default=1.0, metavar="X", help="from 0 (no change) to 2 (default: 1)")
    add("--variation", type=int, default=0, metavar="N", help="other words for the same target")
    add("--keep", default="", metavar="WORDS", help="always use these, separated by commas")
    add("--ban", default="", metavar="WORDS", help="never insert these, separated by commas")
    add("--context-words", action="store_true", help="also insert the paper strategy's context words")
    add("--no-phrases", dest="phrases", action="store_false", help="add no light, colour or atmosphere phrases")
    add("--weight", type=float, default=1.0, metavar="X", help="prompt weight of the inserted words")
    add("--replace-clashes", action="store_true", help="replace words that pull against the target")
    add("--subject", default="", metavar="WORDS", help="take these words of PROMPT as its subject")
    add("--pipeline", default="", metavar="NAME", help="another spaCy pipeline, by name or folder")
    add("--json", action="store_true", help="print one JSON object a line")


def run(args: argparse.Namespace) -> int:
    settings = {name: getattr(args, name) for name in SETTINGS}
    if args.emotion is None and args.file is None:
        raise EpigError("No emotion was given. Add --emotion, as in --emotion joy.")
    if args.emotion is not None:
        as_target(args.emotion)
    import_spacy(args.pipeline)
    from ..enrich import enrich
    from ..runs.rows import check_settings, read_jobs
    from .enrich_file import enrich_rows, line_of

    if args.file is None:
        line_of(enrich(args.prompt, args.emotion, subject=args.subject, **settings), args.json).show()
        return 0
    if args.subject:
        raise EpigError("--subject names the subject of one prompt. With --file, add a subject column instead.")
    check_settings(settings)
    return enrich_rows(read_jobs(args.file, bool(args.emotion)), args.emotion or "", settings, args.json)
