"""Writes a batch's report from its saved rows: one HTML page, and CSV."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from ...errors import EpigError
from ...tables.writing import write_csv, write_text
from ..comfy.graph import Json
from ..pages.libraries import import_libraries
from ..pages.wording import counted
from ..runs.kept import every_picture, kept_pictures, limits_of
from ..runs.store import Run

MOST_LISTED = 500  # pictures on the page; results.csv has them all
THUMBNAIL = 192  # pixels, in a grid of five across or fewer


@dataclass(frozen=True)
class Coverage:
    """The files written, and what they hold. `csv` has a line for each of `cells`."""

    html: Path
    csv: Path
    conclusion: list[str]
    cells: list[Json]
    correlations: list[Json]

    def summary(self) -> str:
        return "\n".join([*self.conclusion, str(self.html), str(self.csv)])


def write_coverage(run: Run) -> Coverage:
    """Write the report of a batch, finished or not, into its folder."""
    rows = [row for row in every_picture(run) if row.get("valence") is not None]
    if not (kept := kept_pictures(rows)):
        cause = "was not scored" if run.rows and not rows else "has no finished rows yet"
        raise EpigError(f"The batch in {run.folder} {cause}, so there is nothing to report. Run it with scores.")
    import_libraries()
    from ..pages.page import render_page, thumbnail
    from . import figures
    from .cells import fill_cells
    from .looks import correlations

    lines, related = fill_cells(rows), correlations(kept)
    cells = [cell for line in lines for cell in line]
    records = [cell.record() for cell in cells]
    conclusion = [_on_cells(records), *_on_rows(run, kept)]
    conclusion += [
        f"{each.measure.title()} follows the target's {each.axis} (r = {each.r:.2f})."
        for each in related
        if each.is_clear
    ]
    size = THUMBNAIL * 5 // max(5, len(lines), len(lines[0]))
    page = render_page(
        Path(__file__).with_name("report.html"),
        name=run.folder.resolve().name,
        conclusion=conclusion,
        scorer=kept[0]["scorer"],
        limits=limits_of(run),
        lines=lines,
        empty=[cell for cell in cells if cell.aimed and not cell.pictures],
        thumbnail=lambda row: thumbnail(run.folder, row["image"], size),
        plane=figures.plane(cells, kept),
        correlations=related,
        looks=figures.looks(kept, related) if any(each.pictures for each in related) else None,
        pictures=kept[:MOST_LISTED],
        total=len(kept),
    )
    html, csv = run.folder / "report.html", run.folder / "coverage.csv"
    write_text(html, page)
    write_csv(csv, records, list(records[0]))
    return Coverage(html, csv, conclusion, records, [asdict(each) for each in related])


def _on_cells(cells: Sequence[Json]) -> str:
    aimed = [cell for cell in cells if cell["rows_aimed"]]
    filled, empty = sum(bool(cell["pictures"]) for cell in cells), sum(not cell["pictures"] for cell in aimed)
    return (
        f"The pictures fill {filled} of the plane's {len(cells)} cells. "
        f"Of {counted(len(aimed), 'cell')} aimed at, {empty or 'none'} stayed empty."
    )


def _on_rows(run: Run, kept: Sequence[Json]) -> list[str]:
    distance = fmean(row["distance"] for row in kept)
    sentences = [f"On average a picture scores {distance:.3f} from its target."]
    if limits := limits_of(run):
        hits, tries = sum(row["on_target"] for row in kept), fmean(row["tries"] for row in kept)
        sentences += [
            f"{hits} of {counted(len(kept), 'row')} came within {limits.within:g}. A row took {tries:.1f} tries "
            f"on average, of {limits.tries} allowed."
        ]
    if missing := run.planned - len({row["id"] for row in kept}):
        sentences += [f"The run is unfinished: it lacks {missing} of {counted(run.planned, 'row')}."]
    return sentences
