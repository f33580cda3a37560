"""What the artist has already said: the facts of the picture, the channels that are theirs, and their own feelings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from ...lexicon.cues import CHANNELS, Cue, as_keywords, inflect, library
from ...lexicon.facts import Glossary, Rule, creature_words, fact_words, feeling_words, rules
from ...lexicon.wordnet import noun_class, singular
from ..look import Look
from ..prompt.lists import class_of
from ..prompt.phrases import Phrase, ends_clause, heads_a_phrase, is_noun, opens_clause
from ..prompt.reading import Reading

_NEGATIONS = ("not", "no", "non", "never", "without", "nor", "n't", "isn't", "doesn't")
_SHOWS_FEELING = ("face", "expression", "look", "eyes", "gaze", "smile", "features", "stare", "pose")
_WHOLE_SCENE = ("mood", "atmosphere", "ambiance", "ambience", "vibe", "vibes", "feeling", "tone", "scene")
_IDLE_VERBS = ("sit", "sat", "stand", "stood", "wear", "dress", "look", "wait", "is", "are", "has", "have", "face")
_YOUNG = re.compile(r"\b(?:1[0-7]|\d)[ -]?(?:years?[ -]old|yo|y/o)\b|\bunderage|school ?uniform|\b(?:young|little) ")
_PERSONAL = frozenset(
    {"asleep", "awake", "eyes-closed", "eyes covered", "looking", "mouth busy", "mouth covered", "no face"}
    | {"resting", "sitting", "standing", "moving", "busy"}
)
_LIFELESS = frozenset({"dead", "deceased", "lifeless", "mummified", "slain", "taxidermy", "taxidermied"})
_LIFELESS |= {"carousel", "rocking", "toy", "stuffed", "wooden", "porcelain", "marble", "origami", "carved"}
_LIFELESS |= {"roast", "roasted", "grilled", "fried", "cooked", "baked", "smoked", "chess", "chocolate", "gingerbread"}
_LIFELESS |= {"disposal", "industrial", "vacuum"}
_KEEPING = re.compile(r"\b(?:keep|preserv|maintain|retain|leav)\w* (?:(?!change |only )[^.])*\b(?:face|expression)s?\b")
_COLOURED_LIGHT = re.compile(r"\b(?:red|blue|green|purple|pink|orange|yellow) (?:emergency )?(?:lighting|light|glow)\b")
_KEEPS_COLOURS = re.compile(r"\b(?:colou?r of|colou?r and|untouched|exactly the same|its colou?rs?)\b")
_KEEPS_THE_LOOK = re.compile(
    r"\b(?:keep|preserv|maintain|retain|not )\w* ?[^.]*\b(?:style|paint|paintwork|lighting|linework)\b"
)
LATE = 8  # words, after which a "texture" or a "pattern" is a thing in the picture
BRIEF, DETAILED = 10, 25  # words: the one leaves the place open, and the other has said how most things look
_BUILDING_WORK = ("construction", "tower", "lifts", "lifting", "lowers", "cargo", "container", "harbor", "harbour")
_BEARING = ("with", "wearing", "wears", "bearing", "has", "holding", "holds", "keep", "covered")
_NO_RULE = Rule()
_LABELS = {  # what a field's label decides
    "light stated": ("light", "lighting"),
    "colour stated": ("color", "colors", "colour", "colours", "palette", "color palette"),
    "framing stated": ("angle", "camera", "composition", "framing", "shot"),
    "weather stated": ("weather",),
    "pose stated": ("pose",),
}


@dataclass(frozen=True)
class Feeling:
    """Words of the artist's that state a feeling, by their indices."""

    first: int
    last: int
    emotion: str  # a name, or "pleasant", "unpleasant", "intense" or "any"
    channel: str  # "face" for an expression, "feeling" for a character's, "mood" for the scene's, "light" or "colour"
    about: Phrase | None


@dataclass(frozen=True)
class Stated:
    facts: frozenset[str]
    personal: Mapping[Phrase, frozenset[str]]  # facts that hold of one character only: "a cat sleeps on the sill"
    decided: frozenset[str]  # channels
    feelings: tuple[Feeling, ...]
    words: frozenset[str]
    tags: frozenset[str]  # the clauses between commas
    words_of_cues: frozenset[str]  # that EPIG wrote, in a result that is enriched again

    def facts_for(self, reading: Reading, phrase: Phrase | None) -> frozenset[str]:
        own = (self.personal.get(each, ()) for each in (phrase.company or (phrase,) if phrase else ()))
        return self.facts.union(facts_about(reading, phrase), *own)


def stated_in(reading: Reading, look: Look | None, without: Collection[int] = ()) -> Stated:
    """`without` has the indices of words that are about to be taken out."""
    words = ["," if at in without else word.lower for at, word in enumerate(reading.words)]
    facts: set[str] = set()
    personal: dict[Phrase, frozenset[str]] = {}
    colours = set()
    for fact, at in _facts(reading, words):
        if fact == "coloured" or (fact == "neutral colour" and reading.dialect == "prose"):
            colours.add(at)
        if at is not None and fact in _PERSONAL and len(reading.characters) > 1 and (doer := _doer(reading, at)):
            personal[doer] = personal.get(doer, frozenset()) | _entailed(fact)
        else:
            facts.add(fact)
    # The colours of a logo or a product are its brief, and so is one that an instruction asks for.
    is_brief = "flat" in with_entailed(facts) or reading.dialect == "edit"
    subject = words[reading.subject.first : reading.subject.head] if reading.subject else []
    is_black_or_white = {"black or white", "graphic"} <= facts or "white" in subject or "black" in subject
    is_black_or_white |= reading.dialect == "edit" and ("white" in words or "black" in words)
    if is_brief and ("coloured" in facts or is_black_or_white):
        facts.add("colour stated")
    if len(colours) > 1 and reading.dialect != "tags":  # "a red door in a blue wall" is a palette
        facts.add("colour stated")
    if "graphic" in facts and reading.characters:
        facts.add("drawn character")
    decided = {channel for fact in with_entailed(facts) for channel in _rule(fact).decides}
    cues = [found.meaning for found in _own_cues().find(words)]
    for cue in cues:
        facts |= cue.implies
        decided.add(cue.channel)
    if look:
        facts.update(_look_facts(look))
    if reading.dialect == "tags":  # they list props without saying which are held
        facts.add("busy")
    text = " ".join(words).replace("_", " ")
    return Stated(
        facts=with_entailed(facts),
        personal=personal,
        decided=frozenset(decided),
        feelings=tuple(_feelings(reading, words)),
        words=frozenset(text.replace("-", " ").split()),
        tags=frozenset(text.split(" , ")),
        words_of_cues=frozenset().union(*(cue.words for cue in cues)),
    )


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


def with_entailed(facts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(_entailed, facts))


@lru_cache(maxsize=256)
def ruled_out_by(facts: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*(_rule(fact).rules_out for fact in facts))


@lru_cache(maxsize=1024)
def _entailed(fact: str) -> frozenset[str]:
    return with_entailed(_rule(fact).entails) | {fact}


def _rule(fact: str) -> Rule:
    return rules().get(fact, _NO_RULE)


def _facts(reading: Reading, words: list[str]) -> Iterator[tuple[str, int | None]]:
    """Each fact, with the index of the word that states it."""
    finds = list(fact_words().find(words))
    runs = [found for found in finds if found.first < found.last]
    for found in finds:
        at = found.last
        around = [run for run in runs if run.first <= found.first and at <= run.last and run is not found]
        # The "field" of "depth of field" is no place, and nothing inside "sleeping bag" counts at all.
        if any(found.needs_head or run.meaning == "nothing" for run in around):
            continue
        is_tag = "_" in words[at] or reading.dialect == "tags"  # the parser makes little of a list of tags
        is_head = heads_a_phrase(reading.words, at) or (is_tag and words[at + 1 : at + 2] in ([], [","]))
        is_late = found.needs_head and reading.dialect != "tags" and not {",", "."}.isdisjoint(words[: found.first])
        if found.meaning in ("graphic", "repeating") and (_is_borne(reading, found.first) or (is_late and at > LATE)):
            continue
        if found.meaning in _PERSONAL and reading.dialect != "tags" and _is_of_nobody(reading, at):
            continue
        if is_head or not found.needs_head:
            yield found.meaning, at
    labels = {label for label, _ in reading.syntax.fields.labels}
    yield from ((fact, None) for fact, names in _LABELS.items() if not labels.isdisjoint(names))
    if any(word.startswith("#") for word in words):  # a colour code
        yield "coloured", None
    for at, word in enumerate(reading.words):
        if word.tag in ("VBG", "VBZ", "VBP") and not word.lower.startswith(_IDLE_VERBS):
            yield "busy", at
    if len(words) > DETAILED and reading.dialect != "tags":
        yield "detailed", None
    if len(words) <= BRIEF and reading.dialect != "tags":
        yield "brief", None
    if reading.dialect == "edit" and _KEEPING.search(" ".join(words)):
        yield from (("expressionless", None), ("no face", None))
    if reading.dialect == "edit" and _KEEPS_THE_LOOK.search(" ".join(words)):
        yield from (("light stated", None), ("colour stated", None))
    if _COLOURED_LIGHT.search(" ".join(words)):
        yield "colour stated", None
    if reading.dialect == "edit":
        yield "instruction", None
    if reading.dialect == "edit" and _KEEPS_COLOURS.search(" ".join(words)):
        yield "colour stated", None
    if len(reading.characters) > 1 or any(each.plural for each in reading.characters):
        yield "several", None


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
    is_carried |= after.startswith(("under ", "off", "beside ", "in her", "in his"))
    return is_carried or not (is_near_someone or before & {"his", "her", "their"})


def _is_borne(reading: Reading, at: int) -> bool:
    """The icon of "a shirt with an icon" is in the picture, and does not make the picture one."""
    for word in reversed(reading.words[max(0, at - 6) : at]):
        if word.text in ",.":
            break
        if word.lower in _BEARING:
            return True
    return False


def _doer(reading: Reading, at: int) -> Phrase | None:
    """The one character of several whom a word is about, or None if it may be about any."""
    sentence = reading.sentence_of(at)
    present = [each for each in reading.characters if each.head in sentence]
    for each in present:
        if each.first <= at <= each.head:
            return each
    for each in present:
        if each.head < at <= each.head + 3 and reading.words[each.head + 1].text != "," and not each.joins_subject:
            return each
    return present[0] if len(present) == 1 and present[0].head < at else None


def _look_facts(look: Look) -> Iterator[str]:
    """The bands of core/look.py's measures. The cues for a look need these, and no other cue may go against them."""

    def band(value: float, low: str, middle: str, high: str) -> str:
        return low if value < 0.37 else high if value > 0.63 else middle

    brightness = band(look.brightness, "dark", "midtone", "bright")
    saturation = "colourless" if look.saturation < 0.1 else band(look.saturation, "muted", "moderate", "vivid")
    contrast = band(look.contrast, "flat", "middling", "contrasty")
    warmth = band(look.warmth, "cool", "neutral", "warm")
    yield from (f"look:{each}" for each in (brightness, saturation, contrast, warmth))


@cache
def _own_cues() -> Glossary[Cue]:
    cues = (cue for cue in library() if cue.channel in CHANNELS and len(cue.words) > 1)
    return Glossary({cue: list({cue.name, as_keywords(inflect(cue.phrase, plural=True))}) for cue in cues})


def _feelings(reading: Reading, words: list[str]) -> Iterator[Feeling]:
    covered = -1
    for found in sorted(feeling_words().find(words), key=lambda found: (found.first, -found.last, found.meaning)):
        first, last, (emotion, channel) = found.first, found.last, found.meaning.split()
        if first <= covered or any(word in _NEGATIONS for word in words[max(0, first - 2) : first]):
            continue
        owner = _owner(reading, first, last)
        if channel in ("light", "colour"):  # not "a colorful umbrella"
            counts = first < last or (opens_clause(reading.words, first) and ends_clause(reading.words, last))
        elif channel == "mood":
            counts = owner == "scene"
        else:  # an instruction may speak of a face without naming whose it is
            counts = isinstance(owner, Phrase) or (owner == "scene" and reading.dialect == "edit")
        if counts:
            covered = last
            about = owner if isinstance(owner, Phrase) and channel in ("face", "feeling") else None
            yield Feeling(first, last, emotion, channel, about)


def _owner(reading: Reading, first: int, last: int) -> Phrase | str:
    """Whose feeling some words state: a character's, the "scene"'s, or "nobody"'s, as in "weeping willow"."""
    words = reading.words
    for character in reading.characters:
        if character.first <= first <= character.head:
            return character
    modified = _modified_noun(reading, last)
    if modified is not None and words[modified].lower not in _SHOWS_FEELING:
        noun = words[modified].lower
        is_name = noun_class(f"{words[last].lower}_{noun}") is not None
        is_scene = noun in _WHOLE_SCENE or class_of(noun) in ("scene", "time")
        is_subject = reading.subject is not None and modified == reading.subject.head
        return "scene" if (is_scene or is_subject) and not is_name else "nobody"
    earlier = [each for each in reading.characters if each.head < first]
    # After a comma or a full stop it is the subject again: "a girl with a cat, smiling".
    if earlier and not any(word.text in ",." for word in words[earlier[-1].head : first]):
        return earlier[-1] if words[first].role == "acl" and words[first].head == earlier[-1].head else earlier[0]
    if reading.subject and reading.subject.animate:
        return reading.subject
    return reading.characters[0] if reading.characters else "scene"


def _modified_noun(reading: Reading, at: int) -> int | None:
    """The noun that a word stands before in one phrase: "jeans", for "distressed" in "distressed blue jeans"."""
    words = reading.words
    if words[at].tag in ("VBZ", "VBP", "VBD"):
        return None
    for following in range(at + 1, min(at + 4, len(words))):
        if heads_a_phrase(words, following):
            return following
        if not (is_noun(words[following]) or words[following].tag in ("JJ", "VBN")):
            break
    return None
