import math

import pytest
from epig import EpigError, Target
from epig.core import sweep
from epig.core.emotion import PROTOTYPES, as_target, mix, named_emotions
from hypothesis import given
from hypothesis import strategies as st

PAPER = {"joy": (0.85, 0.75), "calm": (0.70, 0.20), "sadness": (0.20, 0.30), "anxiety": (0.30, 0.80)}


def point(emotion):
    target = as_target(emotion)
    return target.valence, target.arousal


def test_prototypes_are_the_papers():
    assert {name: point(target) for name, target in PROTOTYPES.items()} == PAPER


@pytest.mark.parametrize(
    "text",
    [
        "70% joy + 30% calm",
        "70 % JOY+30 % Calm",
        "0.7 joy + 0.3 calm",
        "0,7 joy + 0,3 calm",
        "7 joy, 3 calm",
        "joy 70%, calm 30%",
        "joy: 0.7; calm: 0.3",
        "70% joy and calm",
        "35% joy + 30% calm + 35% joyful",
        "0.805, 0.585",
        "0.805,0.585",
        "(0.805 0.585)",
        "0,805; 0,585",
        "0,805, 0,585",
        "0.805 , .585",
    ],
)
def test_every_spelling_of_the_papers_mix(text):
    assert point(text) == (0.805, 0.585)


def test_whole_number_coordinates_and_dominance():
    assert point("1,0") == (1, 0)
    assert as_target("0.2, 0.8, 0.7").dominance == 0.7
    assert as_target("0.2, 0.8").dominance is None


@pytest.mark.parametrize(
    ("emotion", "message"),
    [
        ("", "No emotion was given"),
        ("sadnes", "Did you mean 'sadness'"),
        ("furious", "Did you mean 'anger'"),
        ("xqzt", "Unknown emotion 'xqzt'"),
        ("0% joy + 0% calm", "weights are zero"),
        ("-10% joy + 50% calm", "weight of joy is -10"),
        ("nan joy", "weight of joy is nan"),
        ("nan, 0.5", "valence is nan"),
        ("80, 30", "valence is 80.0. Give a number from 0 to 1"),
        ("0.5", "Cannot read"),
        ("joy +", "Cannot read"),
        ("70% joy + 0.3 calm", "mixes percentages"),
        ("100% joy + calm", "leaves nothing"),
        ("joy+" * 300, "longer than 1000"),
        ((0.5, math.inf), "arousal is inf"),
        (None, "is not an emotion"),
    ],
)
def test_bad_emotions_name_their_cause(emotion, message):
    with pytest.raises(EpigError, match=message):
        as_target(emotion)


@given(st.lists(st.floats(0, 1e300), min_size=4, max_size=4).filter(any))
def test_a_mix_is_the_weighted_mean_and_its_label_reads_back(weights):
    target = mix(zip(PAPER, weights, strict=True))
    shares = [weight / math.fsum(weights) for weight in weights]
    expected = [sum(share * at[axis] for share, at in zip(shares, PAPER.values(), strict=True)) for axis in (0, 1)]
    assert point(target) == pytest.approx(expected, abs=1e-9)
    assert point(target.label) == pytest.approx(expected, abs=2e-3)


@given(st.lists(st.sampled_from([*"0159.,;+-% e*:", "joy", "awe", "nan", "and", "²", "٣"]), max_size=12).map("".join))
def test_any_text_gives_a_target_or_a_clear_error(text):
    try:
        assert all(0 <= value <= 1 for value in point(text))
    except EpigError as error:
        assert str(error).endswith(".")


def test_named_emotions():
    names = named_emotions()
    assert len(names) >= 60
    assert all(as_target(name.upper()) == target for name, target in names.items())
    assert names["anger"].dominance > names["fear"].dominance + 0.3


def test_a_path_runs_from_end_to_end():
    assert [each.label for each in sweep.path("sadness", "joy", 3)] == ["sadness", "50% sadness + 50% joy", "joy"]
    assert sweep.path("0, 0", "joy", 3)[1] == Target(0.425, 0.375)


def test_a_grid_reads_like_the_plane():
    assert [each.label for each in sweep.grid(2)] == ["0.10, 0.90", "0.90, 0.90", "0.10, 0.10", "0.90, 0.10"]
    with pytest.raises(EpigError, match="from 2 to 32"):
        sweep.grid(33)


def test_captions_name_bare_coordinates():
    assert [sweep.caption(as_target(text)) for text in ("awe", "0.2, 0.29")] == ["awe", "near sadness (0.20, 0.29)"]
