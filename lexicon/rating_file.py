"""Reads the rows of a user's rating file: NRC VAD, the paper's CSV, Glasgow, Warriner, or their own."""

import re
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import EpigError, quoted
from ..tables.reading import Row, read_table
from .scales import BIPOLAR, NINE_POINT, UNIT, Scale, scales_of

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")
MAX_WORDS = 500_000
AXES = ("valence", "arousal", "dominance")
REQUIRED = ("word|words|term|descriptor|phrase|cue", "valence|val|v.mean.sum", "arousal|arou|a.mean.sum")
OPTIONAL = (
    *("dominance|dom|d.mean.sum", "role|subject_centric", "kind", "family", "implies"),
    *("channel", "strengths|strength", "needs", "tags", "prose", "edit", "video"),
)


@dataclass(frozen=True)
class Rated:
    row: Row
    word: str
    ratings: dict[str, float]


def read_ratings(path: Path) -> tuple[list[Rated], tuple[str, ...]]:
    """The rows with their ratings from 0 to 1, and a note of the scales if they were others."""
    if path.suffix.lower() != ".zip":
        return _rescaled(*_read(path), path.name)
    try:
        with zipfile.ZipFile(path) as archive:
            return _rescaled(*_read(zipfile.Path(archive, _member(archive, path.name))), path.name)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise EpigError(f"{path.name} is not a readable zip file ({error}). Download it again.") from error


def _member(archive: zipfile.ZipFile, name: str) -> str:
    """NRC VAD's main file, which lies above its other scales and languages, or the archive's only table."""
    members = [PurePosixPath(member) for member in archive.namelist()]
    tables = [each for each in members if each.suffix.lower() in TABLE_SUFFIXES]
    tables = [each for each in tables if not each.name.lower().startswith((".", "readme", "license"))]
    if nrc := [each for each in tables if re.fullmatch(r"nrc-vad-lexicon(-v[\d.]+)?", each.stem.lower())]:
        return str(min(nrc, key=lambda each: len(each.parts)))
    if len(tables) != 1:
        raise EpigError(f"{name} holds {len(tables)} tables, not one. Unpack it and choose the rating file.")
    return str(tables[0])


def _read(source: Path | zipfile.Path) -> tuple[list[Rated], Scale | None]:
    """The rows, and the scale of the published norms whose layout they have."""
    rated, published = [], None
    for count, row in enumerate(read_table(source, REQUIRED, OPTIONAL, headerless=True)):
        if count == MAX_WORDS:
            raise EpigError(f"{source.name} has more than {MAX_WORDS:,} words. Keep only those that you need.")
        if word := " ".join(unicodedata.normalize("NFC", row["word"]).lower().split()):
            axes = AXES if row["dominance"] else AXES[:2]
            rated.append(Rated(row, word, {axis: row.number(axis) for axis in axes}))
        elif count == 0 and row["valence"].isalpha():  # the Glasgow Norms have a second header row
            published = NINE_POINT
        else:
            raise EpigError(f"{row.where}: the word is missing. Add it, or delete the row.")
    if not rated:
        raise EpigError(f"{source.name} has no words. Add rows with a word, its valence and its arousal.")
    headings = rated[0].row.headings
    if headings.get("valence") == "v.mean.sum":  # Warriner's
        published = NINE_POINT
    elif headings.get("word") == "term" and "dominance" in headings:  # NRC VAD 2
        published = BIPOLAR
    return rated, published


def _rescaled(rated: list[Rated], published: Scale | None, name: str) -> tuple[list[Rated], tuple[str, ...]]:
    columns = {axis: [each.ratings[axis] for each in rated if axis in each.ratings] for axis in AXES}
    scales = scales_of({axis: values for axis, values in columns.items() if values}, name, published)
    for each in rated:
        for axis, value in each.ratings.items():
            low, high = scales[axis]
            if not low <= value <= high:
                raise EpigError(
                    f"{each.row.where}: {axis} is {value:g}, outside the scale of {low} to {high}. "
                    "Rate each column from 0 to 1, -1 to 1 or 1 to 9."
                )
            each.ratings[axis] = round((value - low) / (high - low), 10)
    read_as = ", ".join(f"{axis} from {low} to {high}" for axis, (low, high) in scales.items())
    return rated, () if set(scales.values()) == {UNIT} else (f"{name} is read with {read_as}.",)


def by_word(rated: Sequence[Rated]) -> dict[str, Rated]:
    """Published norms rate a few words twice ("AIDS", "aids"): the one in lower case is the ordinary word."""
    found: dict[str, Rated] = {}
    for each in rated:
        other = found.setdefault(each.word, each)
        if other.row["word"] == each.row["word"] and other.ratings != each.ratings:
            raise EpigError(f"{each.row.where}: {quoted(each.word)} has other ratings at {other.row.where}. Keep one.")
        if each.row["word"].islower():
            found[each.word] = each
    return found
