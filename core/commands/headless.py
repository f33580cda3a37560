"""The options that `epig batch` and `epig benchmark` share."""

from __future__ import annotations

import argparse
import math
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from pathlib import Path

from ...errors import EpigError
from ..comfy.connection import Address
from ..comfy.loader import read_loader
from ..comfy.shipped import TURBO_CHECKPOINT, Loader, Sampling, checkpoint_loader
from ..runs.runner import Backend, connect, say
from ..runs.store import check_name
from ..scoring.models import DEFAULT_MODEL, MODELS

MODEL_OPTIONS = ("checkpoint", "loader", *(field.name for field in fields(Sampling)))
_SCORERS_OWN = "the scorer's own"


def number(kind: type, least: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        value: float = kind(text)
        if not least <= value < math.inf:
            raise argparse.ArgumentTypeError(f"give a number of {least:g} or more")
        return value

    parse.__name__ = "whole number" if kind is int else "number"  # argparse puts it in its message
    return parse


def add_arguments(parser: argparse.ArgumentParser, name: str, clip_model: str | None = DEFAULT_MODEL) -> None:
    group = parser.add_argument_group("results")
    group.add_argument(
        "--output", type=Path, default=Path("epig-runs"), metavar="DIR", help="holds a folder for each run (epig-runs)"
    )
    group.add_argument("--name", default=name, help=f"the start of the run's folder name ({name})")
    group.add_argument(
        "--clip-model",
        choices=list(MODELS),
        default=clip_model,
        help=f"scores the images ({clip_model or _SCORERS_OWN})",
    )

    group = parser.add_argument_group("server")
    group.add_argument(
        "--server", default="http://127.0.0.1:8188", metavar="URL", help="ComfyUI's address (%(default)s)"
    )
    group.add_argument(
        "--dask", metavar="ADDRESS", help="a Dask scheduler; each worker uses its own EPIG_SERVER, or else --server"
    )
    group.add_argument(
        "--retries", type=number(int, 0), default=Address.retries, metavar="N", help="of each request (%(default)s)"
    )
    group.add_argument(
        "--timeout",
        type=number(float, 0.01),
        default=Address.timeout,
        metavar="SECONDS",
        help="for each request (%(default)g)",
    )
    group.add_argument(
        "--job-timeout",
        type=number(float, 0.01),
        default=Address.job_timeout,
        metavar="SECONDS",
        help="for each render (%(default)g)",
    )

    group = parser.add_argument_group(
        "model and sampling (the defaults are SDXL-Turbo as the paper ran it, or a --loader file's)"
    )
    group.add_argument("--checkpoint", metavar="NAME", help=f"as the server lists it ({TURBO_CHECKPOINT})")
    group.add_argument(
        "--loader",
        metavar="TYPE|FILE.json",
        help="a node type that takes ckpt_name and gives MODEL, CLIP and VAE (CheckpointLoaderSimple), "
        "or an API-format workflow whose model, latent and sampling are used",
    )
    group.add_argument("--sampler", metavar="NAME", help=f"({Sampling.sampler})")
    group.add_argument("--scheduler", metavar="NAME", help=f"({Sampling.scheduler})")
    group.add_argument("--steps", type=number(int, 1), metavar="N", help=f"({Sampling.steps})")
    group.add_argument("--cfg", type=number(float, 0.1), help="1 is no guidance (1)")
    group.add_argument("--width", type=number(int, 16), metavar="PIXELS", help=f"({Sampling.width})")
    group.add_argument("--height", type=number(int, 16), metavar="PIXELS", help=f"({Sampling.height})")


def sampling(args: argparse.Namespace) -> Sampling:
    given = {field.name: getattr(args, field.name) for field in fields(Sampling)}
    return replace(loader(args).sampling, **{name: value for name, value in given.items() if value is not None})


def loader(args: argparse.Namespace) -> Loader:
    if not (args.loader or "").lower().endswith(".json"):
        return checkpoint_loader(args.checkpoint or TURBO_CHECKPOINT, args.loader or "CheckpointLoaderSimple")
    if args.checkpoint:
        raise EpigError(f"{args.loader} names its own model files. Leave out --checkpoint, or edit that file.")
    return read_loader(Path(args.loader))


@contextmanager
def connected(args: argparse.Namespace) -> Iterator[Backend]:
    """The server or the cluster. Meanwhile SIGTERM acts as Ctrl-C does, and withdraws the queued jobs."""
    check_name(args.name)
    address = Address(args.server, args.timeout, args.retries, args.job_timeout)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(connect(address, args.dask)) as backend:
            yield backend
    except KeyboardInterrupt:
        say("Finished rows are saved, and the same command resumes the run.")
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)
