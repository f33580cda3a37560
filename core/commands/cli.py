"""The `epig` command: finds the subcommand, and turns errors into plain messages."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ... import __version__
from ...errors import EpigError

COMMANDS = {
    "enrich": "add words to a prompt that steer it towards an emotion",
    "score": "measure the valence and arousal of images",
    "words": "list the descriptors, or those nearest to an emotion",
    "batch": "render a table of prompts and emotions on a ComfyUI server",
    "benchmark": "run the paper's benchmark on a ComfyUI server",
    "report": "rebuild a benchmark's report from its saved rows",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for bad input or failed rows, and 2 for bad usage."""
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="epig", description="Steer image prompts towards an emotion.")
    parser.add_argument("--version", action="version", version=f"epig {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name in argv[:1]:  # only the command that was asked for is loaded
            command = import_module(f".{name}", __package__)
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (EpigError, OSError) as error:
        print(f"epig: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("epig: interrupted", file=sys.stderr)
        return 130
    return status
