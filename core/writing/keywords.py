"""Writes cues as phrases or tags.

a SAD child in a room, TEARY DOWNCAST EYES, WEAK GRAY LIGHT
1girl, SAD, TEARS, LOOKING DOWN, solo, classroom, MUTED COLOR
an ANGRY father with LOWERED BROWS, and his SAD daughter with TEARY EYES, at a table, HARSH SIDE LIGHT
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...lexicon.cues import FEELING, Cue, as_keywords, inflect
from ..prompt import placement
from ..prompt.editing import Edit, Edited, Inserted, apply_edits
from ..prompt.phrases import Phrase, count_tag, ends_clause
from ..prompt.reading import Reading
from ..selection.choice import Pick

Pieces = tuple[str | Inserted, ...]
_WORD_FOLLOWS = re.compile(r" *\w")
_NEEDS_A_COMMA = re.compile(r"(?:very|really|extremely|incredibly|insanely|highly|\w+(?:ful|ing|ous|al|ed)ly)\b", re.I)


def wordings(cue: Cue, dialect: str, plural: bool = False) -> tuple[str, ...]:
    if dialect == "tags":
        return cue.tags
    return (as_keywords(inflect(cue.phrase, plural)) if plural else cue.name,)


def keyword_edits(reading: Reading, picks: Sequence[Pick], dialect: str, weight: float) -> tuple[list[Edit], list[str]]:
    """The edits, and notes on what could not be written as asked."""
    writer = _Writer(reading, dialect, weight)
    by_phrase: dict[Phrase, list[Pick]] = defaultdict(list)
    for pick in picks:
        if pick.about and pick.place != "stimulus" and pick.cue.channel in (FEELING, "face", "body"):
            by_phrase[pick.about].append(pick)
    writer.asides_fit = all(map(writer.takes_aside, by_phrase))
    for phrase, own in by_phrase.items():
        writer.describe(phrase, own, among_others=len(by_phrase) > 1)
    personal = [pick for own in by_phrase.values() for pick in own]
    rest = [pick for pick in picks if pick not in personal]
    writer.unplaced([pick for pick in rest if pick.place == "subject"], "the prompt has no subject")
    writer.describe_stimulus([pick for pick in rest if pick.place == "stimulus"])
    writer.describe_scene([pick for pick in rest if pick.place == "phrase"])
    return writer.edits, writer.notes


def insert_words(
    reading: Reading,
    adjectives: Iterable[str] = (),
    context: Iterable[str] = (),
    phrases: Iterable[str] = (),
    weight: float = 1.0,
) -> Edited:
    """Insert given words, with no strategy: on the subject, on the stimulus, and at the end."""
    subject = reading.subject and reading.subject.as_in_a_list()
    picks = [Pick(Cue(word, FEELING, 0.5, 0.5), "subject", subject) for word in adjectives]
    picks += [Pick(Cue(word, FEELING, 0.5, 0.5), "stimulus") for word in context]
    picks += [Pick(Cue(phrase, "atmosphere", 0.5, 0.5)) for phrase in phrases]
    return apply_edits(reading, keyword_edits(reading, picks, "phrases", weight)[0])


@dataclass
class _Writer:
    reading: Reading
    dialect: str
    weight: float
    asides_fit: bool = False  # whether every character's face can stand just after their noun
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    written: set[str] = field(default_factory=set)

    def describe(self, phrase: Phrase, picks: list[Pick], among_others: bool) -> None:
        """Adjectives go before the noun if they can. Face and posture follow its clause."""
        adjectives = self._inserted((pick for pick in picks if pick.place == "subject"), phrase)
        looks = [pick for pick in picks if pick.place == "phrase"]
        if self.dialect == "tags" or (phrase.is_tag and not looks):
            offset = placement.after_tag(self.reading, phrase.head if among_others else self._last_count_tag(phrase))
            self._clauses(offset, _listed(adjectives + self._inserted(looks)))
            return
        last = phrase.company[-1] if phrase.company else phrase
        clauses: list[Pieces] = []
        if adjectives and phrase.company:
            both = "both " if len(phrase.company) == 2 and not any(each.plural for each in phrase.company) else "all "
            clauses.append((both, *_listed(adjectives)))
        elif adjectives and not self._adjectives(phrase, adjectives, politely=bool(looks) and not among_others):
            shown = f" expression{'s' * phrase.plural}" if any(pick.cue.channel == "face" for pick in looks) else ""
            clauses.append((*_listed(adjectives), shown))
        if looks and (among_others or self._is_far(phrase)):
            self._aside(phrase, looks)
            looks = []
        clauses += [(each,) for each in self._inserted(looks, phrase)]
        self._clauses(placement.after_clause(self.reading, last.head), _joined(clauses))

    def describe_stimulus(self, picks: list[Pick]) -> None:
        stimulus = self.reading.stimulus
        if stimulus is None:
            self.unplaced(picks, "the prompt names no cause or place")
        elif picks:
            words = self._inserted(picks)
            if stimulus.opening is None or not self._before(stimulus.opening, words):
                self._clauses(placement.after_tag(self.reading, stimulus.last), _listed(words))

    def describe_scene(self, picks: list[Pick]) -> None:
        """At the end if they then fall within CLIP's first chunk, or else by the subject, or else at the start."""
        reading, pieces = self.reading, _listed(self._inserted(picks))
        end, subject = placement.end_of_scene(reading), reading.subject
        added = " ".join(edit.text for edit in (*self.edits, Edit(0, 0, pieces)))
        if not pieces or end is None or subject is None or placement.fits_first_chunk(reading, end, added):
            self._clauses(end, pieces)
            return
        after = placement.after_tag if self.dialect == "tags" else placement.after_clause
        by_subject = after(reading, self._last_count_tag(subject))
        if by_subject is None or not placement.scene_start(reading) < by_subject <= end:
            self._clauses(end, pieces)
        else:
            self._clauses(by_subject if placement.fits_first_chunk(reading, by_subject, "") else None, pieces)

    def unplaced(self, picks: list[Pick], reason: str) -> None:
        if picks:
            self.notes.append(f"Not inserted, because {reason}: {', '.join(pick.cue.name for pick in picks)}.")

    def _inserted(self, picks: Iterable[Pick], about: Phrase | None = None) -> list[Inserted]:
        plural = bool(about and about.plural)
        found = [
            Inserted(text, pick.cue.channel) for pick in picks for text in wordings(pick.cue, self.dialect, plural)
        ]
        if self.dialect != "tags":
            return found
        if not self.written:
            self.written.update(" ".join(word.lower for word in self.reading.words).replace("_", " ").split(" , "))
        new = list({each.text: each for each in found if each.text not in self.written}.values())
        self.written.update(each.text for each in new)
        return new

    def _is_far(self, phrase: Phrase) -> bool:
        """Whether another character stands between this one and the end of its clause, where its face would go."""
        end = placement.after_clause(self.reading, phrase.head) or 0
        rivals = (each for each in self.reading.characters if each.kind in ("person", phrase.kind))
        later = (each for each in rivals if each.head > phrase.head)
        return not phrase.company and any(self.reading.words[each.head].end <= end for each in later)

    def _last_count_tag(self, phrase: Phrase) -> int:
        """In "1girl, 1boy, park" words go after both, in the tags dialect."""
        words, at = self.reading.words, phrase.head
        while self.dialect == "tags" and at + 2 < len(words) and words[at + 1].text == "," and count_tag(words, at + 2):
            at += 2
        return at

    def _adjectives(self, phrase: Phrase, words: list[Inserted], politely: bool) -> bool:
        """`politely` declines where it would read badly, as in "Sad Children play outside"."""
        opening = self.reading.words[phrase.opening]
        is_capitalised_noun = opening.opens_sentence and opening.text[0].isupper() and opening.tag != "NNP"
        if phrase.is_tag or (politely and is_capitalised_noun):
            return False
        return self._before(phrase.opening, words)

    def _before(self, at: int, words: list[Inserted]) -> bool:
        reading, word = self.reading, self.reading.words[at]
        offset = placement.before_word(reading, at)
        if offset is None:
            return False
        if word.text[0].isupper() and word.opens_sentence:
            words = [replace(words[0], text=capitalised(words[0].text)), *words[1:]]
        previous = reading.prompt[offset - 1 : offset]
        before = " " if previous.isalnum() or previous in tuple(")]}>_") else ""
        self._insert(offset, before, _listed(words), ", " if _NEEDS_A_COMMA.match(word.text) else " ")
        return True

    def takes_aside(self, phrase: Phrase) -> bool:
        """Whether "with ..." can follow the noun. "A magician pulling a rabbit out of a hat" must stay whole."""
        words = self.reading.words
        if placement.after_word(self.reading, phrase.head) is None:
            return False
        if ends_clause(words, phrase.head):
            return True
        following = words[phrase.head + 1]
        return following.tag == "CC" or (phrase.joins_subject and following.tag == "IN" and following.lower != "with")

    def _aside(self, phrase: Phrase, picks: list[Pick]) -> None:
        """ " with lowered brows" after the noun, or after the clause with the noun said again."""
        reading, noun = self.reading, self.reading.text(phrase.head, phrase.head)
        looks = _listed(Inserted(inflect(pick.cue.phrase, phrase.plural), pick.cue.channel) for pick in picks)
        offset = placement.after_word(reading, phrase.head)
        if self.asides_fit and offset is not None:
            self._insert(offset, " with ", looks, "" if ends_clause(reading.words, phrase.head) else ",")
        else:
            is_name = (
                reading.words[phrase.head].tag == "NNP"
                and reading.words[phrase.first].tag not in ("DT", "PRP$")
                and phrase.head > 0
            )
            opening = f"{noun} with " if is_name else f"the {noun.lower()} with "
            self._clauses(placement.after_clause(reading, phrase.head), (opening, *looks))

    def _clauses(self, offset: int | None, pieces: Pieces) -> None:
        if not pieces:
            return
        if offset is not None:
            runs_on = _WORD_FOLLOWS.match(self.reading.syntax.mask, offset)  # "(a shop)| muted palette"
            self._insert(offset, ", ", pieces, "," if runs_on else "")
            return
        start = placement.scene_start(self.reading)
        rest = self.reading.prompt[start:].lstrip()
        opens_a_line = rest[:1] == "#" or not self.reading.words  # a comment, or "Negative prompt:"
        after = "" if rest[:1] in ("", ",", '"') and not self.reading.words else ",\n" if opens_a_line else ", "
        self._insert(start, "", pieces, after)
        self.edits.insert(0, self.edits.pop())  # before the adjectives of a subject that opens the prompt

    def _insert(self, offset: int, before: str, pieces: Pieces, after: str) -> None:
        """A weight multiplies the artist's at that spot, since ComfyUI's weights are absolute."""
        parentheses = self.reading.syntax.parentheses
        if self.weight != 1 and parentheses.broken is not None and offset > parentheses.broken:
            self.notes.append("Some words have no weight: ComfyUI ignores weights after an unpaired parenthesis.")
        elif self.weight != 1:
            pieces = ("(", *pieces, f":{round(self.weight * parentheses.weight_at(offset), 3):g})")
        self.edits.append(Edit(offset, offset, (before, *pieces, after)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _listed(words: Iterable[Inserted]) -> Pieces:
    return _joined([(word,) for word in words])


def _joined(clauses: Sequence[Pieces]) -> Pieces:
    return tuple(piece for clause in clauses for piece in (", ", *clause))[1:]
