"""Reads users' rating files: NRC VAD, the paper's CSV, Glasgow, Warriner, or their own."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from ..errors import EpigError, quoted
from ..tables.reading import Row, read_table
from .pool import KINDS, Descriptor, Lexicon, pack_pool
from .shipped import is_blocked
from .wordnet import modifiers

LexiconLike = str | os.PathLike[str] | Lexicon | None

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl")
MAX_WORDS = 500_000
MAX_DESCRIPTOR = 80  # characters
AXES = ("valence", "arousal", "dominance")
REQUIRED = ("word|words|term|descriptor", "valence|val|v.mean.sum", "arousal|arou|a.mean.sum")
OPTIONAL = ("dominance|dom|d.mean.sum", "role|subject_centric", "kind", "family", "implies")
IS_SUBJECT = dict.fromkeys(("subject", "subject-centric", "subject_centric", "1", "1.0", "true", "yes"), True)
IS_SUBJECT |= dict.fromkeys(("context", "context-centric", "context_centric", "0", "0.0", "false", "no"), False)
COMPOUND_ADJECTIVE = re.compile(r"\w+-(\w{2,}(ed|ing)|lit)")  # WordNet lacks most, such as "sun-kissed"
PLAIN_TEXT = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")  # nothing that a prompt would read as syntax


@dataclass(frozen=True)
class _Rated:
    row: Row
    word: str
    ratings: dict[str, float]


def load_lexicon(source: LexiconLike = None) -> Lexicon:
    """The pack's pool, or the pool that a file gives. A file is read again once it has changed."""
    if isinstance(source, Lexicon):
        return source
    if not source:
        return pack_pool()
    try:
        status = Path(source).stat()
    except OSError as error:
        raise EpigError(f"Cannot read the lexicon {source}: {error.strerror}. Check the path.") from error
    return _load(Path(source).absolute(), (status.st_mtime_ns, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=4)
def _load(path: Path, _stamp: tuple[int, ...]) -> Lexicon:
    if path.suffix.lower() != ".zip":
        rated = _rescaled(list(_read(path)), path.name)
    else:
        try:
            with zipfile.ZipFile(path) as archive:
                rated = _rescaled(list(_read(zipfile.Path(archive, _member(archive, path.name)))), path.name)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise EpigError(f"{path.name} is not a readable zip file ({error}). Download it again.") from error
    is_pool = {"role", "kind"} & rated[0].row.headings.keys()
    return _own_pool(rated, path.name) if is_pool else _rerated_pool(rated, path.name)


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


def _read(source: Path | zipfile.Path) -> Iterator[_Rated]:
    for count, row in enumerate(read_table(source, REQUIRED, OPTIONAL, headerless=True)):
        if count == MAX_WORDS:
            raise EpigError(f"{source.name} has more than {MAX_WORDS:,} words. Keep only those that you need.")
        if word := " ".join(row["word"].lower().split()):
            axes = AXES if row["dominance"] else AXES[:2]
            yield _Rated(row, word, {axis: row.number(axis) for axis in axes})
        elif not (count == 0 and row["valence"].isalpha()):  # the Glasgow Norms have a second header row
            raise EpigError(f"{row.where}: the word is missing. Add it, or delete the row.")


def _scale(rated: Sequence[_Rated], name: str) -> tuple[int, int]:
    """The scale that the bulk of the ratings are on, so that one typing error cannot shift all the others."""
    values = [value for each in rated for value in each.ratings.values()]
    headings = rated[0].row.headings
    if sum(value > 1 for value in values) > len(values) / 2:
        if max(values) <= 7 and headings["valence"] == "valence":
            raise EpigError(f"{name} could be rated 1 to 5, 1 to 7 or 1 to 9. Rescale its ratings to run from 0 to 1.")
        return 1, 9
    negative = sum(value < 0 for value in values)
    return (-1, 1) if negative > (0 if headings["word"] == "term" else len(values) / 10) else (0, 1)


def _rescaled(rated: list[_Rated], name: str) -> list[_Rated]:
    if not rated:
        raise EpigError(f"{name} has no words. Add rows with a word, its valence and its arousal.")
    low, high = _scale(rated, name)
    for each in rated:
        for axis, value in each.ratings.items():
            if not low <= value <= high:
                raise EpigError(
                    f"{each.row.where}: {axis} is {value:g}, outside the scale of {low} to {high}. "
                    "Rate the whole file from 0 to 1, -1 to 1 or 1 to 9."
                )
            each.ratings[axis] = round((value - low) / (high - low), 10)
    return rated


def _by_word(rated: Sequence[_Rated]) -> dict[str, _Rated]:
    """Published norms rate a few words twice ("AIDS", "aids"): the one in lower case is the ordinary word."""
    found: dict[str, _Rated] = {}
    for each in rated:
        other = found.setdefault(each.word, each)
        if other.row["word"] == each.row["word"] and other.ratings != each.ratings:
            raise EpigError(f"{each.row.where}: {quoted(each.word)} has other ratings at {other.row.where}. Keep one.")
        if each.row["word"].islower():
            found[each.word] = each
    return found


def _rerated_pool(rated: Sequence[_Rated], name: str) -> Lexicon:
    pool = pack_pool()
    found = _by_word([each for each in rated if each.word in pool.by_word])
    if not found:
        raise EpigError(f"{name} rates none of the pack's descriptors. To use its own words, add a role column.")
    changes = {word: _with_ratings(pool.by_word[word], each) for word, each in found.items()}
    note = f"{name} re-rates {len(found):,} of the pack's {len(pool.descriptors):,} descriptors."
    return Lexicon(tuple((pool.by_word | changes).values()), (note,))


def _with_ratings(descriptor: Descriptor, rated: _Rated) -> Descriptor:
    valence, arousal, dominance = (rated.ratings.get(axis, getattr(descriptor, axis)) for axis in AXES)
    return replace(descriptor, valence=valence, arousal=arousal, dominance=dominance)


def _kind(rated: _Rated) -> str | None:
    """The kind that the row states or that follows from its role. None if the word cannot describe anything."""
    row, known = rated.row, pack_pool().by_word.get(rated.word)
    if len(rated.word) > MAX_DESCRIPTOR or not PLAIN_TEXT.fullmatch(rated.word):
        return None
    if kind := row["kind"].lower().replace("color", "colour"):
        if kind not in KINDS:
            raise EpigError(f"{row.where}: the kind is {quoted(row['kind'])}. Write one of {', '.join(KINDS)}.")
        return kind
    if (is_subject := IS_SUBJECT.get(row["role"].lower())) is None:
        raise EpigError(f"{row.where}: the role is {quoted(row['role'])}. Write subject or context.")
    if known and is_subject == (known.role == "subject"):
        return known.kind
    if known or rated.word in modifiers() or COMPOUND_ADJECTIVE.fullmatch(rated.word):
        return "being" if is_subject else "mood"
    return None


def _own_pool(rated: Sequence[_Rated], name: str) -> Lexicon:
    descriptors, unfit, blocked = [], [], 0
    for word, each in _by_word(rated).items():
        if (kind := _kind(each)) is None:
            unfit.append(word)
        elif is_blocked(word):
            blocked += 1
        else:
            known = pack_pool().by_word.get(word) or Descriptor(word, 0.5, 0.5, 0.5, kind, word)
            family = each.row["family"].lower() or known.family
            implies = frozenset(each.row["implies"].lower().split()) or known.implies
            descriptors.append(replace(_with_ratings(known, each), kind=kind, family=family, implies=implies))
    notes = []
    if unfit:
        examples = ", ".join(map(quoted, unfit[:3]))
        notes.append(f"Left out of {name}: {len(unfit):,} that are not adjectives or adverbs, such as {examples}.")
    if blocked:
        notes.append(f"Left out of {name}: {blocked:,} on the blocklist.")
    if not descriptors:
        raise EpigError(f"{name} has no usable descriptor. {' '.join(notes)} Add adjectives, or phrases with a kind.")
    return Lexicon(tuple(descriptors), tuple(notes))
