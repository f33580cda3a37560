"""Choose "a" or "an" by the sound of the next word."""

from __future__ import annotations

import re

_VOWEL_SOUND = re.compile(
    r"""hour | heir | hono[u]?r | honest | 8 | 1[18](?:\d\d)?(?!\d) | [aefhilmnorsx](?![a-z]) | y[tv]
    | (?!eu | ewe | once\b | one(?!r|i) | ouija | u(?![a-z]) | uni(?![mn]|d(?!i)|ron) | unani | ukr
        | u[bfkrstv][aeiou]) [aeiou]""",
    re.VERBOSE,
)
_INITIALS = re.compile(r"[B-DF-HJ-NP-TV-XZ]{2,}\b|LED\b")
_ACCENTS = str.maketrans("àáâäåèéêëìíîïòóôöōùúûü", "aaaaaeeeeiiiiooooouuuu")


def article_for(text: str) -> str:
    """The indefinite article before `text`: "an honest", "a euphoric", "an 8-bit"."""
    text = text.lstrip(" \t\r\n([{\"'\\")
    if _INITIALS.match(text):
        text = text[0]
    return "an" if _VOWEL_SOUND.match(text.lower().translate(_ACCENTS)) else "a"
