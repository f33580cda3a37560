"""Makes each description's one spaCy Doc: tokenizer → sentencizer → tagger → parser → subject network."""

import re
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...errors import EpigError, needs, quoted
from .description import Description
from .encoder import Encoder
from .lists import DATA
from .network import NEVER, SubjectFinder, all_tokens

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

SHIPPED = DATA / "pipeline"
BATCH = 256
KEPT_STRINGS = 50_000  # past this, a batch's new words are forgotten after it
_ENCODED = ["tok2vec", "tagger"]  # the components that encoder.py runs in their stead
_UNUSED = ("tokenizer", "ner", "lemmatizer", "attribute_ruler", "senter", "textcat", "entity_linker")
# spaCy's names are global, and one process may hold EPIG twice: from pip, and as a node pack.
_SUBJECT_FINDER, _ENCODER = (re.sub(r"\W", "_", f"{__name__}_{part}") for part in ("subject", "encoder"))
# A pipeline's vocabulary is shared state, and ComfyUI calls from two threads.
_LOCK = threading.Lock()


class Word(NamedTuple):
    """A token of the Doc: a word or a mark."""

    text: str
    lower: str
    start: int  # its offsets in the prompt
    end: int
    tag: str  # Penn Treebank's: NN, NNS, JJ, VBG, ...
    role: str  # its dependency label: nsubj, amod, pobj, ...
    head: int  # the index of the word that it depends on
    opens_sentence: bool
    subject_score: float  # the network's logits, where it has read the word
    animate_score: float


class Parse(NamedTuple):
    words: tuple[Word, ...]
    no_subject_score: float


def parse(descriptions: Sequence[Description], pipeline: str = "") -> list[Parse]:
    """`pipeline` names another spaCy pipeline, whose tagger and parser then replace the shipped ones."""
    texts = [description.text for description in descriptions]
    with _LOCK:
        nlp = load_pipeline(pipeline.strip())
        with nullcontext() if len(nlp.vocab.strings) < KEPT_STRINGS else nlp.memory_zone():
            docs = [nlp(texts[0])] if len(texts) == 1 else nlp.pipe(texts, batch_size=BATCH)
            return list(map(_copy_out, docs, descriptions))


@lru_cache(maxsize=4)
def load_pipeline(name: str) -> "Language":
    nlp = load_grammar(name)
    if not nlp.has_factory(_SUBJECT_FINDER):
        nlp.factory(_SUBJECT_FINDER, func=lambda nlp, name: SubjectFinder())
        nlp.factory(_ENCODER, func=lambda nlp, name: Encoder(*map(nlp.get_pipe, _ENCODED)))
    if not name:
        nlp.add_pipe(_ENCODER, name="encoder", before="parser")
        nlp.select_pipes(disable=_ENCODED)
    nlp.add_pipe(_SUBJECT_FINDER, name="subject")
    return nlp


def load_grammar(name: str) -> "Language":
    """The pipeline up to its parser."""
    with needs("spacy"):
        import spacy
        from spacy.tokenizer import Tokenizer
    try:
        nlp = spacy.load(name or SHIPPED, exclude=_UNUSED)
    except Exception as error:  # A name may be any package or folder, so it can fail in any way.
        raise EpigError(
            f"The spaCy pipeline {quoted(name or SHIPPED, 200)} could not be loaded ({error}). Name an "
            "installed pipeline or its folder, or leave the field empty for the one that ships with EPIG."
        ) from error
    if not {"tagger", "parser"} <= set(nlp.pipe_names) or nlp.lang != "en":
        raise EpigError(
            f"The spaCy pipeline {quoted(name, 200)} has no English tagger and parser. "
            "Name one that has, or leave the field empty for the one that ships with EPIG."
        )
    # The shipped tokenizer keeps "close-up", "1girl" and ":d" whole.
    nlp.tokenizer = Tokenizer(nlp.vocab).from_disk(SHIPPED / "tokenizer")
    if "sentencizer" not in nlp.pipe_names:
        nlp.add_pipe("sentencizer", first=True)
    return nlp


def _copy_out(doc: "Doc", description: Description) -> Parse:
    """All that is read of a Doc, as plain values that outlive the pipeline's memory zone."""
    (no_subject, _), *scores = doc.user_data["subject"]
    scores += [(NEVER, 0.0)] * (len(doc) - len(scores))
    places = doc.to_array(["IDX", "HEAD", "SENT_START"]).astype("int64").tolist()  # a head is relative to its token
    offsets, words = description.offsets, []
    for at, ((text, tag, role), (place, head, opens), (subject, animate)) in enumerate(
        zip(all_tokens(doc), places, scores, strict=True)
    ):
        lower = text.lower().replace("’", "'")
        start, end = offsets[place], offsets[place + len(text) - 1] + 1
        words.append(Word(text, lower, start, end, tag, role, at + head, opens == 1 or not at, subject, animate))
    return Parse(tuple(words), no_subject)
