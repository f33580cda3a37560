"""Finds the words that name a maker or a LoRA instead of something in the picture."""

import re
from collections.abc import Iterator

from ...lexicon.wordnet import is_english, noun_class
from .fields import Span
from .lists import class_of, listed

_FIRST_NAMES = listed("first_names")
_KNOWN_WORDS = listed("media", "styles", "grammar")
_MADE = listed("credit_verbs", "media")
_NO_ARTIST = listed("not_artists")

_CLAUSE = re.compile(r"(?:[^,;!?\n.]|(?<=\b\w)\.|\.(?=\w))+")  # the stops of "j. c. leyendecker" end none
_CREDIT = re.compile(r"\b(?:by|(?:in (?:the )?)?(?:art ?)?style of|(?P<site>trending|featured) (?:on|in|at))\b", re.I)
# The description goes on: "a painting by Turner of a ship", "a fox by Monet at night", "by Picasso line drawing"
_RESUMPTION = re.compile(r" (?:of an?|of one|of two|at|in|on|with|during|under|black|line|ink|pencil|charcoal)\b")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_TRIGGER = re.compile(r"(?<![^,\n])\s*(?P<word>[A-Z][A-Z\d_]{2,})(?: style)?\s*(?=[,.\n]|$)")  # "ZORVIK, a goat"


def credits(mask: str) -> Iterator[Span]:
    """Such as "by greg rutkowski, artgerm and wlop", "in the style of Monet" or a trigger word in capitals."""
    if not mask.isupper():
        for match in _TRIGGER.finditer(mask):
            word = match["word"].lower()
            if not class_of(word) and not is_english(word) and word not in _KNOWN_WORDS:
                yield match.span()
    if not _CREDIT.search(mask):
        return
    credit: Span | None = None
    for clause in _CLAUSE.finditer(mask):
        if credit and _lists_more_names(clause[0]):
            credit = credit[0], clause.end()
            continue
        if credit:
            yield credit
        credit = _credit_in(mask, *clause.span())
    if credit:
        yield credit


def _credit_in(mask: str, start: int, end: int) -> Span | None:
    for match in _CREDIT.finditer(mask, start, end):
        before = _words(mask[max(start, match.start() - 30) : match.start()])[-1:]
        after = _words(mask[match.end() : min(end, match.end() + 40)])[:2]
        if not after or (after[0] in _NO_ARTIST and before != ["art"]):
            continue
        names_a_maker = match[0].lower() == "by" and (not before or before[0] in _MADE)
        if match["site"] or names_a_maker or any(map(_is_name, after)):
            resumed = _RESUMPTION.search(mask, match.end() + 3, end)
            return match.start(), resumed.start() if resumed else end
    return None


def _lists_more_names(clause: str) -> bool:
    words = _words(clause)
    names = sum(_is_name(word) or word == "and" or (len(word) == 1 and word != "a") for word in words)
    return bool(names) and (2 * names > len(words) or words[0] in _FIRST_NAMES or clause.istitle())


def _is_name(word: str) -> bool:
    """Whether a word is a known name, or no English word at all."""
    if word in _KNOWN_WORDS or not word.isalpha():
        return False
    return word in _FIRST_NAMES or noun_class(word) == "name" or not (class_of(word) or is_english(word))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
