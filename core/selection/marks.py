"""Keeps descriptors from repeating or contradicting the prompt, or each other.

Every descriptor carries marks: its words' stems, its family and what it implies. A prompt rules out a set of marks,
and a descriptor fits if it has none of them.
"""

from collections.abc import Sequence
from functools import lru_cache

from ...lexicon import shipped
from ...lexicon.pool import Descriptor, Lexicon, pack_pool, words_of

JOINERS = frozenset({"a", "an", "and", "of", "the"})
STEM = 5  # words that share this many first letters count as one: "simple", "simplicity"
LONGEST_CUE = 3  # words


def names_of(descriptor: Descriptor) -> frozenset[str]:
    """The marks by which a descriptor can be repeated."""
    stems = (word[:STEM] for word in words_of(descriptor.word) if word not in JOINERS)
    return frozenset((*stems, f"is:{descriptor.word}", f"family:{descriptor.family}"))


def marks_of(descriptor: Descriptor) -> frozenset[str]:
    return names_of(descriptor).union(f"implies:{tag}" for tag in descriptor.implies)


@lru_cache(maxsize=8)
def _cues(lexicon: Lexicon) -> tuple[dict[str, frozenset[str]], frozenset[str]]:
    """The marks that each cue rules out, and the words that open a cue of several words."""
    cues: dict[str, set[str]] = {}
    for cue, tags in shipped.ruled_out():
        cues.setdefault("_".join(words_of(cue)), set()).update(f"implies:{tag}" for tag in tags)
    known = pack_pool().by_word | lexicon.by_word
    forms = {form: known[row[0]] for row in shipped.expressions() for form in row}
    for word, descriptor in (known | forms).items():
        cues.setdefault("_".join(words_of(word)), set()).add(f"family:{descriptor.family}")
    openers = frozenset(cue.partition("_")[0] for cue in cues if "_" in cue)
    return {cue: frozenset(marks) for cue, marks in cues.items()}, openers


def ruled_out_by(words: Sequence[str], lexicon: Lexicon) -> set[str]:
    """The marks that would repeat these words, say them again in other words, or contradict them."""
    cues, openers = _cues(lexicon)
    words = words_of(" ".join(words))
    marks = {word[:STEM] for word in words}
    for start, word in enumerate(words):
        if word in cues:
            marks |= cues[word]
        if word in openers:
            for size in range(2, LONGEST_CUE + 1):
                marks.update(cues.get("_".join(words[start : start + size]), ()))
    return marks


def _singulars(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") for word in words_of(text))


@lru_cache(maxsize=16)
def _banned_runs(ban: tuple[str, ...]) -> frozenset[tuple[str, ...]]:
    return frozenset(map(_singulars, ban))


def is_banned(text: str, ban: tuple[str, ...]) -> bool:
    """Whether a banned word or phrase, singular or plural, stands anywhere in the text."""
    words, runs = _singulars(text), _banned_runs(ban)
    return any(words[start:end] in runs for end in range(len(words) + 1) for start in range(end))
