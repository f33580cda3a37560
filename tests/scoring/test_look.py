"""A picture's brightness, saturation, contrast and warmth."""

from dataclasses import astuple

import numpy as np
import pytest
from epig import Score
from epig.core.look import Look
from epig.core.scoring.colour import measure_look
from epig.core.scoring.score import measured_emotion
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance

BYTE = st.integers(0, 255)


def look_of(*colours):
    """The look of stripes of these colours."""
    return measure_look(np.hstack([np.array(Image.new("RGB", (8, 8), colour)) for colour in colours]))


@given(st.lists(BYTE, min_size=1))
def test_greys_have_no_colour_and_are_neither_warm_nor_cool(levels):
    look = look_of(*((level,) * 3 for level in levels))
    assert (look.saturation, look.warmth) == (0, 0.5)


@given(st.lists(st.tuples(BYTE, BYTE, BYTE), min_size=1))
def test_every_measure_lies_from_0_to_1(colours):
    assert all(0 <= value <= 1 for value in astuple(look_of(*colours)))


def test_colours_are_as_warm_as_they_are_called():
    assert all(look_of(name).warmth > 0.7 for name in ("red", "orange", "gold", "sienna"))
    assert all(look_of(name).warmth < 0.3 for name in ("blue", "navy", "skyblue", "teal", "slategray"))


def test_a_fire_in_the_dark_is_dark_vivid_and_warm():
    look = look_of("black", "black", "orangered")
    assert look.brightness < 0.3 and look.saturation > 0.7 and look.warmth > 0.7


@pytest.mark.parametrize(("edit", "measure"), [("Brightness",) * 2, ("Color", "saturation"), ("Contrast",) * 2])
def test_an_edit_moves_its_measure(photo, edit, measure):
    edited = (getattr(ImageEnhance, edit)(photo).enhance(factor) for factor in (0.4, 1, 1.6))
    less, same, more = (getattr(measure_look(np.array(each)), measure.lower()) for each in edited)
    assert less < same < more


def test_references_pass_on_their_mean_look():
    scores = (Score(0, 0.2, 0.4, look=Look(0, 0.2, 0.4, 1)), Score(1, 0.4, 0.8, look=Look(1, 0.4, 0.4, 0.5)))
    target = measured_emotion(scores)
    assert (target.valence, target.arousal, target.look) == (0.3, 0.6, Look(0.5, 0.3, 0.4, 0.75))
