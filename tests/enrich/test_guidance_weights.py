"""The weights that guidance gives a conditioning's entries, read as the sampler reads them."""

import math

import pytest
import torch
from epig import EpigError
from epig.core.guidance import guide
from hypothesis import given
from hypothesis import strategies as st

STRENGTHS = st.integers(-8, 12).map(lambda quarters: quarters / 4)
STARTS = st.sampled_from([0, 0.25, 0.5, 1])
MASKS = st.none() | st.lists(st.sampled_from([0, 0.5, 1]), min_size=4, max_size=4).map(
    lambda values: torch.tensor(values, dtype=torch.float32).view(1, 2, 2)
)


def prediction(conditioning, moment):
    """The sampler's weighted mean, for a model that predicts each entry's embedding."""
    active = [
        (value, options.get("strength", 1) * options.get("mask", torch.ones(1, 2, 2)))
        for value, options in conditioning
        if options.get("start_percent", 0) <= moment <= options.get("end_percent", 1)
    ]
    return sum(value * weight for value, weight in active) / sum(weight for _, weight in active)


@given(st.lists(st.tuples(STRENGTHS, STARTS, MASKS), min_size=1, max_size=3), st.sampled_from([0, 0.25, 0.4, 0.5, 0.9]))
def test_each_node_of_a_chain_moves_the_prediction_by_its_share(chain, moment):
    conditioning, expected = [[0.0, {"strength": 0.5}]], torch.zeros(1, 2, 2)
    for value, (strength, start, mask) in enumerate(chain, 1):
        conditioning = guide(conditioning, [[value, {}], [value, {}]], strength, start, mask)
        share = strength * (1 if mask is None else mask) * (moment >= start)
        expected += share * (value - expected)
    assert torch.allclose(prediction(conditioning, moment), expected, atol=1e-3)


@given(STRENGTHS, STARTS, MASKS)
def test_entries_keep_what_they_carry_and_the_inputs_are_untouched(strength, start, mask):
    carried = {"control": object(), "reference_latents": [object()], "area": (8, 8, 0, 0), "pooled_output": None}
    plain, enriched = ([[name, dict(carried)]] for name in ("plain", "enriched"))
    for _, options in guide(plain, enriched, strength, start, mask):
        assert all(options[name] is value for name, value in carried.items())
    assert plain[0][1] == enriched[0][1] == carried


def test_a_weightless_prompt_costs_no_evaluation():
    plain, enriched = [["plain", {}]], [["enriched", {}]]
    spans = [(name, round(options["end_percent"], 2)) for name, options in guide(plain, enriched, 1, 0.3)]
    assert spans == [("plain", 0.3), ("enriched", 1)]
    assert [name for name, _ in guide(plain, enriched, 0.5, 0, torch.zeros(8, 8))] == ["plain"]


def test_an_entry_keeps_its_own_range_and_its_masks_bounds():
    own = {"mask": torch.ones(1, 4, 4), "set_area_to_bounds": True, "start_percent": 0.6}
    for _, options in guide([[0, own]], [[1, own]], 1, 0.3, torch.eye(2)):
        assert options["mask"].all() and options["start_percent"] == 0.6


@pytest.mark.parametrize(
    ("options", "strength", "start", "message"),
    [({"default": True}, 0.5, 0, "after this node"), ({}, math.nan, 0, "finite"), ({}, 1, 1.5, "from 0 to 1")],
)
def test_what_cannot_be_mixed_is_refused(options, strength, start, message):
    with pytest.raises(EpigError, match=message):
        guide([[0, options]], [[1, options]], strength, start)
