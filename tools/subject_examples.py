"""Examples for the subject finder: the labelled prompts, and new ones cut and spliced from them."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from epig.core.prompt.description import describe
from epig.core.prompt.lists import class_of
from epig.core.prompt.network import MAX_READ, Token, may_be_subject, tokens_of
from epig.core.prompt.phrases import COUNT_TAG
from epig.core.prompt.pipeline import load_grammar
from epig.core.prompt.syntax import read_syntax
from epig.lexicon import wordnet
from epig.lexicon.pool import pack_pool
from labelled_prompts import Label, all_prompts, is_right
from spacy.tokens import Doc

FRAMINGS = (
    *("pixel art sprite", "16-bit game sprite", "sprite sheet", "8-bit icon", "flat vector icon", "minimalist logo"),
    *("die-cut sticker", "line drawing", "woodcut print", "tattoo design", "character sheet", "trading card art"),
    *("isometric render", "emblem", "avatar", "paper cutout", "linocut", "embroidered patch design"),
    *("coloring book page", "emoji", "stencil", "storyboard panel", "cave painting"),
)
MARKS = (",", ".")


class Example(NamedTuple):
    """`right` holds the right options, the best first: 0 for no subject, or a word's index plus 1."""

    texts: list[str]
    right: tuple[int, ...] = ()
    animate: bool = False


def read_examples(folder: Path) -> dict[str, list[Example]]:
    """The "tune", "validation" and "unlabelled" examples. Prompts with a count tag need no search."""
    examples: dict[str, list[Example]] = {"tune": [], "validation": [], "unlabelled": []}
    tokenizer = load_grammar("").tokenizer
    for prompt, label in all_prompts(folder):
        texts = [token.text for token in tokenizer(describe(read_syntax(prompt).mask).text)]
        if label["half"] != "report" and texts and not any(COUNT_TAG.fullmatch(text.lower()) for text in texts):
            texts = texts[:MAX_READ]
            example = Example(texts, _right(texts, label), label["animate"]) if "heads" in label else Example(texts)
            if example.right or label["half"] != "tune":
                examples[label["half"]].append(example)
    return examples


def parsed(examples: list[Example]) -> list[list[Token]]:
    """Each example's words with the tags and dependency labels that the shipped pipeline gives them."""
    nlp = load_grammar("")
    return [tokens_of(doc) for doc in nlp.pipe((Doc(nlp.vocab, each.texts) for each in examples), batch_size=256)]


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
    alike = defaultdict(list)
    for text in (text for example in examples for text in example.texts if may_be_subject(text)):
        alike[_likeness(text)].append(text)
    for _ in range(count):
        (texts, right, _), (other, other_right, _) = chance.choice(headed), chance.choice(headed)
        first, last, other_first = min(right) - 1, right[0], min(other_right) - 1
        match chance.randrange(9):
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
            case 6 | 7:
                swapped = [may_be_subject(text) and chance.random() < 0.3 for text in texts]
                texts = [chance.choice(alike[_likeness(t)]) if s else t for t, s in zip(texts, swapped, strict=True)]
            case _:
                texts = [text for text in texts if chance.random() > (0.6 if text in MARKS else 0.12)] or texts
        yield Example(texts[: chance.choice((12, 20, 32, 32, MAX_READ))])


def _likeness(text: str) -> tuple[object, ...]:
    word = text.lower()
    return class_of(word), word in wordnet.word_lists()["adjectives"], word.endswith("s"), word.endswith(("ing", "ed"))


def renamed(examples: list[Example], count: int, chance: random.Random) -> Iterator[Example]:
    """Labelled examples whose noun is swapped for any other of its WordNet class, so that rare nouns are met."""
    plain = [(noun, title) for noun, title in wordnet.nouns().items() if noun.isalpha() and len(noun) > 3]
    nouns = {
        (title, title in ("person", "animal")): [noun for noun, its_title in plain if its_title == title]
        for title in ("person", "animal", "scene", "object", "clothing")
    }
    single = [example for example in examples if len(example.right) == 1 and example.right[0]]
    for texts, right, animate in chance.choices(single, k=count):
        at = right[0] - 1
        if pool := nouns.get((class_of(texts[at].lower()) or "", animate)):
            noun = chance.choice(pool) + ("s" if texts[at].endswith("s") else "")
            yield Example([*texts[:at], noun, *texts[at + 1 :]], right, animate)


def stacked(examples: list[Example], count: int, chance: random.Random) -> Iterator[Example]:
    """Labelled examples with more adjectives, many of which can also be nouns: "a cold, round plate"."""
    plain = [each for each in examples if each.texts[0].lower() in ("a", "an", "the") and 1 < min(each.right) < 6]
    used = {text.lower() for example in plain for text in example.texts[1 : min(example.right) - 1]}
    adjectives = sorted(word for word in used & wordnet.word_lists()["adjectives"] if class_of(word) != "person")
    adjectives += [each.word for each in pack_pool().descriptors if not each.is_phrase]
    for texts, right, animate in chance.choices(plain, k=count):
        added = chance.sample(adjectives, chance.randint(1, 3))
        if chance.random() < 0.4:
            added = [text for word in added for text in (",", word)][1:]
        length = min(max(right) + chance.choice((0, 8, 20)), MAX_READ - len(added))
        moved = tuple(option + len(added) for option in right if option <= length)
        yield Example([texts[0], *added, *texts[1:length]], moved, animate)


def prefaced(examples: list[Example], count: int, chance: random.Random) -> Iterator[Example]:
    """Labelled examples behind a LoRA's trigger word ("qorvex, ...") or a medium ("pixel art sprite of ...")."""
    plain = [each for each in examples if 0 < min(each.right) < 5 and max(each.right) < 8]
    for texts, right, animate in chance.choices(plain, k=count):
        if texts[0].lower() in ("a", "an") and chance.random() < 0.6:
            added, texts = [*chance.choice(FRAMINGS).split(), "of"], [texts[0].lower(), *texts[1:]]
        else:
            syllables = (
                chance.choice("bdfgkmnqrstvwxz") + chance.choice("aeiouy03lr") for _ in range(chance.randint(2, 3))
            )
            word = "".join(syllables) + chance.choice("kxnz")
            added = [chance.choice((word, word.upper())), *chance.choice(([","], [","], ["style", ","]))]
        yield Example([*added, *texts][: chance.choice((16, 32))], tuple(at + len(added) for at in right), animate)


def _clauses(texts: list[str]) -> list[list[str]]:
    edges = [-1, *(at for at, text in enumerate(texts) if text in MARKS), len(texts)]
    return [texts[start + 1 : stop] for start, stop in pairwise(edges) if stop > start + 1]


def batches(examples: list[Example], size: int, chance: random.Random) -> list[list[int]]:
    """Indices of examples of about one length, in a random order."""
    order = sorted(range(len(examples)), key=lambda at: len(examples[at].texts) + 3 * chance.random())
    found = [order[start : start + size] for start in range(0, len(order), size)]
    chance.shuffle(found)
    return found
