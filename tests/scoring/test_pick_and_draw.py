import math
from itertools import combinations

import numpy as np
import pytest
from epig import EpigError, Score, Target
from epig.core.scoring import sheet
from epig.core.scoring.pick import pick
from epig.core.scoring.plot import plot_plane
from epig.core.scoring.plot_layout import place_thumbnails, zoom
from epig.core.scoring.score import aimed_at
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

UNIT = st.integers(0, 100).map(lambda n: n / 100)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def centre(image, colour):
    """Where a colour lies, as fractions of the image from its left and its top."""
    rows, columns = np.nonzero((np.array(image) == colour).all(axis=2))
    return columns.mean() / image.width, rows.mean() / image.height


@given(st.lists(st.tuples(UNIT, UNIT, UNIT), min_size=1), UNIT, UNIT, st.integers(1, 9), st.floats(0, 5))
def test_the_picks_are_the_cheapest_in_order(rows, valence, arousal, count, weight):
    costs = [math.dist(row[:2], (valence, arousal)) - weight * row[2] for row in rows]
    picks = pick([Score(i, *row) for i, row in enumerate(rows)], count, weight, Target(valence, arousal))
    assert [costs[one.index] for one in picks] == pytest.approx(sorted(costs)[:count])
    assert len({one.index for one in picks}) == len(picks)


def test_clipscore_can_outweigh_a_nearer_image():
    scores = [aimed_at(each, Target(0.8, 0.8)) for each in (Score(0, 0.8, 0.8, 0.15), Score(1, 0.75, 0.8, 0.3))]
    assert [pick(scores, clip_weight=weight)[0].index for weight in (0, 1)] == [0, 1]


def test_picking_needs_a_target_and_sound_settings():
    for settings, message in (({}, "no target"), ({"count": 0}, "1 or more"), ({"clip_weight": math.nan}, "finite")):
        with pytest.raises(EpigError, match=message):
            pick([Score(0, 0.5, 0.5)], **settings)


def test_thumbnails_lie_near_where_they_scored():
    images = [Image.new("RGB", size, colour) for size, colour in (((64, 64), RED), ((1, 1), GREEN), ((90, 30), BLUE))]
    places = [(0, 0), (1, 1), (0.25, 0.75)]
    target = Target(0.6, 0.3, label=r"$\broken{$ <b>")
    plot = plot_plane(images, [aimed_at(Score(i, *place), target) for i, place in enumerate(places)], 600)
    low, high, between = (np.array(centre(plot, colour)) for colour in (RED, GREEN, BLUE))
    assert plot.size == (600, 600)
    assert low[0] < between[0] < 0.5 < 0.7 < high[0] and max(high[1], between[1]) < 0.5 < 0.7 < low[1]


@given(st.lists(st.tuples(UNIT, UNIT), min_size=1, max_size=30), st.lists(st.tuples(UNIT, UNIT), max_size=3))
def test_the_window_holds_every_dot_and_thumbnails_never_overlap(dots, targets):
    window = zoom(dots, targets)
    places, side = place_thumbnails(dots, targets, window)
    assert abs(np.subtract(dots, window.centre)).max() < window.side / 2
    assert abs(np.subtract(places, window.centre)).max() + side / 2 < window.side / 2
    assert all(abs(np.subtract(a, b)).max() > side for a, b in combinations(places, 2))


def test_eight_near_equal_pictures_are_all_shown_whole_and_their_dots_spread_out():
    colours = [(30 * i, 255 - 30 * i, 7) for i in range(8)]
    dots = [(0.6 + i / 500, 0.4 + i % 3 / 300) for i in range(8)]
    scores = [aimed_at(Score(i, *dot), Target(0.2, 0.8)) for i, dot in enumerate(dots)]
    plot = np.array(plot_plane([Image.new("RGB", (64, 64), colour) for colour in colours], scores, 512))
    areas = [(plot == colour).all(axis=2).sum() for colour in colours]
    assert min(areas) > 0.9 * max(areas) > 40 * 40
    assert zoom(dots, [(0.2, 0.8)]).side < 0.1


def test_a_sheet_is_filled_row_by_row_with_labels_under_their_pictures():
    images = [Image.new("RGB", (50, 50), colour) for colour in (RED, GREEN, BLUE)]
    labelled, other = (sheet.contact_sheet(images, ["a", text, "c"], 2, 100) for text in ("joy", "awe"))
    red, green, blue = (centre(labelled, colour) for colour in (RED, GREEN, BLUE))
    assert red[1] == green[1] < blue[1] and red[0] == blue[0] < green[0]
    rows, columns = np.nonzero((np.array(labelled) != np.array(other)).any(axis=2))
    assert columns.min() > labelled.width / 2 and 100 < rows.min() < rows.max() < labelled.height / 2 + 3


def test_a_sheet_stays_within_its_limit(monkeypatch):
    monkeypatch.setattr(sheet, "MAX_PIXELS", 500_000)
    result = sheet.contact_sheet([Image.new("RGB", (8, 8))] * 30, ["long words " * 999] * 30, 6, 2048)
    assert 200_000 < result.width * result.height < 550_000
    with pytest.raises(EpigError, match="too many"):
        sheet.contact_sheet([], [""] * 5000, 70)
