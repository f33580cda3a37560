import math

import pytest
from epig import EpigError, Target
from epig.core.emotion import PROTOTYPES, as_target, caption, grid, mix, named_emotions, path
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
        "joy = 0.7, calm = 0.3",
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


def test_a_bare_point_takes_the_dominance_of_its_nearest_name():
    for named in named_emotions().values():
        assert as_target((named.valence, named.arousal)).dominance == named.dominance, named.label
    assert math.dist(point("anger"), point("fear")) > 0.05


MOOD_WORDS = (
    "cozy creepy smug crying gloomy dreamy tense spooky epic moody furious scared peaceful "
    "whimsical ominous somber melancholic romantic sinister chill awkward dark festive heartbroken awe-inspiring"
)


@pytest.mark.parametrize("word", MOOD_WORDS.split())
def test_everyday_mood_words_are_emotions_whose_labels_read_back(word):
    assert as_target(as_target(word).label) == as_target(word)


@pytest.mark.parametrize(
    "text", ["father = anger; daughter = 70% sadness + 30% fear", "Father: angry, daughter: 7 sad + 3 fear;"]
)
def test_an_emotion_for_each_character(text):
    target = as_target(text)
    assert target.cast == (("father", as_target("anger")), ("daughter", as_target("70% sadness + 30% fear")))
    assert point(target) == point("anger") and as_target(target.label) == target


def test_a_change_ends_at_its_target():
    target = as_target("1girl = 0.7, 0.2 → fear; dog = joy").cast[0][1]
    assert (point(target.start), point(target), target.label) == ((0.7, 0.2), point("fear"), "0.70, 0.20 -> fear")


@pytest.mark.parametrize(
    ("emotion", "message"),
    [
        ("", "No emotion was given"),
        ("sadnes", "Did you mean 'sadness'"),
        ("cowering", "Did you mean '"),
        ("calm -> fear -> joy", "changes more than once"),
        ("calm ->", "No emotion was given"),
        ("joy; dog = fear", "gives an emotion to nobody"),
        ("dog = joy; dog = fear", "two emotions"),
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


@given(
    st.lists(st.sampled_from([*"0159.,;+-% e*:=>", "dog", "joy", "awe", "nan", "and", "²", "٣"]), max_size=12).map(
        "".join
    )
)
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
    assert [each.label for each in path("sadness", "joy", 3)] == ["sadness", "50% sadness + 50% joy", "joy"]
    assert path("0, 0", "joy", 3)[1] == Target(0.425, 0.375)


def test_a_grid_reads_like_the_plane():
    assert [each.label for each in grid(2)] == ["0.10, 0.90", "0.90, 0.90", "0.10, 0.10", "0.90, 0.10"]
    with pytest.raises(EpigError, match="from 2 to 32"):
        grid(33)


def test_captions_name_bare_coordinates():
    assert [caption(as_target(text)) for text in ("awe", "0.2, 0.29")] == ["awe", "near sadness (0.20, 0.29)"]
