"""Put descriptors into a prompt. The artist's text changes only in a/an, unless `replace` is given."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .edits import Edit, apply_edits
from .placement import adjectives_at, clauses, tags_after
from .replacement import replacements
from .roles import Roles
from .syntax import Span

_PARENTHESIS = re.compile(r"(?<!\\)[()]")


@dataclass(frozen=True)
class Insertion:
    """The new prompt, the span of each new word in it, the words placed, and why others were not."""

    text: str
    spans: tuple[Span, ...]
    placed: tuple[str, ...]
    notes: tuple[str, ...]


def insert(
    roles: Roles,
    subject_words: Iterable[str] = (),
    context_words: Iterable[str] = (),
    phrases: Iterable[str] = (),
    weight: float = 1.0,
    replace: Mapping[str, str] | None = None,
) -> Insertion:
    """Add words to the subject and the stimulus, and phrases as clauses or tags.

    A `weight` other than 1 multiplies the artist's weight at each spot. `replace` maps a word of
    `roles.words` to its replacement, or to "" to remove it.
    """
    prompt, layout = roles.prompt, roles.layout
    subject, stimulus = layout.subject, layout.stimulus
    for_subject, for_context, for_end = (tuple(filter(str.strip, w)) for w in (subject_words, context_words, phrases))
    edits, notes = [], []
    placed: tuple[str, ...] = ()

    if for_subject and subject:
        words = _literal(for_subject)
        edit = None if subject.is_tag else adjectives_at(prompt, layout.syntax, subject.opening, words)
        edits.append(edit or tags_after(prompt, layout, subject.head_start, words))
        placed += for_subject
    elif for_subject:
        notes.append(f"Not inserted, because the prompt has no subject: {', '.join(for_subject)}.")

    if for_context and stimulus:
        words = _literal(for_context)
        edit = None if stimulus.opening is None else adjectives_at(prompt, layout.syntax, stimulus.opening, words)
        edits.append(edit or tags_after(prompt, layout, stimulus.end - 1, words))
        placed += for_context
    elif for_context:
        notes.append(f"Not inserted, because the prompt names no cause or place: {', '.join(for_context)}.")

    if for_end:
        placed += for_end
        edit = clauses(prompt, layout, _literal(for_end), ", ".join(("", *placed)))
        # Phrases that open the prompt go before the adjectives of a subject that opens it.
        edits.insert(len(edits) if edit.start else 0, edit)

    if weight != 1:
        edits = [_weighted(roles, edit, weight) for edit in edits]
        if any(edit.weight is None for edit in edits):
            notes.append("Some words have no weight: ComfyUI ignores weights after an unpaired parenthesis.")
    if replace:
        edits += replacements(roles, replace)
    return Insertion(*apply_edits(prompt, layout.syntax, edits), placed, tuple(notes))


def _literal(words: tuple[str, ...]) -> tuple[str, ...]:
    """Escape parentheses in words from a user's lexicon, which would otherwise be weights."""
    return tuple(_PARENTHESIS.sub(r"\\\g<0>", word) if "(" in word or ")" in word else word for word in words)


def _weighted(roles: Roles, edit: Edit, weight: float) -> Edit:
    parentheses = roles.layout.syntax.parentheses
    if parentheses.broken is not None and edit.start > parentheses.broken:
        return edit
    return edit._replace(weight=round(weight * parentheses.weight_at(edit.start), 3))
