"""The noun phrase around the subject's noun."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .content import DETERMINERS
from .cues import cues
from .nouns import ANIMATE, is_modifier, word_class
from .parser import Parse, parse
from .reading import own_words
from .segments import Tokens

MAX_WORDS = 24
_STOPS = cues("prepositions", "clause_words", "pronouns", "showing")
_HEADINGS = cues("headings")


class Phrase(NamedTuple):
    """A clause's words from `start` to the noun at `head`."""

    clause: Tokens
    start: int
    head: int

    def window(self) -> list[int]:
        """The indices of the words to parse. EPIG's own adjectives are left out, so that they change no parse."""
        own = (self.start + at for at in own_words(self.clause.words[self.start : self.head + 1]))
        return [*(at for at in own if at < self.head), self.head]


def widest_phrase(clause: Tokens, head: int) -> Phrase:
    """Back from the noun to its article, or to the word of grammar before it."""
    words, start = clause.words, head
    while start and head - start < MAX_WORDS:
        previous = words[start - 1]
        if words[start] in DETERMINERS and previous not in DETERMINERS:
            break
        # "a small but mighty dog" and "a hard to miss sign" are one phrase each.
        joins = previous == "but" or (previous == "to" and start > 2 and words[start - 3] in ("a", "an"))
        if previous in _STOPS and not (joins and start > 1 and is_modifier(words[start - 2])):
            break
        start -= 1
    if words[start] not in DETERMINERS:  # "masterpiece portrait young woman" opens at "young".
        start = max((at + 1 for at in range(start, head) if words[at] in _HEADINGS), default=start)
    return Phrase(clause, start, head)


def trimmed(found: Sequence[Phrase], pipeline: str) -> list[Phrase]:
    """The phrases less what the parser gives to another: "a photo reveals old sailors" opens at "old"."""
    windows = [phrase.window() for phrase in found]
    runs = [
        [phrase.clause.texts[at].replace("_", "-") for at in window]
        for phrase, window in zip(found, windows, strict=True)
    ]
    return list(map(_trim, found, windows, parse(runs, pipeline)))


def _trim(phrase: Phrase, window: list[int], parse: Parse) -> Phrase:
    words, head = phrase.clause.words, len(window) - 1
    for at in range(head - 1, 0, -1):
        governs = parse.heads[head] == at and parse.tags[at].startswith("V") and parse.tags[at - 1].startswith("N")
        other = words[window[at - 1]]
        # "a lamp and chair" are two things, but "a fire and ice dragon" is one.
        separate = (at == head - 1 or word_class(other) in ANIMATE) and not is_modifier(other)
        if governs or (words[window[at]] in ("and", "&") and parse.labels[head] == "conj" and separate):
            return phrase._replace(start=window[at] + 1)
    return phrase
