"""The offsets at which an adjective, a clause or a sentence can be added without harm."""

import re
from functools import lru_cache

from ...lexicon.wordnet import is_english
from .reading import Reading

CHUNK = 75
"""Tokens in the first chunk of CLIP's input, which alone gives the pooled vector."""
_PIECE = re.compile(r"[A-Za-z]+|\S")
_BREAKS = ",.;!?\n"
_CLAUSE_END = re.compile(r"[,;!?\n]|\.(?!\w)(?<!\b\w\.)")
_EMPHASIS = re.compile(r"!{2,}")  # "ornate armor!!", which belongs to the words before it
_CONTINUATIONS = ("IN", "TO", "CC", "WDT", "WP", "WRB", "VBZ", "VBP", "VBD")  # "a castle, on a hill"


def before_word(reading: Reading, at: int) -> int | None:
    """Where an adjective goes before a word. None if that is in a quotation or well inside a choice."""
    prompt, syntax = reading.prompt, reading.syntax
    offset = reading.words[at].start
    if atom := syntax.atom_at(offset):
        opens_atom = not syntax.mask[atom[0] : offset].strip()
        if not (opens_atom and prompt[atom[0]] in "{[$_"):
            return None
        offset = atom[0]
    # Step out of brackets that open here: the artist weighted their own words, not ours.
    for earlier in range(offset - 1, -1, -1):
        if prompt[earlier] not in "([{\\ " or syntax.atom_at(earlier + 1):
            break
        offset = earlier if prompt[earlier] != " " else offset
    return offset


def after_word(reading: Reading, at: int) -> int | None:
    """Just after a word and any aside. None if that is inside a choice or a quotation."""
    has_aside = at + 1 < len(reading.words) and reading.words[at + 1].text == "~"
    offset = reading.span(at, at + has_aside)[1]
    return None if reading.syntax.atom_at(offset) else offset


def after_tag(reading: Reading, at: int) -> int | None:
    """The end of the comma-separated clause that holds a word."""
    start = reading.words[at].end
    found = _CLAUSE_END.search(reading.syntax.mask, start)
    end = found.start() if found else len(reading.prompt)
    return _outside(reading, min(end, reading.syntax.wall_after(start)), start)


def after_clause(reading: Reading, at: int) -> int | None:
    """The end of a word's clause, and of those that go on with it: "a castle, on a hill| , oil painting"."""
    words, wall = reading.words, reading.syntax.wall_after(reading.words[at].end)
    last = at
    for following in range(at + 1, len(words)):
        word = words[following]
        if word.end > wall or word.opens_sentence:
            break
        if word.text in ",;" and following + 1 < len(words):
            # "in a dark, damp cellar" is one phrase
            inside_phrase = words[last].role == "amod" and following < words[last].head < following + 4
            if not inside_phrase and words[following + 1].tag not in _CONTINUATIONS:
                break
        elif word.text not in _BREAKS:
            last = following
    return after_tag(reading, last)


def after_sentence(reading: Reading, at: int) -> int | None:
    """Just after the full stop of a word's sentence, or where that stop is missing."""
    words, wall = reading.words, reading.syntax.wall_after(reading.words[at].end)
    last = max(each for each in reading.sentence_of(at) if words[each].end <= wall)
    is_last = last + 1 == len(words) or words[last + 1].end > wall
    offset = _outside(reading, wall if is_last else words[last].end, words[at].end)
    return None if offset is None else _past_stops(reading, offset)


def end_of_scene(reading: Reading) -> int | None:
    """The end of the prompt's common part, before a last full stop. None if words can only open the prompt."""
    start = scene_start(reading)
    return _outside(reading, min(reading.syntax.wall_after(start + 1), reading.syntax.unclosed), start)


def end_of_sentences(reading: Reading) -> int | None:
    """The end of the prompt's common part, after a last full stop."""
    offset = end_of_scene(reading)
    return None if offset is None else _past_stops(reading, offset)


def _past_stops(reading: Reading, offset: int) -> int:
    while reading.prompt[offset : offset + 1] in tuple(".!?…。"):
        offset += 1
    return offset


def scene_start(reading: Reading) -> int:
    fields = reading.syntax.fields
    return fields.descriptions[fields.scene][0]


def fits_first_chunk(reading: Reading, offset: int, added: str) -> bool:
    """Whether text that is added at an offset ends within CLIP's first chunk."""
    text = f"{reading.syntax.mask[:offset]} {added}"
    return len(text) <= CHUNK or sum(map(_tokens_in, _PIECE.findall(text))) <= CHUNK


@lru_cache(maxsize=16_384)
def _tokens_in(piece: str) -> int:
    """A high guess, since CLIP's tokenizer is not loaded to enrich. It cuts names and rare words into short pieces."""
    return 1 + len(piece) // 8 if is_english(piece.lower()) or len(piece) < 5 else 1 + len(piece) // 2


def _outside(reading: Reading, end: int, start: int) -> int | None:
    """After the last word of `start:end`, and outside its brackets."""
    mask, unclosed = reading.syntax.mask, reading.syntax.unclosed
    last = len(mask[:end].rstrip(f"{_BREAKS} \t\r:…。"))
    last += mask[last : last + 1] == "." and bool(re.search(r"\b\w\.\w$", mask[:last][-4:]))  # the stop of "a.m."
    if emphasis := _EMPHASIS.match(mask, last):
        last = emphasis.end()
    breaks_a_clause = end == unclosed and not mask[last:end].strip()  # "a dog (in a park"
    if last < start or last == 0 or (last == start and not mask[last - 1].strip()) or breaks_a_clause:
        return None
    return _checked(reading, reading.syntax.way_out(last))


def _checked(reading: Reading, offset: int) -> int | None:
    return offset if offset <= reading.syntax.unclosed else None
