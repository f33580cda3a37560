"""Describe each noun phrase by the features that tell a subject from a setting or a style tag."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...lexicon.wordnet import word_lists
from .content import DETERMINERS, MEDIA, is_style
from .cues import cues
from .framing import is_pictorial
from .nouns import descriptors, is_first_name, is_modifier, word_class
from .phrases import Phrase, phrases
from .segments import Segments
from .tags import INCIDENTAL, LONGEST_TAG, SORTS, is_character_tag, is_list, tag_features, tag_sort

# From the least like a subject to the most.
_CLASSES = (
    "abstract",
    "unknown",
    "time",
    "quantity",
    "body",
    "clothing",
    "scene",
    "object",
    "name",
    "animal",
    "person",
)
_GROUPS = ("vague",) * 6 + ("thing",) * 3 + ("creature",) * 2
_RIVALS = [f"rivals past {count}" for count in range(5)]
_ASIDES = [f"asides past {count}" for count in range(3)]
_CLAUSES = [f"clause past {count}" for count in range(8)]
_NUMBERS = cues("numbers")
_GENRES = cues("genre_words")
_AMBIENCE = cues("ambience")
_ACTS = cues("acts")
_QUANTITIES = cues("quantities", "portrayed_parts")
_STRENGTHS = ("nothing", "vague", "thing", "introduced", "creature")


class _Sketch(NamedTuple):
    noun: str
    """The last word that may be the noun."""
    word_kind: str
    group: str
    link: str
    """The word before the phrase."""
    opening: str
    ending: str
    introduced: bool
    goes_on: bool


def candidates(segments: Segments) -> Iterator[tuple[Phrase, list[str]]]:
    """Each phrase with its features, in the order written."""
    strongest = rivals = asides = 0
    listed, prefaced, leader = True, False, "nothing"
    for phrase in phrases(segments):
        sketch = _sketch(phrase, segments)
        if phrase.role in ("main", "shown"):
            listed = listed and _own_length(phrase.clause.words) <= LONGEST_TAG and (rivals > 0 or is_list(segments))
            sort = _tag_sort(phrase, sketch) if listed else ""
            if sort in INCIDENTAL and not sketch.introduced:
                sketch = sketch._replace(word_kind="abstract", group="vague")
            features = _features(phrase, sketch, rivals, _STRENGTHS[strongest])
            if listed:
                prefaced = prefaced if rivals else phrase.clause_index > 0
                length = _own_length(phrase.clause.words[phrase.start : phrase.stop])
                features += tag_features(sort, leader, prefaced, min(length, 3))
                leader = max(leader, sort, key=SORTS.index)
            yield phrase, features
            strongest, rivals = max(strongest, _strength(sketch)), rivals + 1
        else:  # These are seldom the subject, and have weights of their own.
            facts = ("any", sketch.group, f"after {_STRENGTHS[strongest]}", f"link {sketch.link}")
            yield phrase, [f"{phrase.role} {fact}" for fact in facts] + _RIVALS[:rivals] + _ASIDES[:asides]
            asides += phrase.role != "frame"


def _sketch(phrase: Phrase, segments: Segments) -> _Sketch:
    words, start, stop, content = phrase.clause.words, phrase.start, phrase.stop, phrase.content
    adjectives = word_lists()["adjectives"]
    # "giant" and "alien" count as creatures only where the noun phrase ends.
    nouns = [words[at] for at in content if at == content[-1] or words[at] not in adjectives or words[at + 1] in _ACTS]
    noun, best = nouns[-1], max(map(_likeness, nouns))
    tagged = is_character_tag(phrase, segments) or ("_" in noun and not word_class(noun))
    named = tagged or (len(content) > 1 and is_first_name(words[content[0]]))
    ending = "noun" if content[-1] == stop - 1 else _sort(words[stop - 1])
    opening = _opening(words[start])
    return _Sketch(
        noun,
        _CLASSES[best],
        "named" if named else _GROUPS[best],
        words[start - 1] if start else "start",
        opening,
        "medium" if ending != "noun" and is_pictorial(words, stop, content) else ending,
        introduced=opening != "bare" or bool(phrase.frame),
        goes_on=stop < len(words),
    )


def _features(phrase: Phrase, sketch: _Sketch, rivals: int, rival: str) -> list[str]:
    """`rivals` counts the candidates before this one, and `rival` is the strength of the best."""
    noun, word_kind, group, link, opening, ending, introduced, goes_on = sketch
    words, added = phrase.clause.words, descriptors()
    own = [word for word in words[phrase.start : phrase.stop] if word not in added and word != ","]
    features = [
        "any",
        *_RIVALS[:rivals],
        *_CLAUSES[: phrase.clause_index],
        f"clause {min(phrase.clause_index, 3)} {group}",
        f"noun {noun}",
        f"class {word_kind}",
        f"group {group}",
        f"role {phrase.role}",
        f"length {min(len(own), 6)}",
        f"link {link}",
        f"opening {opening}",
        f"opening {opening} {group}",
        f"ending {ending}",
        f"ending {ending} {group} {introduced}",
        f"then {words[phrase.stop] if goes_on else 'end'}",
        f"goes on {goes_on} {group} {introduced}",
        f"after {rival}",
        f"after {rival} {group}",
        f"after {rival} {introduced} {goes_on}",
    ]
    if noun in own[1:]:
        before = own[own.index(noun, 1) - 1]
        features += (f"before {before}", f"before a {_sort(before)}")
    elif len(own) == 1 and not (phrase.start or goes_on):
        features.append(f"alone {word_kind} {phrase.clause_index == 0}")
    if phrase.frame:
        frame = "quantity" if phrase.frame in _QUANTITIES else _sort(phrase.frame)
        features += (f"frame {frame}", f"frame {frame} after {rival}")
    if word_kind in ("abstract", "unknown", "scene") and noun in word_lists()["mostly_verbs"]:
        features.append("verb")
    if words[phrase.content[0]] in _AMBIENCE:
        features.append(f"ambience {opening} {goes_on}")
    if is_style(noun):
        features.append(f"depictable {opening}")
    if not _ACTS.isdisjoint(words[phrase.start : phrase.stop + 1]):
        features.append("acting")
    return features


def _own_length(words: list[str]) -> int:
    """How many of the words are not of the kind that EPIG adds."""
    added = descriptors()
    return len(words) if added.isdisjoint(words) else sum(word not in added and word != "," for word in words)


def _tag_sort(phrase: Phrase, sketch: _Sketch) -> str:
    if sketch.group == "named":
        return "name"
    pictorial = sketch.ending in ("medium", "style", "genre")
    return tag_sort(phrase.clause.texts[phrase.content[-1]], sketch.word_kind, pictorial)


def _strength(sketch: _Sketch) -> int:
    """How strong a rival a phrase is to later ones, as an index of `_STRENGTHS`."""
    if sketch.group in ("creature", "named"):
        return 4
    if sketch.group == "vague" or sketch.ending in ("medium", "style", "genre") or is_style(sketch.noun):
        return 1
    return 3 if sketch.introduced or sketch.goes_on else 2


@lru_cache(maxsize=16_384)
def _likeness(noun: str) -> int:
    return _CLASSES.index(word_class(noun) or "unknown")


def _opening(word: str) -> str:
    if word in DETERMINERS:
        return "indefinite" if word in ("a", "an") else "the" if word == "the" else "determiner"
    return "number" if word in _NUMBERS else "bare"


@lru_cache(maxsize=16_384)
def _sort(word: str) -> str:
    """What a word is, if it is not the phrase's noun."""
    if word in _GENRES or word.endswith("ism"):
        return "genre"
    if is_style(word):
        return "medium" if word in MEDIA else "style"
    if is_modifier(word):
        return "participle" if word.endswith(("ing", "ed")) else "modifier"
    return "number" if word[0].isdigit() else "other"
