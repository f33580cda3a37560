"""What the artist can set about the choice of descriptors."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from ...errors import EpigError, quoted
from ...lexicon.pool import Lexicon
from ...lexicon.ratings import MAX_DESCRIPTOR, PLAIN_TEXT, LexiconLike, load_lexicon
from ...lexicon.shipped import is_blocked
from .limits import DEFAULT_K, GAMMA, MAX_INTENSITY, MAX_K, MAX_LISTED, STRATEGIES

Words = str | Iterable[str]


@dataclass(frozen=True)
class Options:
    strategy: str
    k: int
    gamma: float
    lexicon: Lexicon
    intensity: float
    variation: int
    keep: tuple[str, ...]
    ban: tuple[str, ...]

    @property
    def count(self) -> int:
        """How many descriptors to choose: k at intensity 1, and at least one above 0."""
        return math.ceil(round(self.k * self.intensity, 9))


def make_options(
    strategy: str = STRATEGIES[0],
    k: int | None = None,
    gamma: float = GAMMA,
    lexicon: LexiconLike = None,
    intensity: float = 1.0,
    variation: int = 0,
    keep: Words = (),
    ban: Words = (),
) -> Options:
    """Check the settings and load the lexicon. `epig.enrich` describes each of them."""
    if strategy not in STRATEGIES:
        raise EpigError(f"Unknown strategy {quoted(strategy)}. Choose {' or '.join(STRATEGIES)}.")
    k = DEFAULT_K if k is None else k
    for name, number in (("k", k), ("gamma", gamma), ("intensity", intensity), ("variation", variation)):
        check_number(name, number)
    if not 1 <= k <= MAX_K or k != int(k):
        raise EpigError(f"k is {k}. Choose a whole number of descriptors from 1 to {MAX_K}.")
    if not 0 < gamma < math.inf:
        raise EpigError(f"gamma is {gamma}. Give a finite number above 0; the paper's is {GAMMA:g}.")
    if not 0 <= intensity <= MAX_INTENSITY:
        raise EpigError(f"The intensity is {intensity}. Choose from 0 (no change) to {MAX_INTENSITY:g}.")
    if not 0 <= variation < 2**64 or variation != int(variation):
        raise EpigError(f"The variation is {variation}. Give a whole number of 0 or more.")
    kept, banned = _listed(keep, "keep"), _listed(ban, "ban")
    for word in kept:
        if len(word) > MAX_DESCRIPTOR or not PLAIN_TEXT.fullmatch(word):
            raise EpigError(f"Cannot keep {quoted(word)}. List plain words or short phrases, with commas between.")
        if is_blocked(word):
            raise EpigError(f"Cannot keep {quoted(word)}: EPIG never inserts it. Take it off the list.")
        if word in banned:
            raise EpigError(f"{quoted(word)} is both kept and banned. Take it off one list.")
    return Options(strategy, int(k), gamma, load_lexicon(lexicon), intensity, int(variation), kept, banned)


def check_number(name: str, value: object) -> None:
    if not isinstance(value, (int, float, Real)):  # The first two are for speed.
        raise EpigError(f"{name} must be a number, not the {type(value).__name__} {quoted(value)}.")


def _listed(words: Words, name: str) -> tuple[str, ...]:
    if not words:
        return ()
    entries = re.split(r"[,;\n]", words) if isinstance(words, str) else words
    listed = tuple(dict.fromkeys(" ".join(entry.lower().split()) for entry in entries if entry.strip()))
    if len(listed) > MAX_LISTED[name]:
        raise EpigError(f"The {name} list has more than {MAX_LISTED[name]:,} entries. Shorten it.")
    return listed
