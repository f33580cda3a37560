"""When a search stops. This module loads nothing heavy, since the pack and `epig --help` read it as they start."""

from dataclasses import dataclass

from ...errors import EpigError

MAX_TRIES = 200
MAX_DISTANCE = 1.5  # a little more than the plane's diagonal
TRIES_HELP = "The most renders for one prompt and emotion."
WITHIN_HELP = "Stop once a picture scores this near to the target, on the plane from 0 to 1. At 0, every try is used."


@dataclass(frozen=True)
class Limits:
    tries: int = 4
    within: float = 0.1

    def __post_init__(self) -> None:
        if not 1 <= self.tries <= MAX_TRIES:
            raise EpigError(f"tries is {self.tries}. Give a whole number from 1 to {MAX_TRIES}.")
        if not 0 <= self.within <= MAX_DISTANCE:
            raise EpigError(f"within is {self.within}. Give a distance from 0 to {MAX_DISTANCE}, such as 0.1.")
