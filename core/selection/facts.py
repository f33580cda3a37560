"""Reads the facts of a picture from its prompt, such as "night" or "asleep". lexicon/facts has the words for them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...lexicon.facts import Found, creature_words, fact_words
from ...lexicon.wordnet import singular
from ..look import Look
from ..prompt.lists import listed
from ..prompt.phrases import Phrase, heads_a_phrase
from ..prompt.reading import Reading

LATE = 8  # words, after which a "texture" or a "pattern" is a thing in the picture
BRIEF, DETAILED = 10, 25  # words: the one leaves the place open, and the other has said how most things look

_LIFELESS = listed("lifeless")
_PERSONAL = frozenset(
    {"asleep", "awake", "eyes-closed", "eyes covered", "looking", "mouth busy", "mouth covered", "no face"}
    | {"resting", "sitting", "standing", "moving", "busy"}
)
_IDLE_VERBS = ("sit", "sat", "stand", "stood", "wear", "dress", "look", "wait", "is", "are", "has", "have", "face")
_YOUNG = re.compile(r"\b(?:1[0-7]|\d)[ -]?(?:years?[ -]old|yo|y/o)\b|\bunderage|school ?uniform|\b(?:young|little) ")
_BUILDING_WORK = ("construction", "tower", "lifts", "lifting", "lowers", "cargo", "container", "harbor", "harbour")
_BEARING = ("with", "wearing", "wears", "bearing", "has", "holding", "holds", "keep", "covered")
_LABELS = {  # what a field's label decides
    "light stated": ("light", "lighting"),
    "colour stated": ("color", "colors", "colour", "colours", "palette", "color palette"),
    "framing stated": ("angle", "camera", "composition", "framing", "shot"),
    "weather stated": ("weather",),
    "pose stated": ("pose",),
}

_COLOURED_LIGHT = re.compile(r"\b(?:red|blue|green|purple|pink|orange|yellow) (?:emergency )?(?:lighting|light|glow)\b")
# What an instruction asks to keep, and the facts that follow
_KEPT = {
    # "keep her face unchanged", but not "keep the rest and change her expression"
    re.compile(r"\b(?:keep|preserv|maintain|retain|leav)\w* (?:(?!change |only )[^.])*\b(?:face|expression)s?\b"): (
        "expressionless",
        "no face",
    ),
    # "keeping the crayon style", "do not change the lighting"
    re.compile(r"\b(?:keep|preserv|maintain|retain|not )\w* ?[^.]*\b(?:style|paint|paintwork|lighting|linework)\b"): (
        "light stated",
        "colour stated",
    ),
    # "leave the vase untouched"
    re.compile(r"\b(?:colou?r of|colou?r and|untouched|exactly the same|its colou?rs?)\b"): ("colour stated",),
}


class Fact(NamedTuple):
    name: str
    at: int | None = None  # the index of the word that states it


def facts_in(reading: Reading, words: list[str]) -> Iterator[Fact]:
    yield from _listed_facts(reading, words)
    for at, word in enumerate(reading.words):
        if word.tag in ("VBG", "VBZ", "VBP") and not word.lower.startswith(_IDLE_VERBS):
            yield Fact("busy", at)
    yield from map(Fact, _facts_of_the_whole(reading, words))


def _listed_facts(reading: Reading, words: list[str]) -> Iterator[Fact]:
    finds = list(fact_words().find(words))
    runs = [found for found in finds if found.first < found.last]
    for found in finds:
        around = [run for run in runs if run.first <= found.first and found.last <= run.last and run is not found]
        # The "field" of "depth of field" is no place, and nothing inside "sleeping bag" counts at all.
        is_swallowed = any(found.needs_head or run.meaning == "nothing" for run in around)
        if not is_swallowed and _is_meant(reading, words, found):
            yield Fact(found.meaning, found.last)


def _is_meant(reading: Reading, words: list[str], found: Found[str]) -> bool:
    at, is_tags = found.last, reading.dialect == "tags"
    if found.meaning in ("graphic", "repeating"):
        is_late = found.needs_head and not is_tags and at > LATE and not {",", "."}.isdisjoint(words[: found.first])
        if is_late or _is_borne(reading, found.first):
            return False
    if found.meaning in _PERSONAL and not is_tags and _is_of_nobody(reading, at):
        return False
    if not found.needs_head or heads_a_phrase(reading.words, at):
        return True
    return (is_tags or "_" in words[at]) and words[at + 1 : at + 2] in ([], [","])  # the parser makes little of tags


def _facts_of_the_whole(reading: Reading, words: list[str]) -> Iterator[str]:
    text = " ".join(words)
    if labels := {label for label, _ in reading.syntax.fields.labels}:
        yield from (fact for fact, names in _LABELS.items() if not labels.isdisjoint(names))
    if "#" in text:  # a colour code
        yield "coloured"
    if _COLOURED_LIGHT.search(text):
        yield "colour stated"
    if len(reading.characters) > 1 or any(each.plural for each in reading.characters):
        yield "several"
    if reading.dialect == "tags":  # they list props without saying which are held
        yield "busy"
    elif len(words) > DETAILED:
        yield "detailed"
    elif len(words) <= BRIEF:
        yield "brief"
    if reading.dialect == "edit":
        yield "instruction"
        yield from (fact for pattern, facts in _KEPT.items() if pattern.search(text) for fact in facts)


def facts_about(reading: Reading, phrase: Phrase | None) -> frozenset[str]:
    """What a subject is: a "character" (a "person", "animal" or "robot") or a "thing" (a "scene" or "object")."""
    if phrase is None or not phrase.animate:
        return frozenset({"thing", phrase.kind} if phrase else {"thing"})
    own = [word.lower for word in reading.words[phrase.first : phrase.head + 1]]
    found = list(creature_words().find(own))
    facts = {each.meaning for each in found if each.last == len(own) - 1 or each.meaning == "robot"}
    facts |= {"no face"} if "expressionless" in facts else set()
    is_machine = own[-1:] == ["crane"] and any(word.lower in _BUILDING_WORK for word in reading.words)
    facts |= {"lifeless"} if is_machine or not _LIFELESS.isdisjoint(own) else set()
    return frozenset({"character", *facts} if "robot" in facts else {"character", phrase.kind, *facts})


def has_child(reading: Reading) -> bool:
    """It errs towards yes: "girl" and "student" count, as does any age under 18."""
    words = [word.lower for word in reading.words]
    text = " ".join(words)
    named = any(found.meaning == "child" for found in creature_words().find(words))
    return named or _YOUNG.search(text) is not None


def _is_of_nobody(reading: Reading, at: int) -> bool:
    """As the "sleeping" of "loaves shaped like sleeping babies" is, or a helmet that is held or lies about."""
    words, word = reading.words, reading.words[at]
    if word.role == "amod" and at < word.head and reading.characters and words[at - 1].lower == "like":
        return True
    if singular(word.lower) not in ("helmet", "mask"):
        return False
    before = {each.lower for each in words[max(0, at - 3) : at]}
    is_near_someone = any(each.head in reading.sentence_of(at) for each in reading.characters)
    is_carried = not before.isdisjoint(("holding", "holds", "carrying", "removes", "without"))
    after = " ".join(each.lower for each in words[at + 1 : at + 3])
    is_carried |= after.startswith(("under ", "off", "beside ", "in her", "in his", "flipped", "pushed", "raised"))
    return is_carried or not (is_near_someone or before & {"his", "her", "their"})


def _is_borne(reading: Reading, at: int) -> bool:
    """The icon of "a shirt with an icon" is in the picture, and does not make the picture one."""
    for word in reversed(reading.words[max(0, at - 6) : at]):
        if word.text in ",.":
            break
        if word.lower in _BEARING:
            return True
    return False


def doer_of(reading: Reading, fact: Fact) -> Phrase | None:
    """The one character of several whom a fact is about, or None if it may be about any."""
    at = fact.at
    if at is None or fact.name not in _PERSONAL or len(reading.characters) < 2:
        return None
    sentence = reading.sentence_of(at)
    present = [each for each in reading.characters if each.head in sentence]
    for each in present:
        if each.first <= at <= each.head:
            return each
    for each in present:
        if each.head < at <= each.head + 3 and reading.words[each.head + 1].text != "," and not each.joins_subject:
            return each
    return present[0] if len(present) == 1 and present[0].head < at else None


def facts_of_look(look: Look) -> Iterator[str]:
    """The bands of core/look.py's measures. The cues for a look need these, and no other cue may go against them."""

    def band(value: float, low: str, middle: str, high: str) -> str:
        return low if value < 0.37 else high if value > 0.63 else middle

    brightness = band(look.brightness, "dark", "midtone", "bright")
    saturation = "colourless" if look.saturation < 0.1 else band(look.saturation, "muted", "moderate", "vivid")
    contrast = band(look.contrast, "flat", "middling", "contrasty")
    warmth = band(look.warmth, "cool", "neutral", "warm")
    yield from (f"look:{each}" for each in (brightness, saturation, contrast, warmth))
