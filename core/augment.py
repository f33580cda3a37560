"""Puts a selection into its prompt, and says what was left out and why."""

from dataclasses import dataclass

from ..errors import quoted
from ..lexicon.pool import words_of
from .emotion import Target
from .prompt.insertion import insert
from .prompt.roles import Roles
from .selection.select import Choice, Selection
from .settings import Settings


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
    descriptors: tuple[str, ...]  # those that were inserted
    spans: tuple[tuple[int, int], ...]  # where they stand in `enriched`
    ranking: tuple[Choice, ...]  # all that were chosen, inserted or not
    negative: str
    notes: tuple[str, ...]


def augment(roles: Roles, selection: Selection, settings: Settings) -> Enrichment:
    """Insert the descriptors."""
    weight, replace_clashes = settings.weight, settings.replace_clashes
    allowed = {"subject": True, "stimulus": settings.context_words, "phrase": settings.phrases}
    words: dict[str, list[str]] = {place: [] for place in allowed}
    left_out: dict[str, list[str]] = {}
    written = " ".join(roles.words)
    for choice in selection.choices:
        if _holds(written, choice.word):
            left_out.setdefault("Already in the prompt", []).append(choice.word)
        elif allowed[choice.place]:
            words[choice.place].append(choice.word)
        else:
            switch = "Phrases" if choice.place == "phrase" else "Context words"
            left_out.setdefault(f"{switch} are switched off", []).append(choice.word)
    replace = {clash.word: clash.replacement for clash in selection.clashes} if replace_clashes else {}
    insertion = insert(roles, words["subject"], words["stimulus"], words["phrase"], weight, replace)
    target = selection.target
    notes = [*roles.notes, *selection.notes, *insertion.notes]
    notes += [f"{reason}: {', '.join(listed)}." for reason, listed in left_out.items()]
    notes += [_clash_note(clash.word, replace.get(clash.word), target) for clash in selection.clashes]
    if insertion.text == roles.prompt:
        notes.append("Nothing was inserted, so the prompt is unchanged.")
    return Enrichment(
        roles.prompt,
        insertion.text,
        target.label,
        target.valence,
        target.arousal,
        target.dominance,
        roles.subject,
        roles.head,
        roles.animate,
        roles.stimulus,
        roles.context,
        insertion.placed,
        insertion.spans,
        selection.choices,
        selection.negative,
        tuple(dict.fromkeys(notes)),
    )


def _holds(text: str, descriptor: str) -> bool:
    """Whether the text has the descriptor as whole words, however they are joined."""
    if descriptor.partition(" ")[0].partition("-")[0] not in text:
        return False
    return f" {' '.join(words_of(descriptor))} " in f" {' '.join(words_of(text))} "


def _clash_note(word: str, replacement: str | None, target: Target) -> str:
    if replacement is None:
        outcome = "It stays unless replacing clashes is switched on."
    else:
        outcome = f"It was replaced by {quoted(replacement)}." if replacement else "It was taken out."
    return f"{quoted(word)} clashes with the target ({target.label}). {outcome}"
