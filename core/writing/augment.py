"""Puts a selection into its prompt, and says what was left out and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...errors import quoted
from ...lexicon.cues import FEELING
from ...lexicon.files import words_of
from ..prompt.editing import Edit, Inserted, apply_edits
from ..prompt.reading import Reading
from ..prompt.removal import Removal, removal_edits, removal_of
from ..selection.choice import Clash, Pick, Selection
from ..selection.paper import relevance
from ..settings import Settings
from .keywords import keyword_edits, wordings
from .sentences import sentence_edits

_FOR_THE_SUBJECT = (FEELING, "face", "body")


@dataclass(frozen=True)
class Choice:
    word: str  # the cue's name, by which it can be kept or banned
    role: str  # "subject" or "context"
    place: str  # where it goes: on the "subject", on the "stimulus", or as a "phrase" of its own
    relevance: float  # exp(−γ·distance to the target)
    valence: float
    arousal: float
    channel: str
    alternatives: tuple[str, ...]  # the names of others that would fit in its stead


@dataclass(frozen=True)
class Enrichment:
    prompt: str
    enriched: str
    emotion: str  # the target in the emotion grammar
    valence: float
    arousal: float
    dominance: float | None
    subject: str
    head: str | None  # the subject's noun
    animate: bool
    stimulus: str
    context: str
    descriptors: tuple[str, ...]  # the texts that were inserted
    spans: tuple[tuple[int, int], ...]  # where they stand in `enriched`
    ranking: tuple[Choice, ...]  # all that were chosen, inserted or not
    negative: str
    notes: tuple[str, ...]
    dialect: str
    cues: tuple[Inserted, ...]  # the inserted texts with their channels


def augment(reading: Reading, selection: Selection, settings: Settings) -> Enrichment:
    removals = {clash: removal_of(reading, clash.first, clash.last) for clash in selection.clashes}
    replaces = settings.replace_clashes and selection.without_clashes
    choices = replaces or selection.choices
    picks, left_out = _allowed(reading, choices.picks, settings)
    edits, unplaced = _edits(reading, picks, selection.dialect, settings.weight)
    if replaces:
        edits = _merged(edits, removal_edits(reading, list(filter(None, removals.values()))))
    edited = apply_edits(reading, edits)

    notes = [*_reading_notes(reading, selection.dialect), *choices.notes, *unplaced, *left_out]
    notes += [_clash_note(reading, *each, selection, settings) for each in removals.items()]
    if edited.text == reading.prompt:
        notes.append("Nothing was inserted, so the prompt is unchanged.")
    target, subject = selection.target, reading.subject
    return Enrichment(
        prompt=reading.prompt,
        enriched=edited.text,
        emotion=target.label,
        valence=target.valence,
        arousal=target.arousal,
        dominance=target.dominance,
        subject=reading.subject_text,
        head=reading.head_text,
        animate=bool(subject and subject.animate),
        stimulus=reading.stimulus_text,
        context=reading.context_text,
        descriptors=tuple(each.text for each in edited.inserted),
        spans=edited.spans,
        ranking=ranking(selection, choices.picks),
        negative=", ".join(text for cue in choices.negative for text in wordings(cue, selection.dialect)),
        notes=tuple(dict.fromkeys(notes)),
        dialect=selection.dialect,
        cues=edited.inserted,
    )


def ranking(selection: Selection, picks: Sequence[Pick]) -> tuple[Choice, ...]:
    return tuple(
        Choice(
            pick.cue.name,
            "subject" if pick.place == "subject" or pick.cue.channel in ("face", "body") else "context",
            pick.place,
            relevance(pick.cue, selection.target, selection.gamma),
            pick.cue.valence,
            pick.cue.arousal,
            pick.cue.channel,
            tuple(cue.name for cue in pick.alternatives),
        )
        for pick in picks
    )


def _allowed(reading: Reading, picks: Sequence[Pick], settings: Settings) -> tuple[list[Pick], list[str]]:
    """The picks that the switches let through and the prompt lacks, and notes on the others."""
    written = f" {' '.join(word.lower for word in reading.words).replace('-', ' ').replace('_', ' ')} "
    allowed, left_out = [], defaultdict(list)
    for pick in picks:
        if f" {' '.join(words_of(pick.cue.name))} " in written and not pick.at_start:
            left_out["Already in the prompt"].append(pick.cue.name)
        elif pick.place == "stimulus" and not settings.context_words:
            left_out["Context words are switched off"].append(pick.cue.name)
        elif pick.cue.channel not in _FOR_THE_SUBJECT and not settings.phrases:
            left_out["Phrases are switched off"].append(pick.cue.name)
        else:
            allowed.append(pick)
    return allowed, [f"{reason}: {', '.join(names)}." for reason, names in left_out.items()]


def _edits(reading: Reading, picks: list[Pick], dialect: str, weight: float) -> tuple[list[Edit], list[str]]:
    if not reading.syntax.fields.descriptions:
        return [], ["The JSON has no description to add words to."]
    if dialect in ("phrases", "tags"):
        return keyword_edits(reading, picks, dialect, weight)
    adjectives = [pick for pick in picks if pick.is_kept and pick.place == "subject" and reading.subject]
    edits, notes = keyword_edits(reading, adjectives, "phrases", 1)
    if weight != 1:
        notes.append(f"No weight is written in the {dialect} dialect, whose encoders would read it as text.")
    return edits + sentence_edits(reading, [pick for pick in picks if pick not in adjectives], dialect), notes


def _merged(insertions: list[Edit], removals: list[Edit]) -> list[Edit]:
    """An insertion inside words that are taken out moves to where they began."""

    def moved(edit: Edit) -> Edit:
        for removal in removals:
            if removal.start < edit.start < removal.end:
                return replace(edit, start=removal.start, end=removal.start)
            if removal.start == edit.start and edit.pieces[-1] == ", ":  # "a sad, very happy owl" leaves no comma
                return replace(edit, pieces=(*edit.pieces[:-1], " "))
        return edit

    return [*map(moved, insertions), *removals]


def _reading_notes(reading: Reading, dialect: str) -> Iterator[str]:
    if dialect != "edit":  # an instruction need name no subject, and may be empty
        yield from reading.notes


def _clash_note(
    reading: Reading, clash: Clash, removal: Removal | None, selection: Selection, settings: Settings
) -> str:
    if not settings.replace_clashes:
        outcome = "It stays unless replacing clashes is switched on."
    elif removal:
        outcome = f"Taken out: {quoted(reading.text(removal.words[0], removal.words[-1]))}."
    else:
        outcome = "It stays, since the prompt would not be whole without it."
    words = quoted(reading.text(clash.first, clash.last))
    return f"{words} clashes with the target ({selection.target.label}). {outcome}"
