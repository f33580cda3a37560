"""Find the subject's noun in its phrase, and the place where adjectives go."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...errors import EpigError, quoted
from ...lexicon.wordnet import noun_class
from .cues import cues
from .kinds import Kind, kind_of
from .nouns import ANIMATE, CONCRETE, is_first_name, is_modifier, word_class
from .parser import Parse
from .phrases import DETERMINERS, MAX_WORDS, MEDIA, PREPOSITIONS, STYLES, Phrase, Rank, is_content
from .segments import Segments

_COUNT_TAG = re.compile(r"\b(?:[1-9]\+?|multiple[ _])(?:girl|boy|other|woman|women|man|men)s?\b(?!-)")
_MODIFYING = frozenset({"compound", "amod", "nmod", "poss", "npadvmod", "nummod", "advmod", "det"})
_LEADING = cues("determiners", "numbers", "postdeterminers")
_NUMBERS = cues("numbers")
_UNITS = cues("units")
_LINKS = cues("links")
_POSSESSIVES = ("'s", "'")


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
    head = _head(phrase, parse)
    return _subject(phrase, head, parse, segments)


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
            stop = next((at for at in inside[1:] if words[at] in PREPOSITIONS), inside[-1] + 1)
            while start and stop - start < MAX_WORDS and words[start] not in _LEADING and _joins(words, start - 1):
                start -= 1
            return Phrase(clause, start, min(stop, start + MAX_WORDS), Rank.CERTAIN)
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
        return word in _POSSESSIVES  # Otherwise a verb: "a man walking dogs".
    return word in _LEADING or word in STYLES or word.isdigit() or is_modifier(word) or is_content(word)


def named_subject(phrase: Phrase, parse: Parse, segments: Segments) -> Subject:
    return _subject(phrase, phrase.stop - 1, parse, segments)


def _head(phrase: Phrase, parse: Parse) -> int:
    words = phrase.clause.words[phrase.start : phrase.stop]
    content = [at for at, word in enumerate(words) if is_content(word)]
    if not content:
        return phrase.stop - 1
    head = content[0]
    while head + 1 < len(words) and _continues(words, head, parse):
        later = next((at for at in content if at > head), None)
        if later is None or _ends_between(words, head, later):
            break
        head = later
    if word_class(words[head]) == "body":  # "a woman's face" is about the woman.
        head = next((at for at in reversed(content) if at < head and word_class(words[at]) in ANIMATE), head)
    return phrase.start + head


def _continues(words: list[str], at: int, parse: Parse) -> bool:
    """Whether the noun phrase goes on after word `at`."""
    following = words[at + 1]
    if following in _POSSESSIVES or noun_class(f"{words[at]}_{following}") in CONCRETE:
        return True
    if is_first_name(words[at]) and is_content(following) and not parse.tags[at + 1].startswith("V"):
        return True
    if parse.labels[at] in _MODIFYING and parse.heads[at] > at:
        return True
    if not parse.tags[at].startswith("N") and word_class(words[at]) not in ANIMATE:
        return True
    return word_class(following) in ("person", "animal") and not following.endswith("s")


def _ends_between(words: list[str], head: int, later: int) -> bool:
    """Prompts run phrases together with no comma: "cute girl portrait blonde hair"."""
    between = words[head + 1 : later]
    if not between or between[0] in _POSSESSIVES or word_class(words[later]) == "person":
        return False
    if word_class(words[head]) in ANIMATE:
        return not (between[0].endswith("ed") or between[0] in ("style", "like"))
    return words[0] not in DETERMINERS and between[0] in MEDIA and word_class(words[head]) in CONCRETE


def opening_of(words: list[str], start: int, head: int) -> int:
    """The word before which adjectives go: after articles, numbers, possessives and superlatives."""
    at = start
    while at < head and (words[at] in _LEADING or words[at].isdigit() or words[at][0] == '"'):
        if words[at + 1] in _UNITS and (words[at] in _NUMBERS or words[at].isdigit()):
            break
        at += 1
    for later in range(at, head):
        if words[later] in _POSSESSIVES and noun_class(f"{words[later - 1]}'s_{words[head]}") is None:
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
    kind = kind_of(phrase, head, parse, segments)
    return Subject(spans[start][0], spans[opening][0], *spans[head], kind, is_tag)
