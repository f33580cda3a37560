"""Cut a masked prompt into segments (tags and clauses) and tokens, leaving out artist credits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from ...lexicon.wordnet import word_lists
from .cues import cues
from .nouns import descriptors, is_first_name, is_modifier, is_name_word, word_class

_SEGMENT = re.compile(
    r"""(?: [^,;.!?|:\n—–，。、；•]+
        | (?<=\d)[.,](?=\d) | (?<=\w):(?=\w)
        | (?<=\b[a-z])\.(?!\s+(?:an?|the)\b)(?<!\d\ [kds]\.)(?<!['’]s\.)(?<!&\ d\.)(?<!&d\.)
        | (?<=\b(?:mr|dr|st|ms|mt|vs|jr))\. | (?<=\bmrs)\.
    )+""",
    re.VERBOSE | re.IGNORECASE,
)
# Some tools re-space a prompt, so "t - shirt" and "1 9 2 0 s" are one word each.
_TOKEN = re.compile(
    r"""[a-z]+(?![\w'’+-]|\ -)
    | (?:\d(?:\ \d\b)*(?:\ (?:[dks]|mm|th|st|nd)\b|(?<!\w\w)\b) | (?<!_)_*[^\W_]\w*(?<!_))
      (?:(?:[-+] | \ -\ | (?<=\d)[.,:](?=\d) | ['’](?=(?:t|ve|ll|re|d|m)\b) | (?<=\b[odl])['’]) \w+)*
    | ['’]\ ?s\b | (?<=s)['’] | "+ | \*{5,} | &""",
    re.VERBOSE | re.IGNORECASE,
)
_DASH = re.compile(r"(?<=\w\w) - (?=\w)")
_DASH_BEFORE_ARTICLE = re.compile(r" - (?=(?:an?|the|by) (?!-))")
_CREDIT = re.compile(r"\b(?:by|in (?:the )?(?:art ?)?style of|style of|(?:trending|featured) (?:on|in|at))\b")
_RESUMPTION = re.compile(r" of (?:an?|one|two) ")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_OPENERS = cues("determiners", "numbers") | {"of"}
_CREDITED = cues("credit_verbs", "media")
_DETERMINERS = cues("determiners")
_NOT_ARTISTS = frozenset({"day", "night", "candlelight", "moonlight", "firelight"})
_LINKS = cues("links", "intensifiers")


class Tokens(NamedTuple):
    """A run of tokens, column by column."""

    texts: list[str]
    words: list[str]
    """The texts in lower case."""
    spans: list[tuple[int, int]]


@dataclass(frozen=True)
class Segments:
    prompt: str
    text: str
    """The mask, with credits blanked and dashes turned into bars."""
    lower: str
    spans: list[tuple[int, int]]
    """Every segment, credits included."""

    def words(self) -> tuple[str, ...]:
        return tuple(_WORD.findall(self.lower))

    def word_spans(self) -> Iterator[tuple[str, int, int]]:
        return ((match[0], *match.span()) for match in _WORD.finditer(self.lower))

    def tokens(self, start: int, end: int) -> Tokens:
        matches = list(_TOKEN.finditer(self.text, start, end))
        spans = [match.span() for match in matches]
        joined = "\n".join([match[0] for match in matches]).replace(" ", "").replace("’", "'")
        texts = joined.split()
        if "*" in joined:
            texts = [
                _wildcard_noun(self.prompt[a:b]) if t[0] == "*" else t for t, (a, b) in zip(texts, spans, strict=True)
            ]
            joined = "\n".join(texts)
        return Tokens(texts, joined.lower().split(), spans)

    def has_aside(self, offset: int) -> bool:
        """Whether escaped parentheses follow the word that ends at `offset`."""
        return "~" in self.text[offset : offset + 2]

    def clause_end(self, offset: int) -> int:
        """The end of the segment at `offset`, or of a later one if its noun comes after a comma."""
        at = max(bisect_right(self.spans, (offset, len(self.text))) - 1, 0)
        for start, end in self.spans[at : at + 8]:
            tail = self.lower[max(start, offset, end - 60) : end].split()
            if self.text[end : end + 1] != "," or not tail or not _awaits_noun(tail, True):
                return end
        return self.spans[at][1]

    def clauses(self) -> Iterator[Tokens]:
        """The segments' tokens, with "a tall, thin man" kept in one piece."""
        held: list[Tokens] = []
        added, waiting = descriptors(), False
        for start, end in self.spans:
            tokens = self.tokens(start, end)
            words = tokens.words
            if not words:
                continue
            if held:
                listed = held[-1].words[-1] in added and words[0] in added
                phrase = len(words) > 1 and " ".join(words) in added
                if phrase or words[0] in _OPENERS or not (waiting or listed):
                    yield _join(held)
                    held = []
            comma = self.text[end : end + 1] in (",", "!")
            waiting = comma and _awaits_noun(words, bool(held))
            held.append(tokens)
            if not (waiting or (comma and words[-1] in added)):
                yield _join(held)
                held = []
        if held:
            yield _join(held)


def _wildcard_noun(wildcard: str) -> str:
    """`__nature/wild_animals__` is read as "animals", and `__people/jobs__` as "people"."""
    words: list[str] = _WORD.findall(wildcard.partition("(")[0])
    creatures = [word for word in words if word_class(word.lower()) in ("person", "animal")]
    return (creatures or words or [","])[-1]


def _join(parts: list[Tokens]) -> Tokens:
    if len(parts) == 1:
        return parts[0]
    texts = list(chain.from_iterable([",", *part.texts] for part in parts))[1:]
    spans = list(chain.from_iterable([(part.spans[0][0],) * 2, *part.spans] for part in parts))[1:]
    return Tokens(texts, [text.lower() for text in texts], spans)


def _awaits_noun(words: list[str], opened: bool) -> bool:
    if not is_modifier(words[-1]):  # "a round, brown plate"
        own = [word for word in words[-4:] if word not in descriptors()]
        after_article = own[-2] in ("a", "an") if len(own) > 1 else opened
        return after_article and words[-1] in word_lists()["adjectives"] and word_class(words[-1]) != "person"
    for word in reversed(words):
        if word in _OPENERS or word.isdigit() or word == "'s":
            return True
        if word not in _LINKS and not is_modifier(word):
            return False
    return opened


def read_segments(prompt: str, mask: str, keep_credits: bool = False) -> Segments:
    lower = mask.lower()
    if len(lower) != len(mask):  # "İ" grows when lower-cased.
        lower = "".join(character.lower()[0] for character in mask)
    if " - " in mask:
        # A prompt with capitals was not re-spaced, so its spaced hyphens are dashes.
        mask = (_DASH_BEFORE_ARTICLE if lower == mask else _DASH).sub(" | ", mask)
    spans = [match.span() for match in _SEGMENT.finditer(mask)]
    if keep_credits or not ("by " in lower or "style of" in lower or "trending" in lower):
        return Segments(prompt, mask, lower, spans)
    text, small, done, crediting = [], [], 0, False
    for start, end in spans:
        cut = _credit_start(lower, start, end)
        if crediting and cut == end and _is_further_name(mask[start:end]):
            cut = start
        crediting = cut < end
        if crediting:
            # "a painting by Turner of a ship" goes on after the credit.
            resumed = _RESUMPTION.search(lower, cut + 10, end) if lower.startswith("by", cut) else None
            stop = resumed.start() if resumed else end
            text += [mask[done:cut], " " * (stop - cut)]
            small += [lower[done:cut], " " * (stop - cut)]
            done = stop
    return Segments(prompt, "".join(text) + mask[done:], "".join(small) + lower[done:], spans)


def _credit_start(lower: str, start: int, end: int) -> int:
    """Where the segment's credit begins, or `end` if it has none."""
    for match in _CREDIT.finditer(lower, start, end):
        if match[0] != "by":
            return match.start()
        before = lower[max(start, match.start() - 30) : match.start()].split()[-1:]
        after = _WORD.findall(lower, match.end(), min(end, match.end() + 40))[:2]
        if not after or (after[0] in _DETERMINERS and before != ["art"]):
            continue
        if (before and before[0] in _CREDITED) or any(map(is_name_word, after)):
            return match.start()
        if not before and after[0] not in _NOT_ARTISTS:
            return match.start()
    return end


def _is_further_name(segment: str) -> bool:
    """Whether a segment that follows a credit goes on with the list of artists."""
    words = _WORD.findall(segment.lower())
    names = sum(is_name_word(word) or word == "and" or len(word) == 1 for word in words if word != "a")
    return bool(names) and (2 * names > len(words) or is_first_name(words[0]) or segment.istitle())
