"""Find what stirs the subject: a cause if the prompt gives one, and otherwise the place."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .content import DETERMINERS, STYLES, is_content
from .cues import cues
from .nouns import is_modifier, word_class
from .segments import Segments
from .subject import Subject, opening_of

_REACH = 600  # characters after the subject


def _any_of(*titles: str) -> str:
    """A regular expression for the cues, longest first."""
    return "|".join(sorted(cues(*titles), key=lambda cue: (-len(cue), cue)))


_CAUSES = cues("causes")
_CAUSE_WORDS = cues("reactions") | {cue.split()[-2 if cue.endswith((" of", " to")) else -1] for cue in _CAUSES} | {"as"}
_CAUSE = re.compile(
    rf"(?<![\w-])(?:(?:{_any_of('causes')})|as(?= (?:an?|the|his|her|its|their) \w+ (?!as\b|is\b)\w+[^s\W]s\b))(?= +\w)"
    rf"|\b(?:{_any_of('reactions')}) +(?P<link>by|at|of|over|about|from)(?= +\w)"
)
_PLACE = re.compile(rf"(?<![\w-])(?<!- )(?:{_any_of('place_prepositions')})(?= +\w)")
_ENDS = cues("prepositions", "clause_words", "pronouns")
_LINKS = cues("links")


@dataclass(frozen=True)
class Stimulus:
    """Character offsets: the phrase is `start:end`; adjectives go in at `opening`, if anywhere."""

    start: int
    opening: int | None
    end: int


def find_stimulus(segments: Segments, subject: Subject, words: tuple[str, ...]) -> Stimulus | None:
    regions = ((subject.end, subject.end + _REACH), (max(0, subject.start - _REACH), subject.start))
    if not _CAUSE_WORDS.isdisjoint(words):
        for region in regions:
            if match := _CAUSE.search(segments.lower, *region):
                end = _clause_end(segments, subject, match.end())
                tokens = segments.tokens(match.end(), end)
                if tokens.spans:
                    head = _noun(tokens.words)
                    opening = None if head is None else tokens.spans[opening_of(tokens.words, 0, head)][0]
                    end = match.end() + len(segments.text[match.end() : end].rstrip())
                    return Stimulus(match.start("link" if match["link"] else 0), opening, end)
    fallback = None
    for region in regions:
        for match in _PLACE.finditer(segments.lower, *region):
            tokens = segments.tokens(match.end(), _clause_end(segments, subject, match.end()))
            head = _noun(tokens.words)
            if (
                head is None
                or (match[0] == "by" and tokens.words[0] not in DETERMINERS)
                or tokens.words[head + 1 : head + 2] == ["style"]
            ):
                continue
            found = word_class(tokens.words[head])
            if found in ("scene", "object", "time") or (found in (None, "abstract") and fallback is None):
                opening = tokens.spans[opening_of(tokens.words, 0, head)][0]
                fallback = Stimulus(match.start(), opening, tokens.spans[head][1])
                if found in ("scene", "object", "time"):
                    return fallback
    return fallback


def _clause_end(segments: Segments, subject: Subject, offset: int) -> int:
    end = min(segments.clause_end(offset), offset + 200)
    return min(end, subject.start) if offset <= subject.start else end


def _noun(words: list[str]) -> int | None:
    """The index of the noun that ends the phrase with which `words` begin."""
    head = None
    for at, word in enumerate(words):
        if word in _ENDS or (head is not None and (word in DETERMINERS or word in _LINKS)):
            break
        if head is not None and word.endswith(("ing", "ed")) and is_modifier(word):
            break
        if at == 0 and word.endswith("ing") and len(words) > 1 and words[1] in DETERMINERS:
            continue  # "after losing his dog"
        if is_content(word):
            head = at
        elif word in STYLES and word_class(word) != "scene" and at == len(words) - 1:
            return None  # "in high detail"
    return head
