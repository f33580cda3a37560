"""All that EPIG knows of a prompt, as one frozen value. Selection and editing use nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...errors import EpigError, quoted
from ...lexicon.wordnet import singular, word_lists
from .description import describe
from .dialect import dialect_of
from .lists import class_of, listed
from .network import is_animate
from .phrases import Phrase, characters, count_tag, heads_a_phrase, is_noun, phrase_at
from .pipeline import Parse, Word, parse
from .stimulus import Stimulus, find_stimulus
from .syntax import Syntax, read_syntax

EMPTY = "The prompt is empty."
NOT_ENGLISH = "No subject was found: only English is read."
NO_SUBJECT = "No subject was found in the prompt. If it has one, name it in the subject field."

BENEFIT_OF_DOUBT = 2.0  # in logits, for a concrete noun against the answer that there is no subject
THING_DOUBT = 2.0  # and for WordNet's word that a noun is a thing, against the answer that it is animate

_FOREIGN, _GRAMMAR, _STYLES = listed("foreign"), listed("grammar"), listed("media", "styles")
_CONCRETE = ("person", "animal", "scene", "time", "object")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-ZÀ-ɏ]")
_SUBJECT_WORD = re.compile(r"[^\W_]+")
_STRAY_MARKS = re.compile(r" *[,\n][ ,\n]*")


@dataclass(frozen=True)
class Reading:
    prompt: str
    syntax: Syntax
    words: tuple[Word, ...]
    """Of the description alone: no syntax, lettering, credits or negative prompt."""
    sentences: tuple[range, ...]
    """As indices of `words`, which the phrases and the stimulus also use."""
    subject: Phrase | None
    characters: tuple[Phrase, ...]
    """Every person and animal, the subject included."""
    stimulus: Stimulus | None
    dialect: str
    notes: tuple[str, ...]

    @property
    def subject_text(self) -> str:
        return self.text(self.subject.first, self.subject.head) if self.subject else ""

    @property
    def head_text(self) -> str | None:
        """The subject's noun."""
        return self.text(self.subject.head, self.subject.head) if self.subject else None

    @property
    def stimulus_text(self) -> str:
        return self.text(self.stimulus.first, self.stimulus.last) if self.stimulus else ""

    @property
    def context_text(self) -> str:
        """All that is neither subject nor stimulus."""
        taken = [self.span(self.subject.first, self.subject.head)] if self.subject else []
        taken += [self.span(self.stimulus.first, self.stimulus.last)] if self.stimulus else []
        edges = [0, *sorted(edge for span in taken for edge in span), len(self.prompt)]
        rest = " ".join(self._plain(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))
        return _STRAY_MARKS.sub(", ", re.sub(" +", " ", rest)).replace(" .", ".").strip(" ,.")

    def text(self, first: int, last: int) -> str:
        """Some words as the artist wrote them, less weights."""
        return " ".join(self._plain(*self.span(first, last)).split())

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The offsets of some words, widened over any wildcard, quotation or aside at either end."""
        start, end = self.words[first].start, self.words[last].end
        opening, closing = self._shown_whole(start), self._shown_whole(end - 1)
        return opening[0] if opening else start, closing[1] if closing else end

    def sentence_of(self, at: int) -> range:
        return next(sentence for sentence in self.sentences if at in sentence)

    def _shown_whole(self, offset: int) -> tuple[int, int] | None:
        atom = self.syntax.atom_at(offset)
        return atom if atom and (self.prompt[atom[0]] == "_" or self.syntax.mask[atom[1] - 1] in '"~') else None

    def _plain(self, start: int, end: int) -> str:
        text = list(self.syntax.mask[start:end])
        for atom_start, atom_end in self.syntax.atoms:
            if start <= atom_start and atom_end <= end and self._shown_whole(atom_end - 1):
                text[atom_start - start : atom_end - start] = self.prompt[atom_start:atom_end]
        return "".join(text)


def read(prompt: str, subject: str = "", pipeline: str = "") -> Reading:
    """`subject` gives words of the prompt to take as its subject; `pipeline` names another spaCy pipeline."""
    return read_many([prompt], subject, pipeline)[0]


def read_many(prompts: Sequence[str], subject: str = "", pipeline: str = "") -> list[Reading]:
    """What `read` gives for each prompt, but parsed in batches."""
    subject = subject.strip()
    syntaxes = [read_syntax(prompt) for prompt in prompts]
    parses = parse([describe(syntax.mask, spared=subject) for syntax in syntaxes], pipeline)
    return [_reading(*each, subject) for each in zip(prompts, syntaxes, parses, strict=True)]


def _reading(prompt: str, syntax: Syntax, parsed: Parse, named: str) -> Reading:
    words = parsed.words
    starts = [at for at, word in enumerate(words) if word.opens_sentence]
    sentences = tuple(range(*edges) for edges in pairwise([*starts, len(words)]))
    is_english = _is_english(words)
    subject = None
    if named:
        subject = _named_subject(prompt, syntax, words, named)
    elif is_english:
        subject = _found_subject(parsed)

    stimulus = None
    notes: tuple[str, ...] = ()
    if subject:
        stimulus = find_stimulus(words, subject, next(each for each in sentences if subject.head in each))
    else:
        notes = (EMPTY if not prompt.strip() else NO_SUBJECT if is_english else NOT_ENGLISH,)
    cast = tuple(characters(words, subject)) if subject or is_english else ()
    return Reading(prompt, syntax, words, sentences, subject, cast, stimulus, dialect_of(words, sentences), notes)


def _is_english(words: Sequence[Word]) -> bool:
    """False of "雨の中の猫" and "una niña en el parque", and true of "a cat, 雨" and "a van in la"."""
    opening = [word.lower for word in words[:30] if word.text[0].isalpha()]
    if any(word in _GRAMMAR and word != "a" for word in opening):
        return True
    if any(map(_OTHER_SCRIPT.search, opening)):
        return any(word.isascii() and class_of(word) for word in opening)
    foreign = len(_FOREIGN.intersection(opening)) + (bool(opening) and opening[0] in _FOREIGN)
    return foreign < 2 or sum(bool(class_of(word)) for word in opening if word not in _FOREIGN) > len(opening) / 2


def _found_subject(parsed: Parse) -> Phrase | None:
    """A count tag such as 1girl, wherever it stands, or else the word that the network points at."""
    words = parsed.words
    for at in range(len(words)):
        if count_tag(words, at):
            return phrase_at(words, at, animate=True)
    best = max(range(len(words)), key=lambda at: words[at].subject_score, default=None)
    if best is None:
        return None
    if (doers := _doers_before(words, best)) is not None:
        return phrase_at(words, doers, animate=True)
    if _is_listed_adjective(words, best):
        noun = words[best].head
        return phrase_at(words, noun, animate=is_animate(words[noun].lower))
    if words[best].subject_score + BENEFIT_OF_DOUBT * _is_concrete(words[best]) < parsed.no_subject_score:
        return None
    is_odd_plural = class_of(words[best].lower) is None and words[best].lower.endswith("s") and best == 0
    is_doubtful = class_of(words[best].lower) in ("scene", "object", "body") or is_odd_plural
    doubt = THING_DOUBT if is_doubtful or words[best].tag == "JJ" else 0
    return phrase_at(words, best, animate=words[best].animate_score > doubt or _is_called_he_or_she(words, best))


def _is_concrete(word: Word) -> bool:
    return class_of(word.lower) in _CONCRETE and word.lower not in _STYLES


def _is_called_he_or_she(words: Sequence[Word], at: int) -> bool:
    """As the organiser is in "A union organiser speaks. She holds a megaphone", where nobody else could be meant."""
    pronoun = next((each for each in range(at + 1, len(words)) if words[each].lower in ("he", "she", "his", "her")), 0)
    if not pronoun or class_of(words[at].lower) in ("scene", "body") or words[0].tag != "DT":
        return False
    others = (word for word in (*words[: max(at - 1, 0)], *words[at + 1 : pronoun]) if is_noun(word))
    return not any(class_of(word.lower) in ("person", "animal", "name", None) for word in others)


def _doers_before(words: Sequence[Word], best: int) -> int | None:
    """The people of "A couple wave to us." or "Volunteers plant trees.", where the verb passes for a noun."""
    at = int(words[0].tag == "DT")
    stop = next((each for each, word in enumerate(words) if word.text == "."), 0)
    if not at < best <= at + 3 or stop < best + 3 or any(word.tag in ("VBZ", "VBP") for word in words[best + 1 : stop]):
        return None
    noun, verb = words[at].lower, singular(words[at + 1].lower)
    are_people = noun in ("couple", "family", "crowd") or (class_of(noun) == "person" and singular(noun) != noun)
    is_verb = verb in word_lists()["verbs"] and verb not in (*_STYLES, "room", "house", "car", "book")
    return at if are_people and is_verb else None


def _is_listed_adjective(words: Sequence[Word], at: int) -> bool:
    """The network may take "a cold" of "a cold, dark night" for a whole phrase. The parser knows better."""
    noun = words[at].head
    if words[at].tag != "JJ" or noun <= at or not is_noun(words[noun]) or words[at + 1].text != ",":
        return False
    return words[phrase_at(words, noun, animate=False).first].tag == "DT"


def _named_subject(prompt: str, syntax: Syntax, words: Sequence[Word], named: str) -> Phrase:
    """Of "a girl holding a balloon" it is the girl, and of "portrait of a woman" the woman."""
    inside = locate(prompt, syntax, words, named)
    if not inside:
        raise EpigError(
            f"The subject {quoted(named)} is not in the prompt (quotations, comments and LoRA tags do not count). "
            "Type words from the prompt, or leave the subject empty to have it found."
        )
    nouns = [at for at in inside if heads_a_phrase(words, at) and words[at].role != "poss"]
    things = [at for at in nouns if words[at].lower not in listed("media") and class_of(words[at].lower) != "quantity"]
    head = (things or nouns or inside[-1:])[0]
    return phrase_at(words, head, animate=words[head].animate_score > 1 or is_animate(words[head].lower))


def locate(prompt: str, syntax: Syntax, words: Sequence[Word], text: str) -> list[int]:
    """The indices of the words that some text of the artist's stands for. "the dog" also finds "a dog"."""
    wanted = _SUBJECT_WORD.findall(text[:200])
    without_article = wanted[1:] if wanted[:1] and wanted[0].lower() in ("a", "an", "the", "his", "her") else []
    for each in filter(None, (wanted, without_article)):
        body = r"[\W_]{1,40}".join(each)
        has_spaces = each[0][0] < "\u0e00"  # Thai, Chinese and Japanese have none
        for match in re.finditer(rf"(?<![^\W_]){body}(?![^\W_])" if has_spaces else body, prompt, re.IGNORECASE):
            atom = syntax.atom_at(match.start())
            # A wildcard or a later option of a choice stands for the word that is read in its place.
            start, end = atom if atom and prompt[atom[0]] in "_{[$" else match.span()
            found = [at for at, word in enumerate(words) if word.start < end and word.end > start]
            if any(words[at].text[0].isalnum() for at in found):
                return found
    return []
