"""Sort the tags of a list, in which the subject may follow its weather, setting, clothes or trigger words."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice

from .content import DETERMINERS, is_style
from .cues import cues
from .nouns import ANIMATE, descriptors, is_name_word, word_class
from .phrases import Phrase
from .segments import Segments

LONGEST_TAG = 6
SORTS = (
    *("nothing", "trigger", "style", "ambience", "abstract", "time", "quantity", "body", "clothing", "category"),
    *("things", "creatures", "unknown", "scene", "object", "name", "animal", "person"),
)
"""From the least like a subject to the most."""
INCIDENTAL = frozenset({"trigger", "style", "ambience", "body", "clothing", "category"})
"""A bare tag of these sorts is no thing or creature, whatever WordNet says: "angel wings", "male"."""
_PLURALS = {"scene": "things", "object": "things", "animal": "creatures"}
_LISTED = {
    word: sort
    for sort, title in (("ambience", "ambience"), ("category", "categories"), ("style", "finishes"))
    for word in cues(title)
}
# A LoRA's trigger word has inner capitals, digits, a short prefix or too few vowels: "m4rbl3", "ral-mold".
_TRIGGER = re.compile(r"[a-z][A-Z]|\d[a-zA-Z]|[a-zA-Z]\d|^[a-z]{2,4}[-_]|[^aeiouyAEIOUY\W]{4}")


def is_character_tag(phrase: Phrase, segments: Segments) -> bool:
    r"""Whether a tag is followed by its series, "saber \(fate\)", or is a name before its looks: "emilia, red hair"."""
    words, end = phrase.clause.words, phrase.clause.spans[-1][1]
    if phrase.content[-1] != len(words) - 1 or words[0] in DETERMINERS:
        return False
    if segments.text[end : end + 2].lstrip(" _")[:1] == "~":
        return True
    if len(words) > 2 or not is_name_word(words[-1]) or _TRIGGER.search(phrase.clause.texts[-1]):
        return False
    following = next(_own_tags(segments, end), "")
    return word_class(following.replace("_", " ").rpartition(" ")[2]) in ("body", "clothing")


def is_list(segments: Segments) -> bool:
    """Whether the artist wrote three tags or more."""
    return len(segments.spans) > 2 and len(list(islice(_own_tags(segments, 0), 3))) == 3


def _own_tags(segments: Segments, offset: int) -> Iterator[str]:
    """The segments that start at or after `offset`, less those that end in EPIG's words."""
    added, spans = descriptors(), segments.spans
    for at in range(bisect_left(spans, (offset, 0)), len(spans)):
        tag = segments.lower[slice(*spans[at])].strip()
        if tag and tag not in added and tag.rpartition(" ")[2] not in added:
            yield tag


@lru_cache(maxsize=16_384)
def tag_sort(written: str, best_class: str, pictorial: bool) -> str:
    """One of `SORTS`, from a tag's last noun, its nouns' best class and whether it ends in a medium or style."""
    noun = written.lower()
    if noun in _LISTED:
        return _LISTED[noun]
    found = word_class(noun)
    if found not in ANIMATE and (found is None or not noun.isalpha()) and _TRIGGER.search(written):
        return "trigger"
    if best_class not in ("person", "animal") and (pictorial or is_style(noun)):
        return "style"
    if found in ("body", "clothing"):
        return found
    return _PLURALS.get(best_class, best_class) if noun[-1] == "s" and noun[-2] not in "su" else best_class


@cache
def tag_features(sort: str, leader: str, prefaced: bool, length: int) -> tuple[str, ...]:
    """`leader` is the best sort among the earlier tags, and `prefaced` tells that the list opens with style tags."""
    return (
        "tag",
        f"tag {sort}",
        f"tag after {leader}",
        f"tag {sort} after {leader}",
        f"tag {sort} prefaced {prefaced}",
        f"tag leads {SORTS.index(sort) > SORTS.index(leader)}",
        f"tag {sort} length {length}",
    )
