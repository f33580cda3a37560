"""`epig enrich --file`: rows in, lines out in the same order, on several cores when there are many."""

import json
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import EpigError, needs
from ...tables.reading import Row
from ..enrich import CHUNK, Enrichment
from ..read_ahead import read_ahead
from ..runs.enriching import Request, check_settings, enrich_each
from ..runs.job_file import beside, emotion_of, located, options_of, own_cells, read_jobs

MAX_WORKERS = 4  # each holds its own parser
WORTH_WORKERS = 6  # chunks; fewer are done sooner than workers can start on Windows


class Line(NamedTuple):
    output: str
    messages: list[str]
    failed: bool = False

    def show(self) -> None:
        print(self.output)
        for message in self.messages:
            _say(message)


def json_line(result: Enrichment, own: Mapping[str, str] | None = None) -> str:
    """The result's fields, and then the user's own cells."""
    record = _plain(result)
    return json.dumps(record | beside(own, {*record, "error"}) if own else record, default=_plain)


def enrich_file(path: Path, emotion: str, settings: dict[str, Any], as_json: bool) -> int:
    """Print a line for each row, and return the exit status. A bad row fails alone and keeps its place."""
    check_settings(settings)
    rows = read_jobs(path, bool(emotion), say=_say)
    chunks = iter(lambda: list(islice(rows, CHUNK)), [])
    first = list(islice(chunks, WORTH_WORKERS))
    if not first:
        raise EpigError("The file holds no prompts. Add some.")
    work = partial(_lines, emotion=emotion, settings=settings, as_json=as_json)
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    alone = len(first) < WORTH_WORKERS or workers == 1 or "pipeline" in settings  # a user's pipeline may be large
    every_chunk = chain(first, chunks)
    total = failed = 0
    for lines in map(work, every_chunk) if alone else _in_workers(work, every_chunk, workers):
        for line in lines:
            line.show()
        total += len(lines)
        failed += sum(line.failed for line in lines)
    if failed:
        _say(f"epig: {failed:,} of {total:,} rows failed.")
    return int(failed > 0)


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _plain(value: Any) -> Any:
    """What JSON cannot write by itself: a dataclass as its fields, and a set in order."""
    if isinstance(value, set | frozenset):
        return sorted(value)
    return {name: getattr(value, name) for name in _field_names(value.__class__)}


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def _lines(rows: list[Row], emotion: str, settings: dict[str, Any], as_json: bool) -> list[Line]:
    requests = {}
    results: dict[int, Enrichment | EpigError] = {}
    for index, row in enumerate(rows):
        try:
            requests[index] = Request(row["prompt"], emotion_of(row, emotion), options_of(row), row["negative_prompt"])
        except EpigError as error:
            results[index] = error
    results.update(zip(requests, enrich_each(list(requests.values()), settings), strict=True))
    return [_row_line(row, results[index], as_json) for index, row in enumerate(rows)]


def _row_line(row: Row, result: Enrichment | EpigError, as_json: bool) -> Line:
    if isinstance(result, EpigError):
        message = located(row, result)
        record = {"prompt": row.cells.get("prompt"), "error": message}
        own = beside(own_cells(row), {*record, *_field_names(Enrichment)})
        return Line(json.dumps(record | own) if as_json else "", [f"epig: {message}"], failed=True)
    if as_json:
        return Line(json_line(result, own_cells(row)), [])
    on_one_line = " ".join(result.enriched.splitlines())
    return Line(on_one_line, [f"{row.where}: {note}" for note in result.notes])


def _in_workers(
    work: Callable[[list[Row]], list[Line]], chunks: Iterator[list[Row]], workers: int
) -> Iterator[list[Line]]:
    with ProcessPoolExecutor(workers, initializer=start_worker) as pool:
        for job in read_ahead((pool.submit(work, chunk) for chunk in chunks), 2 * workers):
            yield job.result()


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_end_with_parent, daemon=True).start()
    check_settings({})  # This loads the numeric libraries, and only loaded ones can be limited.
    with needs("threadpoolctl"):
        from threadpoolctl import threadpool_limits
    threadpool_limits(1)  # The matrices are small, and each worker's threads would fight the others for the cores.


def _end_with_parent() -> None:
    """A killed parent cannot tell its workers to stop, and they would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
