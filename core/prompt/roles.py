"""Split a prompt into subject, stimulus and context."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from .choice import choose_phrase
from .kinds import Kind
from .override import named_phrase
from .parser import BATCH
from .segments import Segments, read_segments
from .stimulus import Stimulus, find_stimulus
from .subject import Subject, count_tag, parse_phrases, subject_of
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


def check_prompt(prompt: str) -> None:
    """Raise EpigError if the prompt is past the limits of length or nesting."""
    read_syntax(prompt)


def decompose(prompt: str, subject: str = "", pipeline: str = "") -> Roles:
    """Find a prompt's roles. `subject` overrules the search; `pipeline` names another spaCy one."""
    if not subject.strip():
        return _decompose_batch([prompt], pipeline)[0]
    syntax = read_syntax(prompt)
    segments, phrase = named_phrase(prompt, syntax, subject)
    return _roles(syntax, segments, subject_of(phrase, parse_phrases([phrase], pipeline)[0], segments))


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
    pending = []
    for prompt in prompts:
        syntax = read_syntax(prompt)
        segments = read_segments(prompt, syntax.mask)
        tag = count_tag(segments)
        pending.append((syntax, segments, tag, None if tag else choose_phrase(segments)))
    parses = iter(parse_phrases([phrase for *_, phrase in pending if phrase], pipeline))
    return [
        _roles(syntax, segments, subject_of(phrase, next(parses), segments) if phrase else tag)
        for syntax, segments, tag, phrase in pending
    ]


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
