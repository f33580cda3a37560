"""`epig words`: the pool, its nearest words to an emotion, or the names of the emotions."""

import argparse
import json
import sys
from collections.abc import Iterable

from ...errors import EpigError
from ...lexicon.emotions import emotions
from ...lexicon.ratings import load_lexicon
from ..emotion import as_target
from ..settings import Settings

AXES = ("valence", "arousal", "dominance")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listing = parser.add_mutually_exclusive_group()
    listing.add_argument("--emotion", metavar="TEXT", help="list only the descriptors nearest to this emotion")
    listing.add_argument("--emotions", action="store_true", help="list the named emotions")
    parser.add_argument("--k", type=int, default=20, metavar="N", help="how many nearest descriptors (default: 20)")
    parser.add_argument("--lexicon", metavar="FILE", help="a rating file or a pool of your own")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def run(args: argparse.Namespace) -> int:
    from ..selection.paper import nearest, relevance

    if args.k < 1:
        raise EpigError(f"--k is {args.k}. Ask for 1 or more descriptors.")
    if args.emotions:
        rows = [_fields(each, "name", *AXES) for each in emotions().values()]
    else:
        lexicon = load_lexicon(args.lexicon)
        for note in lexicon.notes:
            print(note, file=sys.stderr)
        columns = ("word", *AXES, "role", "kind")
        if args.emotion is None:
            rows = [_fields(each, *columns) for each in lexicon.descriptors]
        else:
            target = as_target(args.emotion)
            ranked = nearest(lexicon.descriptors, target, args.k)
            rows = [_fields(each, *columns) | {"relevance": relevance(each, target, Settings.gamma)} for each in ranked]
    if not args.json:
        print(_line(rows[0]))
    for row in rows:
        print(json.dumps(row) if args.json else _line(row.values()))
    return 0


def _fields(source: object, *names: str) -> dict[str, object]:
    return {name: getattr(source, name) for name in names}


def _line(cells: Iterable[object]) -> str:
    first, *rest = (f"{value:.2f}" if isinstance(value, float) else str(value) for value in cells)
    return f"{first:<30} {' '.join(f'{cell:<11}' for cell in rest)}".rstrip()
