"""List the noun phrases that could hold the subject, looking past media, framing and quantities."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from .content import DETERMINERS, MEDIA, content_of, is_foreign, is_style, styled
from .cues import cues
from .framing import COPULAS, STOPS, announces, frames, is_pictorial, leads_by_verb
from .nouns import CONCRETE, descriptors, is_modifier, verb_stem, word_class
from .segments import Segments, Tokens

MAX_WORDS = 24
MAX_CLAUSES = 40
PRONOUNS = cues("subject_pronouns")
_SHOWING = cues("showing")
_REQUESTS = cues("requests")
_DEPICTABLE = cues("depictable")
_PLACES = cues("prepositions")
_OPENINGS = frozenset({"there", "here", "this", "it", "these"})

Role = Literal["main", "shown", "frame", "setting", "backdrop", "attached"]
"""What the grammar says of a phrase. In "in May, a cat photo of a dog on a rug" come a setting, a frame,
what is shown and what is attached to it. A backdrop follows only a medium: "a photo in a forest"."""


class Phrase(NamedTuple):
    """Words `start:stop` of a clause, with the indices of those that could be the subject's noun."""

    clause: Tokens
    start: int
    stop: int
    content: list[int]
    role: Role = "main"
    clause_index: int = 0
    frame: str = ""
    """The word before the "of" that led to the phrase."""

    def window(self) -> list[str]:
        """The phrase and two more words, which tell the parser "a dog walks" from "dog walks"."""
        return [text.replace("_", "-") for text in self.clause.texts[self.start : self.stop + 2]]

    def added(self) -> list[int]:
        """Where in the window EPIG's kind of adjective stands, with its comma, before any noun."""
        words = self.clause.words[self.start : self.content[0]]
        known = descriptors()
        if known.isdisjoint(words):
            return []
        return [at for at, word in enumerate(words) if word in known or (word == "," and words[at - 1] in known)]


def phrases(segments: Segments) -> Iterator[Phrase]:
    """Every candidate, in the order written."""
    written = (clause for clause in segments.clauses() if not _is_added(clause.words))
    for index, clause in enumerate(islice(written, MAX_CLAUSES)):
        if not is_foreign(clause.words):
            yield from _in_clause(clause, index)


def _is_added(words: list[str]) -> bool:
    """Whether a clause is one of EPIG's phrases, or a run of its adjectives."""
    added = descriptors()
    return " ".join(words) in added or (words[0] in added and all(word in added or word == "," for word in words))


def _in_clause(clause: Tokens, index: int) -> Iterator[Phrase]:
    """Walk from phrase to phrase, keeping track of the role that the next one has."""
    words = clause.words
    if words[0] in PRONOUNS and len(words) > 1:
        yield Phrase(clause, 0, 1, [0], "main", index)
        return
    skip = styled(words[: 4 * MAX_WORDS])
    start, frame, only_media = _skip_opening(words), "", False
    role: Role = "setting" if _is_participial(words) else "main"
    start += role == "setting"
    while start < min(len(words), 3 * MAX_WORDS):
        stop = _phrase_end(words, start, skip)
        following = words[stop] if stop < len(words) else ""
        content = content_of(words, start, stop, skip)
        last = words[stop - 1] if stop > start else ""
        if following in _SHOWING and frames(words, start, stop, content, skip):
            nouns = [*content, stop - 1] if last in _DEPICTABLE else content
            if nouns:
                yield Phrase(clause, start, stop, nouns, "frame", index)
            start, frame = stop + 1, last or frame or following
            if role == "main" or last in MEDIA or following != "of":
                role = "shown"
            continue
        if not (last in MEDIA and following == "from" and not content and stop + 2 < len(words)):
            content = _with_last_nouns(words, start, stop, content, skip)
        empty = not content or announces(words, content, following)
        pictorial = is_pictorial(words, stop, content) if content else not MEDIA.isdisjoint(words[start:stop])
        if content and words[start] != "no":
            leads = following and (empty or (pictorial and leads_by_verb(words, content[-1], stop)))
            yield Phrase(clause, start, stop, content, "frame" if leads else role, index, frame)
            whole = words[start] in DETERMINERS and following not in ("of", "between")
            settled = whole or any(word_class(words[at]) in CONCRETE for at in content)
            if role in ("main", "shown") and settled and not (empty or pictorial):
                return
        only_media = pictorial or (empty and only_media)
        leads_on = following in ("with", "from", "as", "for", "between") and empty and bool(last)
        frame = last if leads_on and last in ("portrait", "selfie") else frame if empty else ""
        relative = following in ("where", "there") or (following == "which" and not last)
        if leads_on or relative or (following in COPULAS and (empty or role == "setting") and last):
            role = "main"
        elif only_media:
            role = "backdrop" if following in _PLACES else "shown"
        elif following in STOPS:
            role = "attached" if content and role in ("main", "shown") else "setting"
        elif content:  # A new article with no preposition: "in the rain a courier runs".
            role = "main" if role == "setting" and content[-1] == stop - 1 else "attached"
        start = stop + 1 if following in STOPS else max(stop, start + 1)
        if following in ("that", "which") and last and start < len(words) and words[start] not in STOPS:
            start += 1  # Its verb.


def _skip_opening(words: list[str]) -> int:
    """Pass over "there is" and "please draw me"."""
    if len(words) > 2 and words[0] in _OPENINGS and words[1] in COPULAS:
        return 2
    if len(words) > 1 and words[0] == "that":
        return 1
    start = 0
    while start < len(words) - 1 and words[start] in _REQUESTS:
        start += 1
    return start if words[start] in DETERMINERS else 0


def _is_participial(words: list[str]) -> bool:
    """Whether a clause only adds to another, as "casting a warm glow" does."""
    verb = words[0].endswith("ing") and not is_style(words[0]) and words[0] not in _SHOWING
    return verb and len(words) > 1 and words[1] in DETERMINERS and verb_stem(words[0]) is not None


def _phrase_end(words: list[str], start: int, skip: set[int]) -> int:
    end = min(len(words), start + MAX_WORDS)
    for at in range(start, end):
        word = words[at]
        if word in STOPS and at not in skip and not (word == "but" and at > start and is_modifier(words[at - 1])):
            return at
        if word in DETERMINERS and at > start and words[at - 1] not in DETERMINERS:
            return at
    return end


def _with_last_nouns(words: list[str], start: int, stop: int, content: list[int], skip: set[int]) -> list[int]:
    """Add nouns that are mostly something else: "a movie poster", "the train engine", "a white"."""
    article = start < stop and words[start] in DETERMINERS
    for at in range(start, stop):
        if words[at] not in _DEPICTABLE or at in skip:
            continue
        medium, final = words[at] in MEDIA, at > max(content, default=-1)
        before = word_class(words[content[-1]]) if content and final else None
        # "a dog logo" shows a dog.
        pictured = medium and (before in ("person", "animal") or (before in CONCRETE and content[-1] == at - 1))
        if (article or (medium and final)) and not pictured:
            return sorted([*content, at])
    last = stop - 1
    governs = stop < len(words) and words[stop] in DETERMINERS
    if not (content or governs) and article and last not in skip and not is_style(words[last]):
        return [last] if is_modifier(words[last]) and word_class(words[last]) and words[last - 1] not in MEDIA else []
    return content
