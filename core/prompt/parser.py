"""Load a spaCy pipeline and tag and parse short runs of words with it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...errors import EpigError, needs, quoted
from .cues import DATA

if TYPE_CHECKING:
    from spacy.language import Language

SHIPPED = DATA / "pipeline"
BATCH = 256
KEPT_STRINGS = 10_000
_UNUSED = ("tokenizer", "ner", "lemmatizer", "attribute_ruler", "senter", "textcat", "entity_linker")
# A pipeline's vocabulary and a memory zone are shared state, and ComfyUI calls from two threads.
_LOCK = threading.Lock()


class Parse(NamedTuple):
    """Each word's Penn tag, dependency label and the index of its head."""

    tags: list[str]
    labels: list[str]
    heads: list[int]


@lru_cache(maxsize=4)
def _load(pipeline: str) -> Language:
    with needs("spacy"):
        import spacy
        from spacy.attrs import NORM, SHAPE, SUFFIX
    try:
        nlp = spacy.load(pipeline or SHIPPED, exclude=_UNUSED)
    except Exception as error:  # A name may be any package or folder, so it can fail in any way.
        raise EpigError(
            f"The spaCy pipeline {quoted(pipeline or SHIPPED, 200)} could not be loaded ({error}). Name an "
            "installed pipeline or its folder, or leave the field empty for the one that ships with EPIG."
        ) from error
    if not {"tagger", "parser"} <= set(nlp.pipe_names) or nlp.lang != "en":
        raise EpigError(
            f"The spaCy pipeline {quoted(pipeline, 200)} has no English tagger and parser. "
            "Name one that has, or leave the field empty for the one that ships with EPIG."
        )
    if not pipeline:  # Working out a new word's other attributes would take a fifth of a batch's time.
        getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
        for attribute in set(getters) - {NORM, SUFFIX, SHAPE}:
            del getters[attribute]
    return nlp


def parse(runs: Sequence[Sequence[str]], pipeline: str = "") -> list[Parse]:
    """Parse each run of words. The pipeline's vocabulary stops growing at `KEPT_STRINGS`."""
    pipeline = pipeline.strip()
    if not runs and not pipeline:
        return []
    keys = [tuple(run) for run in runs]
    distinct = list(dict.fromkeys(keys))
    parses = []
    with _LOCK:
        nlp = _load(pipeline)
        for start in range(0, len(distinct), BATCH):
            # Common words come early and are worth keeping; later ones are forgotten after their batch.
            with nullcontext() if len(nlp.vocab.strings) < KEPT_STRINGS else nlp.memory_zone():
                parses += _parse_batch(nlp, distinct[start : start + BATCH])
    found = dict(zip(distinct, parses, strict=True))
    return [found[key] for key in keys]


def _parse_batch(nlp: Language, runs: Sequence[Sequence[str]]) -> list[Parse]:
    from spacy.attrs import DEP, HEAD, TAG
    from spacy.tokens import Doc

    docs = [Doc(nlp.vocab, words=list(words), spaces=[True] * len(words)) for words in runs]
    strings = nlp.vocab.strings
    parses = []
    for doc in nlp.pipe(docs, batch_size=BATCH):
        tags, labels, steps = doc.to_array([TAG, DEP, HEAD]).T.tolist()
        heads = [(at + step) % 2**64 for at, step in enumerate(steps)]  # Offsets come unsigned.
        parses.append(Parse([strings[tag] for tag in tags], [strings[label] for label in labels], heads))
    return parses
