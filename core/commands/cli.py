"""The `epig` command: finds the subcommand, and turns errors into plain messages."""

import argparse
import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import TextIO, cast

from ... import __version__
from ...errors import EpigError
from .streams import Expendable, discard

COMMANDS = {
    "enrich": "add words to a prompt that steer it towards an emotion",
    "score": "measure the valence and arousal of images",
    "fit": "fit a scorer to your own ratings of pictures",
    "words": "list the descriptors, or those nearest to an emotion",
    "batch": "render a table of prompts and emotions on a ComfyUI server",
    "benchmark": "run the paper's benchmark on a ComfyUI server",
    "report": "write the report of a benchmark or a batch from its saved rows",
}
RENDERING = ("batch", "benchmark")  # Their work is a folder, and outlasts a reader of standard output.


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for bad input or failed rows, and 2 for bad usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = _parse(sys.argv[1:] if argv is None else argv)
    output = cast(TextIO, Expendable(sys.stdout)) if args.command in RENDERING else sys.stdout
    with redirect_stdout(output), redirect_stderr(cast(TextIO, Expendable(sys.stderr))):
        return _run(args)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="epig", description="Steer image prompts towards an emotion.")
    parser.add_argument("--version", action="version", version=f"epig {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name in argv[:1]:  # only the command that was asked for is loaded
            command = import_module(f".{name}", __package__)
            command.add_arguments(subparser)
            subparser.set_defaults(command=name, run=command.run)
    return parser.parse_args(argv)


def _run(args: argparse.Namespace) -> int:
    status = 0
    try:
        status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader of standard output, such as `head`, has seen enough
        discard(sys.stdout)
    except (EpigError, OSError) as error:
        print(f"epig: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("epig: interrupted", file=sys.stderr)
        return 130
    return status
