"""Examples for the subject finder: the labelled prompts, and new ones cut and spliced from them."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from epig.core.prompt.nouns import ANIMATE, word_class
from epig.core.prompt.reading import MAX_READ, read_opening
from epig.core.prompt.segments import read_segments
from epig.core.prompt.subject import count_tag
from epig.core.prompt.syntax import read_syntax
from epig.core.prompt.traits import may_be_subject
from epig.lexicon import wordnet
from measure_roles import Label, digest, is_right, read_labels, read_prompts

MARKS = (",", ".")


class Example(NamedTuple):
    """`right` holds the right options, the best first: 0 for no subject, or a word's index plus 1."""

    texts: list[str]
    right: tuple[int, ...] = ()
    animate: bool = False


def read_examples(folder: Path) -> dict[str, list[Example]]:
    """The "tune", "validation" and "unlabelled" examples. Prompts with a count tag need no search."""
    prompts = {digest(prompt): prompt for _, prompt in read_prompts(folder)}
    rows = [(label.get("prompt") or prompts.pop(label["sha256"]), label) for label in read_labels()]
    rows += [(prompt, {"half": "unlabelled"}) for prompt in prompts.values()]
    examples: dict[str, list[Example]] = {"tune": [], "validation": [], "unlabelled": []}
    for prompt, label in rows:
        segments = read_segments(prompt, read_syntax(prompt).mask)
        if label["half"] != "report" and not count_tag(segments) and (texts := read_opening(segments).texts):
            example = Example(texts, _right(texts, label), label["animate"]) if "heads" in label else Example(texts)
            if example.right or label["half"] != "tune":
                examples[label["half"]].append(example)
    return examples


def _right(texts: list[str], label: Label) -> tuple[int, ...]:
    """Each head's first mention. The best ends the first run of them: "watson", not "emma"."""
    if not label["heads"]:
        return (0,)
    mentions = [at for at, text in enumerate(texts) if may_be_subject(text) and is_right(text, label)]
    right = sorted({texts[at].lower(): at + 1 for at in reversed(mentions)}.values())
    return tuple(sorted(right, key=lambda option: option + 1 in right))


def spliced(examples: list[Example], count: int, chance: random.Random) -> Iterator[Example]:
    """Unlabelled examples in which subjects meet openings, tags and endings that they have not met."""
    headed = [example for example in examples if example.right[0]]
    headed += [example for example in headed if len(example.texts) > 15]  # Long prompts are the hard ones.
    clauses = [clause for example in examples for clause in _clauses(example.texts)]
    heads = [example.texts[min(example.right) - 1 : example.right[0]] for example in headed]
    for _ in range(count):
        (texts, right, _), (other, other_right, _) = chance.choice(headed), chance.choice(headed)
        first, last, other_first = min(right) - 1, right[0], min(other_right) - 1
        match chance.randrange(7):
            case 0:
                texts = texts[:first] + chance.choice(heads) + texts[last:]
            case 1 | 2:
                texts = other[: chance.randint(0, other_first)] + texts[chance.randint(0, first) :]
            case 3:
                texts = texts[:last] + other[other_right[0] :]
            case 4:
                opening = [[*clause, ","] for clause in chance.sample(clauses, chance.randint(1, 4)) if len(clause) < 4]
                texts = [text for clause in opening for text in clause] + texts
            case 5:
                parts = _clauses(texts)
                texts = [text for part in chance.sample(parts, chance.randint(1, len(parts))) for text in (",", *part)]
                texts = texts[1:]
            case _:
                texts = [text for text in texts if chance.random() > (0.6 if text in MARKS else 0.12)] or texts
        yield Example(texts[: chance.choice((12, 20, 32, 32, MAX_READ))])


def renamed(examples: list[Example], count: int, chance: random.Random) -> Iterator[Example]:
    """Labelled examples whose noun is swapped for any other of its WordNet class, so that rare nouns are met."""
    lists = wordnet.read_lists(Path(wordnet.__file__).parent / "data/wordnet/nouns.txt")
    nouns = {
        (title, title in ("person", "animal")): [noun for noun in lists[title] if noun.isalpha() and len(noun) > 3]
        for title in ("person", "animal", "scene", "object", "clothing")
    }
    single = [example for example in examples if len(example.right) == 1 and example.right[0]]
    for texts, right, animate in chance.choices(single, k=count):
        at = right[0] - 1
        if pool := nouns.get((word_class(texts[at].lower()) or "", animate)):
            noun = chance.choice(pool) + ("s" if texts[at].endswith("s") else "")
            yield Example([*texts[:at], noun, *texts[at + 1 :]], right, animate)


def stacked(examples: list[Example], count: int, chance: random.Random) -> Iterator[Example]:
    """Labelled examples with more adjectives, many of which can also be nouns: "a cold, round plate"."""
    plain = [each for each in examples if each.texts[0].lower() in ("a", "an", "the") and 1 < min(each.right) < 6]
    used = {text.lower() for example in plain for text in example.texts[1 : min(example.right) - 1]}
    adjectives = sorted(word for word in used & wordnet.word_lists()["adjectives"] if word_class(word) not in ANIMATE)
    for texts, right, animate in chance.choices(plain, k=count):
        added = chance.sample(adjectives, chance.randint(1, 3))
        if chance.random() < 0.4:
            added = [text for word in added for text in (",", word)][1:]
        length = min(max(right) + chance.choice((0, 8, 20)), MAX_READ - len(added))
        moved = tuple(option + len(added) for option in right if option <= length)
        yield Example([texts[0], *added, *texts[1:length]], moved, animate)


def _clauses(texts: list[str]) -> list[list[str]]:
    edges = [-1, *(at for at, text in enumerate(texts) if text in MARKS), len(texts)]
    return [texts[start + 1 : stop] for start, stop in pairwise(edges) if stop > start + 1]


def batches(examples: list[Example], size: int, chance: random.Random) -> list[list[int]]:
    """Indices of examples of about one length, in a random order."""
    order = sorted(range(len(examples)), key=lambda at: len(examples[at].texts) + 3 * chance.random())
    found = [order[start : start + size] for start in range(0, len(order), size)]
    chance.shuffle(found)
    return found
