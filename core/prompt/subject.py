"""Find the subject's noun in its phrase, and the place where adjectives go."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...errors import EpigError, quoted
from ...lexicon.wordnet import noun_class
from .content import DETERMINERS, STYLES, is_content
from .cues import cues
from .heads import POSSESSIVES, head_of
from .kinds import Kind, kind_of
from .nouns import is_modifier, word_class
from .parser import Parse
from .phrases import MAX_WORDS, Phrase, Rank
from .segments import Segments

_COUNT_TAG = re.compile(r"\b(?:[1-9]\+?|multiple[ _])(?:girl|boy|other|woman|women|man|men)s?\b(?!-)")
_LEADING = cues("determiners", "numbers", "postdeterminers")
_NUMBERS = cues("numbers")
_UNITS = cues("units")
_PREPOSITIONS = cues("prepositions")
_LINKS = cues("links")


@dataclass(frozen=True)
class Subject:
    """Character offsets: the phrase is `start:end`, and adjectives go in at `opening`."""

    start: int
    opening: int
    head_start: int
    end: int
    kind: Kind
    is_tag: bool


def count_tag(segments: Segments) -> Subject | None:
    """A booru tag such as `1girl`, which says what the subject is wherever it stands."""
    match = _COUNT_TAG.search(segments.lower)
    return Subject(match.start(), match.start(), *match.span(), "person", True) if match else None


def subject_of(phrase: Phrase, parse: Parse, segments: Segments) -> Subject:
    return _subject(phrase, head_of(phrase, parse, segments.prompt), parse, segments)


def named_phrase(segments: Segments, subject: str) -> Phrase:
    """The phrase that ends in the words that the artist gave as the subject."""
    wanted = re.findall(r"[^\W_]+", subject.lower())
    pattern = r"(?<![^\W_])" + r"[\W_]{1,8}".join(map(re.escape, wanted)) + r"(?![^\W_])"
    text = segments.prompt.lower() if "*" in segments.text else segments.lower
    matches = [*re.finditer(pattern, segments.lower), *re.finditer(pattern, text)] if wanted else []
    match = next(iter(matches), None) or (re.search(re.escape(wanted[0]), text) if _is_unspaced(wanted) else None)
    for clause in segments.clauses() if match else ():
        inside = [at for at, (a, b) in enumerate(clause.spans) if match and a < match.end() and b > match.start()]
        if inside:
            words, start = clause.words, inside[0]
            stop = next((at for at in inside[1:] if words[at] in _PREPOSITIONS), inside[-1] + 1)
            while start and stop - start < MAX_WORDS and words[start] not in _LEADING and _joins(words, start - 1):
                start -= 1
            stop = min(stop, start + MAX_WORDS)
            return Phrase(clause, start, stop, [stop - 1], Rank.CERTAIN)
    raise EpigError(
        f"The subject {quoted(subject)} is not in the prompt (quotations, comments and credits do not count). "
        "Type words from the prompt, or leave the subject empty to have it found."
    )


def _is_unspaced(words: list[str]) -> bool:
    """Whether this is one word of a script that has no spaces, such as Japanese."""
    return len(words) == 1 and words[0][0] >= "\u0e00"


def _joins(words: list[str], at: int) -> bool:
    """Whether word `at` belongs to the noun phrase that follows it."""
    word = words[at]
    if word in _LINKS:
        return at > 0 and is_modifier(words[at - 1])
    if word.endswith(("ing", "s")) and at and is_content(words[at - 1]):
        return word in POSSESSIVES  # Otherwise a verb: "a man walking dogs".
    return word in _LEADING or word in STYLES or word.isdigit() or is_modifier(word) or is_content(word)


def named_subject(phrase: Phrase, parse: Parse, segments: Segments) -> Subject:
    return _subject(phrase, phrase.stop - 1, parse, segments)


def opening_of(words: list[str], start: int, head: int) -> int:
    """The word before which adjectives go: after articles, numbers, possessives and superlatives."""
    at = start
    while at < head and (words[at] in _LEADING or words[at].isdigit() or words[at][0] == '"'):
        if words[at + 1] in _UNITS and (words[at] in _NUMBERS or words[at].isdigit()):
            break
        at += 1
    for later in range(at, head):
        if words[later] in POSSESSIVES and noun_class(f"{words[later - 1]}'s_{words[head]}") is None:
            return opening_of(words, later + 1, head)
    if words[at] == "most" and at + 2 <= head:
        return at + 2
    superlative = words[at].endswith("est") and at > start and words[at - 1] == "the" and not word_class(words[at])
    return at + 1 if superlative and at < head else at


def _subject(phrase: Phrase, head: int, parse: Parse, segments: Segments) -> Subject:
    words, spans = phrase.clause.words, phrase.clause.spans
    start = phrase.start
    if words[start] not in DETERMINERS:  # "masterpiece portrait young woman" opens at "young".
        for at in range(start, head):
            if words[at] in ("portrait", "photo", "photograph", "painting", "shot", "masterpiece", "quality"):
                start = at + 1
    opening = opening_of(words, start, head)
    bare = opening == 0 and head == len(words) - 1
    is_tag = "_" in words[head] or (bare and len(words) <= 2 and len(segments.spans) > 2)
    kind = kind_of(phrase, head, parse)
    return Subject(spans[start][0], spans[opening][0], *spans[head], kind, is_tag)
