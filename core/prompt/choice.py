"""Choose the phrase that holds the subject. This needs no parser, so only a few words get parsed."""

from __future__ import annotations

from .evidence import candidates
from .phrases import Phrase
from .segments import Segments
from .weights import score

_SURE = 4.0  # Later phrases so seldom beat this score that they are not read.
_SURE_OF_TAG = 6.5  # In a list of tags, a creature often follows a good setting.
_PATIENCE = 4  # How many more phrases may beat a lesser one.


def choose_phrase(segments: Segments) -> Phrase | None:
    """The phrase with the highest score. Having no subject scores 0."""
    best, most, waited = None, 0.0, 0
    for phrase, features in candidates(segments):
        waited += best is not None
        if (points := score(features)) > most:
            best, most, waited = phrase, points, 0
            if points >= (_SURE_OF_TAG if "tag" in features else _SURE):
                break
        if waited == _PATIENCE:
            break
    return best
