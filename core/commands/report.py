"""`epig report FOLDER`: rebuild a benchmark's report from its saved rows."""

from __future__ import annotations

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a benchmark's folder, finished or not (it holds run.json)")
    parser.add_argument("--json", action="store_true", help="print the files' paths and the table as a JSON object")


def run(args: argparse.Namespace) -> int:
    from ..benchmark.report import write_report

    report = write_report(args.folder)
    print(json.dumps(vars(report), default=str) if args.json else report.summary())
    return 0
