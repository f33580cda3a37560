"""A benchmark's report, rebuilt from its saved rows: one HTML page, and CSV."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ....errors import EpigError
from ....tables.writing import write_csv, write_text
from ...pages.libraries import import_libraries
from ...runs.store import load_run


@dataclass(frozen=True)
class Report:
    """The files written, and Table 3 as strings (Table 4 if the run has only the ablation).

    `csv` holds every statistic, and `scores` a line for each row of the run. `notes` say how to read the table.
    `conclusion` says what the run found, and `planned` is the number of rows that it has when finished.
    """

    html: Path
    csv: Path
    scores: Path
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]
    conclusion: str
    planned: int

    def summary(self) -> str:
        """The table, the conclusion, the notes and the files' paths, for a terminal."""
        table = [self.columns, *self.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        return "\n".join([*lines, "", self.conclusion, *self.notes, *map(str, (self.html, self.csv, self.scores))])


def write_report(folder: str | Path) -> Report:
    """Write the report of a run, finished or not, into the run's folder."""
    run = load_run(folder)
    if not run.rows:
        raise EpigError(f"{run.folder} has no finished rows yet. Start the same benchmark again to resume it.")
    import_libraries()
    from . import analysis, frame, page, tables
    from .caveats import caveats
    from .conclusion import conclude

    rows = frame.to_frame(run.rows)
    results = analysis.analyse(rows)
    conclusion, cautions = conclude(run, results), caveats(run, rows, results)
    html, csv, scores = (run.folder / name for name in ("report.html", "report.csv", "scores.csv"))
    write_text(html, page.render(run, rows, results, conclusion, cautions))
    write_csv(csv, results.records(), analysis.COLUMNS)
    write_csv(scores, rows.to_dict("records"), list(rows.columns))
    columns, table, notes = tables.headline(results)
    return Report(html, csv, scores, columns, table, [*cautions, *notes], conclusion.summary(), run.planned)
