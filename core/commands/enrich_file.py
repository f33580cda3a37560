"""`epig enrich --file`: rows in, lines out in the same order, on several cores when there are many."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from ...errors import EpigError
from ...tables.reading import Row
from ..augment import Enrichment
from ..emotion import as_target
from ..enrich import CHUNK
from ..read_ahead import read_ahead
from ..runs.rows import enrich_each, located, options_of
from .startup import import_spacy

MAX_WORKERS = 4  # each holds its own parser, about 100 MB
WORTH_WORKERS = 6  # chunks; fewer are done sooner than workers can start on Windows


class Line(NamedTuple):
    output: str
    messages: list[str]
    failed: bool = False

    def show(self) -> None:
        print(self.output)
        for message in self.messages:
            print(message, file=sys.stderr)


def line_of(result: Enrichment, as_json: bool, where: str = "") -> Line:
    if as_json:
        return Line(json.dumps(vars(result), default=vars), [])
    return Line(result.enriched, [where + note for note in result.notes])


def enrich_rows(rows: Iterator[Row], emotion: str, settings: dict[str, Any], as_json: bool) -> int:
    """Print a line for each row, and return the exit status. A bad row fails alone and keeps its place."""
    chunks = iter(lambda: list(islice(rows, CHUNK)), [])
    first = list(islice(chunks, WORTH_WORKERS))
    if not first:
        raise EpigError("The file holds no prompts. Add some.")
    work = partial(_lines, emotion=emotion, settings=settings, as_json=as_json)
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    alone = len(first) < WORTH_WORKERS or workers == 1 or "pipeline" in settings  # a user's pipeline may be large
    total = failed = 0
    for lines in map(work, chain(first, chunks)) if alone else _in_workers(work, chain(first, chunks), workers):
        for line in lines:
            line.show()
        total, failed = total + len(lines), failed + sum(line.failed for line in lines)
    if failed:
        print(f"epig: {failed:,} of {total:,} rows failed.", file=sys.stderr)
    return int(failed > 0)


def _lines(rows: list[Row], emotion: str, settings: dict[str, Any], as_json: bool) -> list[Line]:
    jobs = {}
    results: dict[int, Enrichment | EpigError] = {}
    for index, row in enumerate(rows):
        try:
            jobs[index] = (row["prompt"], as_target(row.get("emotion", emotion))), options_of(row)
        except EpigError as error:
            results[index] = error
    results.update(zip(jobs, enrich_each(list(jobs.values()), settings), strict=True))
    return [_row_line(row, results[index], as_json) for index, row in enumerate(rows)]


def _row_line(row: Row, result: Enrichment | EpigError, as_json: bool) -> Line:
    if isinstance(result, Enrichment):
        return line_of(result, as_json, f"{row.where}: ")
    message = located(row, result)
    output = json.dumps({"prompt": row.cells.get("prompt"), "error": message}) if as_json else ""
    return Line(output, [f"epig: {message}"], failed=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    import_spacy()


def _in_workers(
    work: Callable[[list[Row]], list[Line]], chunks: Iterator[list[Row]], workers: int
) -> Iterator[list[Line]]:
    with ProcessPoolExecutor(workers, initializer=_start_worker) as pool:
        for job in read_ahead((pool.submit(work, chunk) for chunk in chunks), 2 * workers):
            yield job.result()
