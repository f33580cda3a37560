"""The pipeline's last component: a small network that points at the subject's noun. tools/fit_subjects.py trains it.

It reads the first MAX_READ tokens. Each is the sum of rows of one table: one for the word, one for each of its traits,
and one each for its tag and its dependency label. A start row comes first; to point at it is to find no subject.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...lexicon.wordnet import singular, word_lists
from .lists import DATA, class_of, listed

if TYPE_CHECKING:
    from spacy.tokens import Doc

WEIGHTS = DATA / "subjects.npz"
MAX_READ = 64
NEVER = -1e4  # the score of a word that cannot be the subject
Floats = NDArray[np.float32]
Token = tuple[str, str, str]  # text, tag, dependency label
START: Token = ("the start", "", "")

_GRAMMAR = listed("grammar")
_LISTS = ("first_names", "artists", "media", "styles")
_WORDNET_LISTS = ("pictures", "adjectives", "mostly_adjectives", "verbs", "mostly_verbs", "first_names")
_LETTER = re.compile("[a-zß-ɏ]")
# A LoRA's trigger word has inner capitals, digits, a short prefix or too few vowels: "m4rbl3", "ral-mold".
_TRIGGER = re.compile(r"[a-z][A-Z]|\d[a-zA-Z]|[a-zA-Z]\d|^[a-z]{2,4}[-_]|[^aeiouyAEIOUY\W]{4}")


class SubjectFinder:
    """Leaves in `doc.user_data["subject"]` two logits for the start and each token read: subject, and animate."""

    def __call__(self, doc: "Doc") -> "Doc":
        [doc.user_data["subject"]] = logits([tokens_of(doc)]).tolist()
        return doc

    def pipe(self, docs: Iterable["Doc"], batch_size: int = 256) -> Iterator["Doc"]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            by_length = defaultdict(list)
            for doc in batch:
                by_length[min(len(doc), MAX_READ)].append(doc)
            for equals in by_length.values():
                for doc, found in zip(equals, logits([tokens_of(doc) for doc in equals]).tolist(), strict=True):
                    doc.user_data["subject"] = found
            yield from batch


def tokens_of(doc: "Doc") -> list[Token]:
    return all_tokens(doc)[:MAX_READ]


def all_tokens(doc: "Doc") -> list[Token]:
    """Read as one array, since spaCy makes an object for each token that is asked for."""
    strings = doc.vocab.strings
    rows = doc.to_array(["ORTH", "TAG", "DEP"]).tolist()
    return [(strings[text], strings[tag], strings[role]) for text, tag, role in rows]


def logits(prompts: Sequence[Sequence[Token]]) -> Floats:
    """For prompts of one length: [prompt, 1 + token, 2]."""
    weights = _weights()
    rows = b"".join([_row(token) for tokens in prompts for token in (START, *tokens)])
    looked_up = np.frombuffer(rows, np.float32).reshape(len(prompts), len(prompts[0]) + 1, -1)
    embedded, penalty = looked_up[..., :-1], looked_up[..., -1]
    count, length, width = embedded.shape
    padded = np.zeros((count, length + 2, width), np.float32)  # a row of zeros stands for no neighbour
    state = np.add(embedded, weights["places"][:length], out=padded[:, 1:-1])  # [prompt, token, width]
    for near, near_bias, mix in zip(weights["near"], weights["near_bias"], weights["mix"], strict=True):
        with_neighbours = np.concatenate((padded[:, :-2], state, padded[:, 2:]), axis=2)  # [prompt, token, 3 width]
        features = np.maximum(_times(with_neighbours, near) + near_bias, 0)  # [prompt, token, 1.5 width]
        state += _times(_with_strongest_so_far(features), mix)
    found = _times(state, weights["output"])  # [prompt, token, 2]
    found[..., 0] += penalty
    return found


@lru_cache(maxsize=4096)
def is_animate(noun: str) -> bool:
    """Of a noun that is not the subject. The network judges only subjects well, so it is shown the noun as one."""
    return bool(logits([[("a", "DT", "det"), (noun, "NN", "ROOT")]])[0, -1, 1] > 0)


def _times(values: Floats, matrix: Floats) -> Floats:
    """One product for all prompts and tokens, which is quicker than one for each prompt."""
    product: Floats = values.reshape(-1, len(matrix)).dot(matrix)
    return product.reshape(*values.shape[:2], -1)


def _with_strongest_so_far(features: Floats) -> Floats:
    """The last two sixths of the features become running maxima, from the left and from the right."""
    sixth = features.shape[2] // 6
    from_left, from_right = features[..., -2 * sixth : -sixth], features[:, ::-1, -sixth:]
    np.maximum.accumulate(from_left, axis=1, out=from_left)
    np.maximum.accumulate(from_right, axis=1, out=from_right)
    return features


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


@cache
def _row_numbers() -> dict[str, int]:
    return {name: row for row, name in enumerate(_weights()["names"].tobytes().decode("utf-8").split("\n"))}


@lru_cache(maxsize=32_768)
def _row(token: Token) -> bytes:
    """The token's vector, and then NEVER if it cannot be a subject. Bytes are the quickest to join."""
    text, tag, role = token
    row: Floats = _word_row(text) + _grammar_row(tag, role)
    return row.tobytes()


@lru_cache(maxsize=16_384)
def _word_row(text: str) -> Floats:
    return _sum_of([known_form(text, _row_numbers()), *_word_traits(text)], 0 if may_be_subject(text) else NEVER)


@lru_cache(maxsize=2048)
def _grammar_row(tag: str, role: str) -> Floats:
    return _sum_of(_grammar_traits(tag, role), 0)


def _sum_of(names: list[str], penalty: float) -> Floats:
    numbers, weights = _row_numbers(), _weights()
    found = [numbers[name] for name in names if name in numbers]
    row = np.full(weights["table"].shape[1] + 1, penalty, np.float32)
    row[:-1] = weights["scales"].take(found) @ weights["table"].take(found, axis=0)
    return row


def may_be_subject(text: str) -> bool:
    word = text.lower()
    return word not in _GRAMMAR and len(word) > 1 and bool(_LETTER.search(word))


def known_form(text: str, vocabulary: Container[str]) -> str:
    """The word, or else its last part or that part's singular, if the vocabulary has one of them."""
    word = "a" if text.lower() == "an" else text.lower()  # an insertion may turn "a" into "an"
    if word in vocabulary:
        return word
    last = re.split("[-_]", word)[-1]
    return next((form for form in (last, singular(last)) if form in vocabulary), "")


def traits_of(token: Token) -> list[str]:
    """What the network is told besides the word itself. Each name holds a space, so that none is a word."""
    text, tag, role = token
    return _grammar_traits(tag, role) + _word_traits(text)


def _grammar_traits(tag: str, role: str) -> list[str]:
    return [f"tag {tag}", f"role {role}"]


def _word_traits(text: str) -> list[str]:
    word = text.lower()
    if text == START[0] or not may_be_subject(word):
        return ["is a number" if word[0].isdigit() else "is no noun"]
    holds = {
        "capitalised": text[0].isupper(),
        "in capitals": text.isupper(),
        "hyphenated": "-" in word,
        "underscored": "_" in word,
        "like a trigger": _TRIGGER.search(text),
    }
    among = [name for name, words in _named_lists() if word in words]
    return [f"class {class_of(word)}", f"ends {word[-2:]}", *(f"is {name}" for name in holds if holds[name]), *among]


@cache
def _named_lists() -> list[tuple[str, frozenset[str]]]:
    own = [(f"is among {title}", listed(title)) for title in _LISTS]
    return own + [(f"is among WordNet's {title}", word_lists()[title]) for title in _WORDNET_LISTS]
