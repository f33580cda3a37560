"""Changes a prompt at character offsets. Besides the edits, only "a" and "an" change, to suit the next word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .reading import Reading

_ARTICLE_BEFORE = re.compile(r"(?<![\w'’&./-])(?<!- )(an?)\s+\Z", re.IGNORECASE)
_VOWEL_SOUND = re.compile(
    r"""hour | heir | hono[u]?r | honest | y[tv]
    | 8 | 1[18](?:\d\d)?(?!\d) | [aefhilmnorsx](?![a-z])            # an 8-bit, an 1800s, an x-ray
    | (?!eu | ewe | once\b | one(?!r|i) | ouija                     # but a euphoric, a one-eyed,
        | u(?![a-z]) | uni(?![mn]|d(?!i)|ron) | unani | ukr | u[bfkrstv][aeiou])   # a U-boat, a unique, a useless
      [aeiou]""",
    re.VERBOSE,
)
_INITIALS = re.compile(r"[B-DF-HJ-NP-TV-XZ]{2,}\b|LED\b")  # read letter by letter: an HDR photo
_ACCENTS = str.maketrans("àáâäåèéêëìíîïòóôöōùúûü", "aaaaaeeeeiiiiooooouuuu")


@dataclass(frozen=True)
class Inserted:
    """Text that carries the emotion, unlike the commas and small words around it."""

    text: str
    channel: str


@dataclass(frozen=True)
class Edit:
    """Put `pieces` in place of the prompt's `start:end`, which is empty for an insertion."""

    start: int
    end: int
    pieces: tuple[str | Inserted, ...] = ()

    @property
    def text(self) -> str:
        return "".join(piece if isinstance(piece, str) else piece.text for piece in self.pieces)


@dataclass(frozen=True)
class Edited:
    text: str
    inserted: tuple[Inserted, ...]
    spans: tuple[tuple[int, int], ...]  # where each of `inserted` stands in `text`


def apply_edits(reading: Reading, edits: Iterable[Edit]) -> Edited:
    """Insertions at one offset keep their order."""
    text, done = "", 0
    inserted, spans = [], []
    for edit in _with_articles(reading, sorted(edits, key=lambda edit: (edit.start, edit.end))):
        text += reading.prompt[done : edit.start]
        for piece in edit.pieces:
            if isinstance(piece, Inserted):
                inserted.append(piece)
                spans.append((len(text), len(text) + len(piece.text)))
            text += piece if isinstance(piece, str) else piece.text
        done = max(done, edit.end)
    return Edited(text + reading.prompt[done:], tuple(inserted), tuple(spans))


def article_for(text: str) -> str:
    """The indefinite article before `text`: "an honest", "a euphoric", "an 8-bit"."""
    text = text.lstrip(" \t\r\n([{\"'\\")
    if _INITIALS.match(text):
        text = text[0]
    return "an" if _VOWEL_SOUND.match(text.lower().translate(_ACCENTS)) else "a"


def _with_articles(reading: Reading, edits: list[Edit]) -> list[Edit]:
    result: list[Edit] = []
    for at, edit in enumerate(edits):
        match = _ARTICLE_BEFORE.search(reading.syntax.mask, max(0, edit.start - 40), edit.start)
        untouched = match and (not result or result[-1].end <= match.start())
        if match and untouched and not edit.text.startswith(",") and not reading.syntax.atom_at(match.end(1)):
            # After a removal, the next word is one inserted there or the one that followed.
            new_texts = (each.text for each in edits[at : at + 2] if each.pieces and each.start <= edit.end)
            article = article_for(next(new_texts, reading.prompt[edit.end : edit.end + 40]))
            if article != match[1].lower():
                result.append(Edit(match.start() + 1, match.end(1), (article[1:],)))
        result.append(edit)
    return result
