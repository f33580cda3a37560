"""The search itself, on made-up renderers whose bias is known."""

import math

import pytest
from epig import EpigError, enrich
from epig.core.emotion import Target, as_target, named_emotions
from epig.core.search.bias import Bias, waves
from epig.core.search.limits import Limits
from epig.core.search.search import Candidate, Measured, Search, contenders, next_attempt, showing_the_prompt
from epig.core.search.steering import aim_for
from epig.core.selection.aim import aim_at
from hypothesis import given
from hypothesis import strategies as st

UNIT = st.floats(0, 1)
PICTURES = st.builds(Measured, UNIT, UNIT, st.floats(0.1, 0.4))
EMOTIONS = st.sampled_from(
    [*named_emotions(), "0.5, 0.5", "0, 1", "joy + sadness", "70% joy + 30% calm", "calm -> fear", "cat = awe"]
)


def finish(search, render):
    while attempt := next_attempt(search):
        search = search.after(attempt, [render(attempt)])
    return search


def replay(emotion, pictures, **limits):
    search = Search(as_target(emotion), Limits(**{"tries": len(pictures), "within": 0} | limits))
    return finish(search, lambda attempt: pictures[attempt.number - 1])


def too_pleasant(attempt):
    return Measured(attempt.aim.valence + 0.2, attempt.aim.arousal - 0.1, 0.3)


def test_the_first_try_is_what_the_artist_asked_for():
    first = next_attempt(Search(as_target("furious"), Limits(), intensity=1.234, variation=5))
    assert (first.aim, first.intensity, first.variation, first.seed(9)) == (as_target("furious"), 1.234, 5, 9)


def test_each_try_leans_against_most_of_the_miss_and_the_search_stops_when_it_is_near():
    def by_its_lean(attempt):
        return Measured(0.6 + attempt.lean[0], 0.5 + attempt.lean[1], 0.3)

    search = finish(Search(Target(0.4, 0.6), Limits(8, 0.03)), by_its_lean)
    assert [each.distance for each in search.candidates] == pytest.approx([0.224, 0.067, 0.022], abs=0.005)
    assert (search.is_on_target, search.best.number) == (True, 3)


@pytest.mark.parametrize(("measured", "word"), [((0.55, 0.5), "stronger"), ((0.02, 0.2), "weaker")])
def test_intensity_rises_for_a_picture_that_falls_short_and_falls_for_one_that_overshoots(measured, word):
    second = replay("sadness", [Measured(*measured, 0.3)] * 2).tries[1].attempt
    assert second.intensity >= 1.5 if word == "stronger" else second.intensity < 0.75


def test_a_picture_on_target_that_has_lost_the_prompt_neither_stops_the_search_nor_is_kept():
    pictures = [Measured(0.6, 0.5, 0.31), Measured(0.85, 0.75, 0.2), Measured(0.7, 0.6, 0.28)]
    search = replay("joy", pictures, within=0.1)
    assert (len(search.tries), search.best.number, search.is_on_target) == (3, 3, False)


def test_every_picture_of_a_batch_may_be_kept_and_their_mean_sets_the_lean():
    search = Search(Target(0.5, 0.5), Limits(2, 0))
    search = search.after(next_attempt(search), [Measured(0.9, 0.5, 0.3), Measured(0.5, 0.7, 0.3)])
    assert (search.best.position, next_attempt(search).lean) == (1, (-0.14, -0.07))


def test_a_checkpoint_with_a_bias_is_brought_near_by_the_aim():
    search = finish(Search(Target(0.4, 0.6), Limits()), too_pleasant)
    assert (search.is_on_target, len(search.tries)) == (True, 2)


@pytest.mark.parametrize(
    ("emotion", "akin"),
    [
        ("anxiety", {"anxiety", "terror", "fear"}),
        ("sadness", {"sadness", "hopelessness", "melancholy", "misery"}),
        ("anger", {"anger", "rage"}),
    ],
)
def test_at_the_edge_of_the_plane_tries_go_round_the_emotions_that_are_akin(emotion, akin):
    tries = replay(emotion, [Measured(0.5, 0.5, 0.3)] * 4).tries
    assert {aim_at(each.attempt.aim, 1).emotion.name for each in tries} == akin


def test_a_miss_never_turns_anger_into_fear_nor_awe_into_excitement():
    assert "ang" in enrich("a man", aim_for(as_target("anger"), (-0.04, 0))).enriched
    assert "fear" not in enrich("a man", aim_for(as_target("anger"), (-0.07, -0.04))).enriched
    asked = enrich("a man", "awe").descriptors[0]
    assert enrich("a man", aim_for(as_target("awe"), (0.07, 0.18))).descriptors[0].startswith(asked)


@given(EMOTIONS, st.lists(PICTURES, min_size=1, max_size=8))
def test_whatever_is_measured_each_try_can_be_written_down_and_differs_from_the_others(emotion, pictures):
    attempts = [each.attempt for each in replay(emotion, pictures).tries]
    for attempt in attempts[1:]:
        written = as_target(attempt.aim.label)
        assert (written.valence, written.arousal) == pytest.approx((attempt.aim.valence, attempt.aim.arousal))
        assert written.dominance == pytest.approx(attempt.aim.dominance)
        assert 0.5 <= attempt.intensity <= 2
    assert len({attempt.seed(seed) for attempt in attempts for seed in range(10)}) == 10 * len(attempts)


@given(st.lists(st.tuples(UNIT, st.floats(0.1, 0.4)), min_size=1, max_size=12), st.integers(1, 12))
def test_no_picture_is_let_go_that_a_later_try_makes_the_best(scores, made):
    candidates = [Candidate(distance, number, 0, round(clip, 4)) for number, (distance, clip) in enumerate(scores)]
    assert min(showing_the_prompt(candidates)) in [*contenders(candidates[:made]), *candidates[made:]]


def test_later_searches_start_nearer_for_what_earlier_ones_taught():
    bias, first_misses = Bias(), []
    for valence, arousal in [(0.3, 0.7), (0.6, 0.3), (0.3, 0.3), (0.6, 0.7)] * 8:
        target = Target(valence, arousal)
        search = finish(Search(target, Limits(1, 0), lean=bias.lean_for(target)), too_pleasant)
        bias.learn(search)
        first_misses.append(search.best.distance)
    assert first_misses[0] == pytest.approx(math.hypot(0.2, 0.1), abs=1e-3)
    assert max(first_misses[-4:]) < first_misses[0] / 5


def test_a_checkpoint_that_falls_short_of_every_feeling_is_leant_against_in_each_direction():
    bias = Bias()
    for emotion in ["joy", "sadness"] * 16:
        bias.learn(replay(emotion, [Measured(0.5, 0.5, 0.3)]))
    assert min(bias.lean_for(as_target("joy"))) > 0.1
    assert max(bias.lean_for(as_target("sadness"))) < -0.1


@given(st.integers(0, 300))
def test_waves_hold_every_job_once_and_do_not_change_when_jobs_are_added(count):
    found = list(waves(range(count)))
    assert [job for wave in found for job in wave] == list(range(count))
    assert [wave[0] for wave in found] == [wave[0] for wave in waves(range(400))][: len(found)]


@pytest.mark.parametrize("limits", [{"tries": 0}, {"tries": 201}, {"within": -0.1}, {"within": math.nan}])
def test_limits_are_checked(limits):
    with pytest.raises(EpigError, match=f"{next(iter(limits))} is"):
        Limits(**limits)
