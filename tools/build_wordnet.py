"""Derive the word classes in lexicon/data/wordnet from a WordNet 3.0 database.

python tools/build_wordnet.py /usr/share/wordnet
"""

from __future__ import annotations

import argparse
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

OUTPUT = Path(__file__).resolve().parents[1] / "lexicon" / "data" / "wordnet"
PLAIN = re.compile(r"[a-z][a-z'-]*(_[a-z'-]+){0,2}")

# A sense takes the first class whose roots (lemma.sense) include one of its ancestors.
ROOTS = {
    "animal": "animal.1 mythical_monster.1 unicorn.1",
    "person": "person.1 imaginary_being.1 spiritual_being.1 automaton.2 homo.2 people.1 "
    "crowd.1 audience.1 family.1 family.2 couple.1 couple.2 musical_organization.1 team.1 "
    "military_unit.1 gang.3 army.1 police.1",
    "quantity": "animal_group.1",
    "clothing": "clothing.1 footwear.2 armor.1 jewelry.1 spectacles.1 mask.1",
    "body": "body_part.1 body_covering.1 body.1",
    "time": "time_period.1 hour.2",
    "scene": "location.1 geological_formation.1 body_of_water.1 land.4 vegetation.1 room.1 "
    "building.1 housing.1 building_complex.1 establishment.4 area.5 way.6 workplace.1 "
    "airfield.1 station.1 depository.1 menagerie.2 athletic_facility.1 recreational_facility.1 course.9 "
    "defensive_structure.1 bridge.1 tower.1 stadium.1 atmospheric_phenomenon.1 sky.1 universe.1 "
    "social_event.1 military_action.1 real_property.1 view.2",
    "object": "physical_entity.1 shape.2",
}
# A prompt means what can be seen: "crane" is rarely a poet and "hawk" rarely a politician.
PRIORS = {"animal": 6.0, "person": 1.0, "abstract": 0.2, "quantity": 0.5, "time": 0.7}
NAMED_PRIOR = 0.1
# "A stencil of a fox" shows a fox.
PICTURES = "picture.1 photograph.1 graphic_art.1 drawing.2 look.2 example.1 imagination.2"


@dataclass(frozen=True)
class Synset:
    lemmas: tuple[str, ...]
    parents: tuple[str, ...]
    instance: bool


def rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="ascii").splitlines():
        if not line.startswith(" "):
            yield line.partition(" | ")[0].split()


def read_synsets(folder: Path) -> dict[str, Synset]:
    synsets = {}
    for row in rows(folder / "data.noun"):
        end = 4 + 2 * int(row[3], 16)
        links = list(zip(row[end + 1 :: 4], row[end + 2 :: 4], strict=True))
        parents = tuple(target for symbol, target in links if symbol in ("@", "@i"))
        synsets[row[0]] = Synset(tuple(row[4:end:2]), parents, "@i" in dict(links))
    return synsets


def read_index(folder: Path, part: str) -> dict[str, list[str]]:
    """Each lemma's synsets, commonest first."""
    return {row[0]: row[-int(row[2]) :] for row in rows(folder / f"index.{part}")}


def read_counts(folder: Path) -> dict[tuple[str, str], Counter[int]]:
    """How often each sense of a (lemma, part of speech) occurs in WordNet's tagged texts."""
    parts = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
    counts: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for key, sense, count in rows(folder / "cntlist.rev"):
        lemma, _, rest = key.partition("%")
        counts[lemma, parts[rest[0]]][int(sense)] += int(count)
    return counts


def senses(listed: str, nouns: dict[str, list[str]]) -> set[str]:
    return {nouns[root[:-2]][int(root[-1]) - 1] for root in listed.split()}


def ancestry(synsets: dict[str, Synset]) -> Callable[[str], frozenset[str]]:
    @cache
    def ancestors(offset: str) -> frozenset[str]:
        return frozenset({offset}).union(*map(ancestors, synsets[offset].parents))

    return ancestors


def classify_nouns(
    nouns: dict[str, list[str]],
    synsets: dict[str, Synset],
    counts: dict[tuple[str, str], Counter[int]],
) -> dict[str, str]:
    roots, ancestors = {name: senses(listed, nouns) for name, listed in ROOTS.items()}, ancestry(synsets)

    def class_of(offset: str) -> str:
        return next((name for name in roots if roots[name] & ancestors(offset)), "abstract")

    classes, group = {}, nouns["group"][0]
    for lemma in filter(PLAIN.fullmatch, nouns):
        votes: dict[str, float] = defaultdict(float)
        for rank, offset in enumerate(nouns[lemma], 1):
            name, synset = class_of(offset), synsets[offset]
            count = counts[lemma, "noun"][rank]
            vote = (1 + count) ** 0.7 / rank * PRIORS.get(name, 1.2)
            if lemma not in synset.lemmas:
                vote *= NAMED_PRIOR
            elif name in ("person", "animal"):
                # A nickname ("cream" for an elite) or a figure of speech ("village" for its people).
                vote *= 1.0 if synset.lemmas[0] == lemma else 0.4
                vote *= 1.0 if count and group not in ancestors(offset) else 0.45
            if name == "person" and synset.instance:
                name = "name"
            votes[name] = max(votes[name], vote)
        classes[lemma] = max(votes, key=votes.__getitem__)
    return classes


def write_lists(name: str, lists: dict[str, Iterable[str]]) -> None:
    sections = (
        f"[{title}]\n" + textwrap.fill(" ".join(sorted(words)), 120, break_on_hyphens=False)
        for title, words in lists.items()
    )
    (OUTPUT / name).write_text("\n".join(sections) + "\n", encoding="utf-8")


def build(folder: Path) -> None:
    index = {part: read_index(folder, part) for part in ("noun", "verb", "adj", "adv")}
    synsets, counts = read_synsets(folder), read_counts(folder)
    classes = classify_nouns(index["noun"], synsets, counts)
    for plural, singular, *_ in rows(folder / "noun.exc"):
        if singular in classes and classes.get(plural, "abstract") in ("abstract", "name"):
            classes[plural] = classes[singular]

    def uses(word: str, part: str) -> float:
        return counts[word, part].total() + len(index[part].get(word, ())) / 2

    def mostly(part: str) -> set[str]:
        return {w for w in index[part] if "_" not in w and uses(w, part) > uses(w, "noun")}

    pictures, ancestors = senses(PICTURES, index["noun"]), ancestry(synsets)
    people = {offset for offset, synset in synsets.items() if synset.instance}
    first_names = {
        lemma.partition("_")[0].lower()
        for offset in people
        for lemma in synsets[offset].lemmas
        if "_" in lemma and classes.get(lemma.lower()) == "name"
    }
    write_lists(
        "nouns.txt",
        {name: [w for w in classes if classes[w] == name] for name in sorted({*classes.values()})},
    )
    write_lists(
        "words.txt",
        {
            "adjectives": index["adj"],
            "adverbs": index["adv"],
            "verbs": [w for w in index["verb"] if "_" not in w],
            "mostly_adjectives": mostly("adj"),
            "mostly_verbs": mostly("verb"),
            "irregular_verbs": {row[0] for row in rows(folder / "verb.exc") if row[0].isalpha()},
            "pictures": [w for w, own in index["noun"].items() if w.isalpha() and pictures & ancestors(own[0])],
            "first_names": [w for w in first_names if w.isalpha() and len(w) > 2],
        },
    )
    header = (folder / "data.noun").read_text(encoding="ascii").splitlines()[:29]
    notice = "\n".join(line[4:].strip() for line in header)
    (OUTPUT / "LICENSE").write_text(notice + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder that holds data.noun")
    build(parser.parse_args().wordnet)
