"""Split a prompt into subject, stimulus and context."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from .kinds import Kind
from .network import is_animate, point
from .override import named_phrase
from .parser import BATCH
from .phrases import trimmed, widest_phrase
from .reading import read_opening
from .segments import Segments, read_segments
from .stimulus import Stimulus, find_stimulus
from .subject import Subject, count_tag, subject_of
from .syntax import Syntax, read_syntax

NO_SUBJECT = "No subject was found in the prompt. If it has one, name it in the subject field."
_GAPS = re.compile(r" [,|][ ,|]*|[,|](?! [^,|])[ ,|]*|\| ")


@dataclass(frozen=True)
class Layout:
    """Where things stand in the prompt, for insertion."""

    syntax: Syntax
    segments: Segments
    subject: Subject | None
    stimulus: Stimulus | None


@dataclass(frozen=True)
class Roles:
    """A prompt's parts. `head` is the subject's noun as written; `words` describe the picture."""

    prompt: str
    subject: str
    stimulus: str
    context: str
    head: str | None
    animate: bool
    kind: Kind
    words: tuple[str, ...]
    notes: tuple[str, ...]
    layout: Layout = field(repr=False, compare=False)


def decompose(prompt: str, subject: str = "", pipeline: str = "") -> Roles:
    """Find a prompt's roles. `subject` overrules the search; `pipeline` names another spaCy one."""
    if not subject.strip():
        return _decompose_batch([prompt], pipeline)[0]
    syntax = read_syntax(prompt)
    segments, phrase = named_phrase(prompt, syntax, subject)
    [phrase] = trimmed([phrase], pipeline)
    animate = is_animate(phrase.clause.texts[phrase.start : phrase.head + 1])
    return _roles(syntax, segments, subject_of(phrase, animate, segments))


def decompose_many(prompts: Sequence[str], pipeline: str = "") -> list[Roles]:
    """The same results as `decompose` on each prompt, with the parser run in batches."""
    found = []
    for first in range(0, len(prompts), BATCH):
        with _collector_paused():
            found += _decompose_batch(prompts[first : first + BATCH], pipeline)
    return found


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch's short-lived objects would set off full collections, which are slow once torch is loaded."""
    if not gc.isenabled():  # Paused by the host or by another thread, which will resume it.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _decompose_batch(prompts: Sequence[str], pipeline: str) -> list[Roles]:
    syntaxes = [read_syntax(prompt) for prompt in prompts]
    segments = [read_segments(prompt, syntax.mask) for prompt, syntax in zip(prompts, syntaxes, strict=True)]
    subjects = [count_tag(each) for each in segments]
    readings = {at: read_opening(segments[at]) for at, tag in enumerate(subjects) if not tag}
    pointers = zip(readings, point([reading.texts for reading in readings.values()]), strict=True)
    found = {at: pointer for at, pointer in pointers if pointer}
    phrases = [widest_phrase(*readings[at].places[pointer.at]) for at, pointer in found.items()]
    for (at, pointer), phrase in zip(found.items(), trimmed(phrases, pipeline), strict=True):
        subjects[at] = subject_of(phrase, pointer.animate, segments[at])
    return list(map(_roles, syntaxes, segments, subjects))


def _roles(syntax: Syntax, segments: Segments, subject: Subject | None) -> Roles:
    prompt, words = segments.prompt, segments.words()
    if subject is None:
        layout = Layout(syntax, segments, None, None)
        return Roles(prompt, "", "", _context(prompt, syntax, []), None, False, "none", words, (NO_SUBJECT,), layout)
    stimulus = find_stimulus(segments, subject, words)
    spans = [(part.start, part.end) for part in (subject, stimulus) if part]
    return Roles(
        prompt=prompt,
        subject=_plain(prompt, syntax, subject.start, subject.end),
        stimulus=_plain(prompt, syntax, stimulus.start, stimulus.end) if stimulus else "",
        context=_context(prompt, syntax, sorted(spans)),
        head=prompt[subject.head_start : subject.end],
        animate=subject.kind in ("person", "animal"),
        kind=subject.kind,
        words=words,
        notes=(),
        layout=Layout(syntax, segments, subject, stimulus),
    )


def _plain(prompt: str, syntax: Syntax, start: int, end: int) -> str:
    """A stretch of the prompt without weights, comments and LoRA tags."""
    text = syntax.mask[start:end]
    if syntax.atoms:
        text = "".join(old if new in '"*~' else new for new, old in zip(text, prompt[start:end], strict=True))
    return " ".join(text.split())


def _context(prompt: str, syntax: Syntax, taken: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in taken for edge in span), len(prompt)]
    parts = [_plain(prompt, syntax, *gap) for gap in zip(edges[::2], edges[1::2], strict=True)]
    return _GAPS.sub(", ", " ".join(filter(None, parts))).replace(" .", ".").strip(" ,.")
