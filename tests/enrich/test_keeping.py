"""The card swaps a cue by keeping one of its alternatives."""

import pytest
from epig import enrich

CASES = [
    ("a fisherman mending a net", "joy"),
    ("a bowl of ramen", "anxiety"),
    ("1girl, solo, classroom", "sadness"),
    ("a father and his daughter at a table", "father = anger; daughter = sadness"),
    ("A woman reads a letter.", "calm -> sadness"),
    ("Make the woman sit down", "awe"),
]


@pytest.mark.parametrize(("prompt", "emotion"), CASES)
def test_keeping_what_was_chosen_changes_nothing(prompt, emotion):
    usual = enrich(prompt, emotion)
    for choice in usual.ranking:
        assert enrich(prompt, emotion, keep=choice.word) == usual


@pytest.mark.parametrize(("prompt", "emotion"), CASES)
def test_a_kept_alternative_takes_the_place_that_offered_it(prompt, emotion):
    usual = enrich(prompt, emotion).ranking
    for place, choice in enumerate(usual):
        for other in choice.alternatives:
            swapped = enrich(prompt, emotion, keep=other).ranking
            assert swapped[:place] == usual[:place] and len(swapped) == len(usual)
            assert swapped[place].word == other and choice.word in swapped[place].alternatives
