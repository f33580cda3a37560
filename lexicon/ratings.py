"""What a user's lexicon file means. It does one of three things, by its columns:

a `channel` column     adds cues to the pack's
`role` or `kind`       replaces the pool of descriptors
neither                re-rates those of the pool's descriptors that it lists
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from ..errors import EpigError, quoted
from .blocklist import is_blocked
from .cues import CHANNELS, FEELING, Cue, cue_from, inflect
from .facts import known_facts
from .pool import KINDS, Descriptor, Lexicon, pack_pool
from .rating_file import AXES, Rated, by_word, read_ratings
from .wordnet import modifiers

LexiconLike = str | os.PathLike[str] | Lexicon | None
_Entry = TypeVar("_Entry")

MAX_DESCRIPTOR = 80  # characters
PLAIN_TEXT = re.compile(r"[^\W_]+(?:[ '’-][^\W_]+)*")  # nothing that a prompt would read as syntax: "35mm film grain"
_PLAIN_CLAUSES = re.compile(rf"{PLAIN_TEXT.pattern}(?:, ?{PLAIN_TEXT.pattern})*")
_COMPOUND_ADJECTIVE = re.compile(r"\w+-(\w{2,}(ed|ing)|lit)")  # WordNet lacks most, such as "sun-kissed"
_IS_SUBJECT = dict.fromkeys(("subject", "subject-centric", "subject_centric", "1", "1.0", "true", "yes"), True)
_IS_SUBJECT |= dict.fromkeys(("context", "context-centric", "context_centric", "0", "0.0", "false", "no"), False)
_WORDINGS = ("tags", "prose", "edit", "video")


class _LeftOutError(Exception):
    """Why a row is passed over. Published norms have many such rows, so it is a note and no error."""


def load_lexicon(source: LexiconLike = None) -> Lexicon:
    """The pack's pool, or what a file makes of it. A file is read again once it has changed."""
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
    rated, scale_notes = read_ratings(path)
    if any("channel" in each.row.headings for each in rated):
        cues, notes = _usable(rated, _cue, path.name)
        return Lexicon(pack_pool().descriptors, notes + scale_notes, cues)
    if {"role", "kind"} & rated[0].row.headings.keys():
        own, notes = _usable(rated, _descriptor, path.name)
        return Lexicon(own, notes + scale_notes, tuple(each.cue for each in own))
    return _rerated_pool(rated, path.name, scale_notes)


def _rerated_pool(rated: Sequence[Rated], name: str, notes: tuple[str, ...]) -> Lexicon:
    pool = pack_pool()
    found = by_word([each for each in rated if each.word in pool.by_word])
    if not found:
        raise EpigError(f"{name} rates none of the pack's descriptors. To use its own words, add a role column.")
    changes = {word: _with_ratings(pool.by_word[word], each) for word, each in found.items()}
    note = f"{name} re-rates {len(found):,} of the pack's {len(pool.descriptors):,} descriptors."
    cues = tuple(each.cue for each in changes.values())
    return Lexicon(tuple((pool.by_word | changes).values()), (note, *notes), cues)


def _with_ratings(descriptor: Descriptor, rated: Rated) -> Descriptor:
    valence, arousal, dominance = (rated.ratings.get(axis, getattr(descriptor, axis)) for axis in AXES)
    return replace(descriptor, valence=valence, arousal=arousal, dominance=dominance)


def _usable(
    rated: Sequence[Rated], make: Callable[[Rated], _Entry], name: str
) -> tuple[tuple[_Entry, ...], tuple[str, ...]]:
    """What `make` gives for each row, and a note for each reason that rows were left out."""
    entries, left_out = [], defaultdict(list)
    for word, each in by_word(rated).items():
        try:
            entries.append(make(each))
        except _LeftOutError as error:
            left_out[str(error)].append(word)
    notes = []
    for reason, words in left_out.items():
        examples = "" if "blocklist" in reason else f", such as {', '.join(map(quoted, words[:3]))}"
        notes.append(f"Left out of {name}: {len(words):,} {reason}{examples}.")
    if not entries:
        raise EpigError(f"{name} has no usable descriptor. {' '.join(notes)} Add adjectives, or phrases with a kind.")
    return tuple(entries), tuple(notes)


def _check_text(text: str, allowed: re.Pattern[str] = PLAIN_TEXT, longest: int = MAX_DESCRIPTOR) -> None:
    if len(text) > longest:
        raise _LeftOutError(f"of more than {longest} characters")
    if is_blocked(text):
        raise _LeftOutError("on the blocklist")
    if not allowed.fullmatch(text):
        raise _LeftOutError("with marks other than spaces, hyphens and apostrophes")


def _descriptor(rated: Rated) -> Descriptor:
    _check_text(rated.word)
    kind = _kind(rated)
    known = pack_pool().by_word.get(rated.word) or Descriptor(rated.word, 0.5, 0.5, 0.5, kind, rated.word)
    family = rated.row["family"].lower() or known.family
    implies = frozenset(rated.row["implies"].lower().split()) or known.implies
    return replace(_with_ratings(known, rated), kind=kind, family=family, implies=implies)


def _kind(rated: Rated) -> str:
    """The kind that the row states, or that follows from its role."""
    row, known = rated.row, pack_pool().by_word.get(rated.word)
    if kind := row["kind"].lower().replace("color", "colour"):
        if kind not in KINDS:
            raise EpigError(f"{row.where}: the kind is {quoted(row['kind'])}. Write one of {', '.join(KINDS)}.")
        return kind
    if (is_subject := _IS_SUBJECT.get(row["role"].lower())) is None:
        raise EpigError(f"{row.where}: the role is {quoted(row['role'])}. Write subject or context.")
    if known and is_subject == (known.role == "subject"):
        return known.kind
    if known or rated.word in modifiers() or _COMPOUND_ADJECTIVE.fullmatch(rated.word):
        return "being" if is_subject else "mood"
    raise _LeftOutError("phrases that have no kind" if " " in rated.word else "that are not adjectives or adverbs")


def _cue(rated: Rated) -> Cue:
    row = rated.row
    channel = row["channel"].lower().replace("color", "colour")
    if channel not in (*CHANNELS, FEELING):
        choices = ", ".join((FEELING, *CHANNELS))
        raise EpigError(f"{row.where}: the channel is {quoted(row['channel'])}. Write one of {choices}.")
    strengths = re.findall(r"[^\s,;]+", row["strengths"])
    if not set(strengths) <= {"1", "2", "3"}:
        raise EpigError(f"{row.where}: the strength is {quoted(row['strengths'])}. Write 1, 2 or 3, or several.")
    needs = row["needs"].lower().replace(",", " ") or {"face": "person", "body": "person"}.get(channel, "")
    implies = row["implies"].lower().replace(",", " ")
    if unknown := sorted(set(f"{needs} {implies}".replace("|", " ").split()) - known_facts()):
        raise EpigError(
            f"{row.where}: {quoted(unknown[0])} is no fact. Choose from {', '.join(sorted(known_facts()))}."
        )

    wordings = {dialect: row[dialect].strip().rstrip(".") for dialect in _WORDINGS}
    for plural in (False, True):
        _check_text(inflect(rated.word, plural))
        for wording in filter(None, wordings.values()):
            _check_text(inflect(wording, plural).replace("_", " "), _PLAIN_CLAUSES, 3 * MAX_DESCRIPTOR)
    ratings = {axis: str(rated.ratings.get(axis, 0.5)) for axis in AXES}
    facts = {"needs": needs, "implies": implies, "strengths": " ".join(strengths)}
    return cue_from({"phrase": rated.word, "channel": channel, **ratings, **facts, **wordings})
