"""What the artist has already said: the facts of the picture, the channels that are theirs, and their own feelings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from ...lexicon.cues import CHANNELS, Cue, as_keywords, inflect, library
from ...lexicon.facts import Glossary, Rule, rules
from ..look import Look
from ..prompt.phrases import Phrase
from ..prompt.reading import Reading
from .facts import Fact, doer_of, facts_about, facts_in, facts_of_look
from .feelings import Feeling, feelings_in

_NO_RULE = Rule()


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
    found = list(facts_in(reading, words))
    facts: set[str] = set()
    personal: dict[Phrase, frozenset[str]] = {}
    for fact in found:
        if doer := doer_of(reading, fact):
            personal[doer] = personal.get(doer, frozenset()) | _entailed(fact.name)
        else:
            facts.add(fact.name)
    if _has_a_palette(reading, words, found):
        facts.add("colour stated")
    if "graphic" in facts and reading.characters:
        facts.add("drawn character")
    if reading.dialect == "tags" and reading.characters:  # "pink theme" would dye them
        facts.add("tagged character")
    decided = {channel for fact in with_entailed(facts) for channel in _rule(fact).decides}
    cues = [each.meaning for each in _own_cues().find(words)]
    for cue in cues:
        facts |= cue.implies
        decided.add(cue.channel)
    if look:
        facts.update(facts_of_look(look))
    text = " ".join(words).replace("_", " ")
    return Stated(
        facts=with_entailed(facts),
        personal=personal,
        decided=frozenset(decided),
        feelings=tuple(feelings_in(reading, words)),
        words=frozenset(text.replace("-", " ").split()),
        tags=frozenset(text.split(" , ")),
        words_of_cues=frozenset().union(*(cue.words for cue in cues)),
    )


def _has_a_palette(reading: Reading, words: list[str], found: Sequence[Fact]) -> bool:
    """Two colours make one, as in "a red door in a blue wall". One is enough for a logo, a product or an edit."""
    names = with_entailed(fact.name for fact in found)
    counted = ("coloured", "neutral colour") if reading.dialect == "prose" else ("coloured",)
    if reading.dialect != "tags" and len({fact.at for fact in found if fact.name in counted}) > 1:
        return True
    if "flat" not in names and reading.dialect != "edit":
        return False
    subject = words[reading.subject.first : reading.subject.head] if reading.subject else []
    described = words if reading.dialect == "edit" else subject
    return "coloured" in names or {"black or white", "graphic"} <= names or "white" in described or "black" in described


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


@cache
def _own_cues() -> Glossary[Cue]:
    cues = (cue for cue in library() if cue.channel in CHANNELS and len(cue.words) > 1)
    return Glossary({cue: list({cue.name, as_keywords(inflect(cue.phrase, plural=True))}) for cue in cues})
