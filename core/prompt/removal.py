"""How to take some words out of a prompt so that what is left is English.

a very happy, smiling owl        an adjective goes with its adverbs and one comma
1girl, (smile:1.2), rain         a clause goes whole, with its brackets
a man with a big smile           so does the phrase that "with" opens
a girl screaming with joy        and a participle, with what completes it
A man smiles at a child.         a verb that needs its object becomes "looks"
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .editing import Edit
from .phrases import ends_clause, heads_a_phrase, is_noun, opens_clause, phrase_at
from .pipeline import Word
from .reading import Reading

_FEELING_NOUNS = (
    *("joy", "delight", "excitement", "laughter", "glee", "happiness", "rage", "anger", "fear", "terror"),
    *("pain", "horror", "sadness", "pride", "tears", "frustration", "agony", "despair", "confidence"),
)
_FACE_NOUNS = ("face", "faces", "expression", "expressions", "look", "lips", "cheeks", "eyes", "mood", "atmosphere")
_LOOK = {"VBZ": "looks", "VBP": "look", "VBD": "looked", "VBG": "looking"}
_JOINER = re.compile(r" *(?:,? ?(?:and|but|yet)\b|,)? *")
_JOINER_BEFORE = re.compile(r"(?:,|,? (?:and|but|yet))? *\Z")
_CLOSER = re.compile(r" *(?:: *[\d.]+ *)?[)\]]")  # ":1.2)"


@dataclass(frozen=True)
class Removal:
    words: range
    instead: str = ""


def removal_of(reading: Reading, first: int, last: int) -> Removal | None:
    """None if the words cannot go: they are the subject's noun, an option of a choice, or a sentence's only verb."""
    words = reading.words
    found = _adjective(words, first, last) or _noun_phrase(words, first, last) or _verb(reading, first, last)
    if found is None and opens_clause(words, first) and ends_clause(words, last):
        found = Removal(range(first, last + 1))
    if found is None or any(each.head in found.words for each in filter(None, (reading.subject, *reading.characters))):
        return None
    start, end = words[found.words[0]].start, words[found.words[-1]].end
    removed = reading.prompt[start:end]
    is_in_a_choice = any(map(reading.syntax.atom_at, (start, end)))
    splits_brackets = removed[0].isalnum() and any(removed.count(a) != removed.count(b) for a, b in ("()", "[]", "{}"))
    return None if is_in_a_choice or splits_brackets else found


def removal_edits(reading: Reading, removals: Sequence[Removal]) -> list[Edit]:
    """Neighbours go as one, with the single comma, "and" or space that would be left stranded."""
    words, prompt = reading.words, reading.prompt
    edits = [Edit(*reading.span(each.words[0], each.words[-1]), (each.instead,)) for each in removals if each.instead]
    runs: list[tuple[range, int, int]] = []  # words, and their offsets with any brackets round them
    for run in sorted((each.words for each in removals if not each.instead), key=lambda run: run.start):
        start, end = _with_brackets(prompt, words[run[0]].start, words[run[-1]].end)
        if runs and (start < runs[-1][2] or _JOINER.fullmatch(prompt, runs[-1][2], start)):
            earlier, start, earlier_end = runs.pop()
            run = range(earlier.start, max(earlier.stop, run.stop))
            start, end = _with_brackets(prompt, start, max(earlier_end, end))
        runs.append((run, start, end))
    return edits + [Edit(*_with_joiner(reading, *each)) for each in runs]


def _adjective(words: Sequence[Word], first: int, last: int) -> Removal | None:
    """An adjective before a noun, or an adverb."""
    if words[last].lower.endswith("ly") and words[last].tag == "RB":
        return Removal(range(first, last + 1))
    if words[last].tag in ("VBZ", "VBP", "VBD", "NNS") or (heads_a_phrase(words, last) and ends_clause(words, last)):
        return None
    for at in range(last + 1, min(last + 7, len(words))):
        if heads_a_phrase(words, at):
            if words[at].lower in _FACE_NOUNS:  # "a happy face" goes whole
                return _noun_phrase(words, at, at)
            if phrase_at(words, at, animate=False).first > first:
                return None
            while first and words[first - 1].tag == "RB":
                first -= 1
            return Removal(range(first, last + 1))
    return None


def _noun_phrase(words: Sequence[Word], first: int, last: int) -> Removal | None:
    if not is_noun(words[last]):
        return None
    first = min(first, phrase_at(words, last, animate=False).first)
    last = _completed(words, last)
    before = words[first - 1].lower if first else ","
    if opens_clause(words, first) and ends_clause(words, last):
        return Removal(range(first, last + 1))
    if before in ("with", "wearing", "in", "of"):
        goes_on = last + 1 < len(words) and words[last + 1].lower == "and"  # "with a smile and a hat"
        return Removal(range(first if goes_on else first - 1, last + 1))
    return Removal(range(first, last + 1)) if before in ("and", ",") and ends_clause(words, last) else None


def _verb(reading: Reading, first: int, last: int) -> Removal | None:
    words, sentence = reading.words, reading.sentence_of(first)
    while first and words[first - 1].tag == "RB":
        first -= 1
    tag, last = words[last].tag, _completed(words, last)
    following = words[last + 1].lower if last + 1 < len(words) else "."
    if following == "at" and tag in _LOOK:
        return Removal(range(first, last + 1), _LOOK[tag])
    is_predicate = tag in ("VBZ", "VBP", "VBD") or (first > 0 and words[first - 1].lower in ("is", "are", "looks"))
    if not is_predicate or following == "and" or (first > 0 and words[first - 1].lower == "and"):
        return Removal(range(first, last + 1))
    says_nothing_else = following in ".!" and first - sentence.start <= 3 and sentence.start > 0  # "She is happy."
    return Removal(sentence) if says_nothing_else else None


def _completed(words: Sequence[Word], last: int) -> int:
    """Past "broadly", "with joy", "on her face" and "streaming down her cheeks"."""
    while last + 1 < len(words) and words[last + 1].tag == "RB" and words[last + 1].lower.endswith("ly"):
        last += 1
    for at in range(last + 2, min(last + 6, len(words))):
        if words[at - 1].text in ",." or words[at - 1].lower == "and":
            break
        if words[at].lower in _FEELING_NOUNS + _FACE_NOUNS and words[at - 1].tag in ("IN", "PRP$", "JJ", "DT"):
            return at
    return last


def _is_joiner(word: Word) -> bool:
    return word.lower in (",", "and", "but", "yet")


def _with_joiner(reading: Reading, run: range, start: int, end: int) -> tuple[int, int]:
    words, prompt = reading.words, reading.prompt
    before = words[run.start - 1] if run.start else None
    after = words[run.stop] if run.stop < len(words) else None
    follows_list = before is not None and _is_joiner(before)
    ends_list = after is None or after.text in ".!?" or (follows_list and not _is_joiner(after))
    if follows_list and ends_list:  # "rain, smile" and "a tall, happy man"
        joiner = _JOINER_BEFORE.search(prompt, max(0, start - 8), start)
        return joiner.start() if joiner else start, end
    opens_list = before is None or follows_list or before.tag in ("DT", "PRP$", "IN", "CD") or before.text in ".!?"
    if opens_list or (after is not None and after.lower == "and"):
        joiner = _JOINER.match(prompt, end)
        return start, joiner.end() if joiner else end
    return len(prompt[:start].rstrip(" ")), end


def _with_brackets(prompt: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span over the brackets that hold nothing else: "(smiling:1.2)"."""
    while True:
        left = len(prompt[:start].rstrip(" ")) - 1
        closer = _CLOSER.match(prompt, end)
        if left < 0 or prompt[left] not in "([" or prompt[left - 1 : left] == "\\" or not closer:
            return start, end
        start, end = left, closer.end()
