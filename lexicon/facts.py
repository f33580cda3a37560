"""What a prompt's words state about the picture, and what each such fact rules out. The data is in facts/."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Generic, TypeVar

from .files import FOLDER, read_lists, records
from .wordnet import singular

_Meaning = TypeVar("_Meaning")


@dataclass(frozen=True)
class Rule:
    decides: frozenset[str] = frozenset()  # channels that are then the artist's
    entails: frozenset[str] = frozenset()
    rules_out: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Found(Generic[_Meaning]):
    first: int  # indices of words
    last: int
    meaning: _Meaning
    needs_head: bool  # counts only as the noun of its phrase


class Glossary(Generic[_Meaning]):
    """Finds listed words and runs of words. "Close-up", "close_up" and "close ups" all match `close_up`."""

    def __init__(self, entries: Mapping[_Meaning, Sequence[str]]) -> None:
        self._by_opening: dict[str, list[tuple[list[str], _Meaning, bool]]] = {}
        self._opened_by = lru_cache(maxsize=8192)(self._look_up)
        for meaning, listed in entries.items():
            for entry in listed:
                parts = _parts(entry.removeprefix("="))
                self._by_opening.setdefault(parts[0], []).append((parts, meaning, entry[0] == "="))

    def find(self, words: Sequence[str]) -> Iterator[Found[_Meaning]]:
        """`words` are in lower case."""
        parts, places = _split(tuple(words))
        for start, part in enumerate(parts):
            for wanted, meaning, needs_head in self._opened_by(part):
                end = start + len(wanted)
                if len(wanted) == 1 or _same(parts[start:end], wanted):
                    yield Found(places[start], places[end - 1], meaning, needs_head)

    def _look_up(self, part: str) -> list[tuple[list[str], _Meaning, bool]]:
        return [entry for form in dict.fromkeys((part, singular(part))) for entry in self._by_opening.get(form, ())]


@lru_cache(maxsize=8)
def _split(words: tuple[str, ...]) -> tuple[list[str], list[int]]:
    """The parts of all words, and the index of each part's word. Several glossaries read one prompt in turn."""
    split = [(part, at) for at, word in enumerate(words) for part in ((word,) if word.isalpha() else _parts(word))]
    return [part for part, _ in split], [at for _, at in split]


def _parts(word: str) -> list[str]:
    """An emoticon such as ^_^ stays whole."""
    parts = word.replace("'s", " 's").replace("_", " ").replace("-", " ").split()
    return [word] if len(word) <= 3 else parts or [word]


def _same(found: list[str], wanted: list[str]) -> bool:
    return len(found) == len(wanted) and found[:-1] == wanted[:-1] and wanted[-1] in (found[-1], singular(found[-1]))


@cache
def rules() -> dict[str, Rule]:
    columns = ("decides", "entails", "rules_out")
    return {
        row["fact"]: Rule(*(frozenset(row[each].split()) for each in columns)) for row in records("facts/rules.csv")
    }


@cache
def fact_words() -> Glossary[str]:
    return Glossary(read_lists(FOLDER / "facts/words.txt"))


@cache
def feeling_words() -> Glossary[str]:
    """Its meanings are an emotion and a channel: "anger face"."""
    return Glossary(read_lists(FOLDER / "facts/feelings.txt"))


@cache
def creature_words() -> Glossary[str]:
    return Glossary(read_lists(FOLDER / "facts/creatures.txt"))


@cache
def known_facts() -> frozenset[str]:
    """All that a cue may need or imply."""
    named = (fact for name, rule in rules().items() for fact in (name, *rule.rules_out, *rule.entails))
    of_subjects = (
        "person",
        "animal",
        "character",
        "scene",
        "object",
        "thing",
        *read_lists(FOLDER / "facts/creatures.txt"),
    )
    return frozenset(fact for fact in (*named, *of_subjects, "unchanging", "brief") if " " not in fact)
