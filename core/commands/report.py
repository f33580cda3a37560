"""`epig report FOLDER`: rebuild the report of a benchmark or a batch from its saved rows."""

from __future__ import annotations

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a run's folder, finished or not (it holds run.json)")
    parser.add_argument("--json", action="store_true", help="print the files' paths and the figures as a JSON object")


def run(args: argparse.Namespace) -> int:
    from ..benchmark.report import write_report
    from ..coverage.report import write_coverage
    from ..runs.store import load_run

    saved = load_run(args.folder)
    report = write_coverage(saved) if saved.kind == "batch" else write_report(args.folder)
    print(json.dumps(vars(report), default=str) if args.json else report.summary())
    return 0
