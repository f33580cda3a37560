"""Find what stirs the subject: a cause if the prompt gives one, and otherwise the place."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .content import DETERMINERS, STYLES, is_content
from .cues import cues
from .nouns import is_modifier, verb_stem, word_class
from .segments import Segments
from .subject import Subject, opening_of
from .syntax import Span

_REACH = 400  # characters either side of the subject
_SENTENCE_END = re.compile(r"\w\w[.!?]\s")
_PLACE_FIT = {"scene": 4, "time": 3, "object": 2, "abstract": 1, None: 1}
_NOT_PLACES = cues("not_places")


def _any_of(*titles: str) -> str:
    """A regular expression for the cues, longest first."""
    return "|".join(sorted(cues(*titles), key=lambda cue: (-len(cue), cue)))


_CAUSES = cues("causes")
_CAUSE_WORDS = cues("reactions") | {cue.split()[-2 if cue.endswith((" of", " to")) else -1] for cue in _CAUSES} | {"as"}
_CAUSE = re.compile(
    rf"(?<![\w-])(?:(?:{_any_of('causes')})|as(?= (?:an?|the|his|her|its|their) \w+ (?!as\b|is\b)\w+[^s\W]s\b))(?= +\w)"
    rf"|\b(?:{_any_of('reactions')}) +(?P<link>by|at|of|over|about|from)(?= +\w)"
)
_PLACE_INITIALS = "".join(sorted({cue[0] for cue in cues("place_prepositions")}))  # To fail fast.
_PLACE = re.compile(rf"\b(?=[{_PLACE_INITIALS}])(?<!-)(?<!- )(?:{_any_of('place_prepositions')})(?= +\w)")
_ENDS = cues("prepositions", "clause_words", "pronouns")
_LINKS = cues("links")


@dataclass(frozen=True)
class Stimulus:
    """Character offsets: the phrase is `start:end`; adjectives go in at `opening`, if anywhere."""

    start: int
    opening: int | None
    end: int


def find_stimulus(segments: Segments, subject: Subject, words: tuple[str, ...]) -> Stimulus | None:
    """Look in the subject's sentence, first after the subject and then before it."""
    stop = _SENTENCE_END.search(segments.text, subject.end, subject.end + _REACH)
    start = max(0, subject.start - _REACH, segments.text.rfind(". ", 0, subject.start))
    regions = ((subject.end, stop.end() if stop else subject.end + _REACH), (start, subject.start))
    cause = None if _CAUSE_WORDS.isdisjoint(words) else _cause(segments, subject, regions)
    return cause or _place(segments, subject, regions)


def _cause(segments: Segments, subject: Subject, regions: tuple[Span, Span]) -> Stimulus | None:
    for region in regions:
        for match in _CAUSE.finditer(segments.lower, *region):
            end = _clause_end(segments, subject, match.end())
            tokens = segments.tokens(match.end(), end)
            head = _noun(tokens.words)
            if head is not None and tokens.words[head] in _NOT_PLACES:
                continue  # "smiling at the camera"
            if tokens.spans:
                opening = (
                    None if head is None else tokens.spans[opening_of(tokens.words, _skip_verb(tokens.words), head)][0]
                )
                return Stimulus(match.start("link" if match["link"] else 0), opening, tokens.spans[-1][1])
    return None


def _place(segments: Segments, subject: Subject, regions: tuple[Span, Span]) -> Stimulus | None:
    """A setting ("in a room") is preferred to a thing ("on a chair"), and that to anything else."""
    best, best_fit = None, 0
    for region in regions:
        for match in _PLACE.finditer(segments.lower, *region):
            tokens = segments.tokens(match.end(), _clause_end(segments, subject, match.end()))
            head = _noun(tokens.words)
            if head is None or tokens.words[head] in _NOT_PLACES or tokens.words[head + 1 : head + 2] == ["style"]:
                continue
            article = tokens.words[0] in DETERMINERS
            fit = _PLACE_FIT.get(word_class(tokens.words[head]), 0) if article or match[0] != "by" else 0
            if fit > best_fit and (article or fit > 1):
                opening = tokens.spans[opening_of(tokens.words, 0, head)][0]
                best, best_fit = Stimulus(match.start(), opening, tokens.spans[head][1]), fit
                if fit == _PLACE_FIT["scene"]:
                    return best
    return best


def _skip_verb(words: list[str]) -> int:
    """Where the noun phrase starts in "after losing his dog"."""
    return int(len(words) > 1 and words[0].endswith("ing") and words[1] in DETERMINERS)


def _clause_end(segments: Segments, subject: Subject, offset: int) -> int:
    end = min(segments.clause_end(offset), offset + 200)
    return min(end, subject.start) if offset <= subject.start else end


def _noun(words: list[str]) -> int | None:
    """The index of the noun that ends the phrase with which `words` begin."""
    head = None
    first = _skip_verb(words)
    for at, word in enumerate(words[first:], first):
        if word in _ENDS or (head is not None and (word in DETERMINERS or word in _LINKS)):
            break
        if head is not None and word.endswith(("ing", "ed")) and is_modifier(word):
            break
        if head is not None and word[-1] == "s" and words[first] in ("a", "an") and verb_stem(word):
            break  # "as a puppy licks"
        if is_content(word):
            head = at
        elif word in STYLES and word_class(word) != "scene" and at == len(words) - 1:
            return None  # "in high detail"
    return head
