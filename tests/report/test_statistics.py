import math

import numpy as np
import pandas as pd
import pytest
from epig.core.benchmark.report.analysis import CONSTANT, analyse
from epig.core.benchmark.report.frame import by_method, to_frame
from epig.core.benchmark.report.statistics import compare, correlation, mean
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats


@pytest.fixture(scope="module")
def rows(make_rows):
    return make_rows()


@pytest.fixture(scope="module")
def analysis(rows):
    return analyse(to_frame(rows))


def errors(rows, method, scorer="paper", axis="arousal"):
    return {
        (row["prompt"], row["emotion"], row["seed"]): abs(row[f"{scorer}_{axis}"] - row[f"target_{axis}"])
        for row in rows
        if row["method"] == method
    }


def test_a_planted_effect_is_found_in_its_own_direction(analysis):
    gain = analysis.get("all", "paper", "arousal_error", "epig", "naive")
    assert (gain.n, gain.prompts) == (200, 10)
    assert gain.p < 0.001 and gain.low < gain.value < gain.high < 0
    loss = analysis.get("all", "paper", "valence_error", "epig", "naive")
    assert loss.p > 0.99 and loss.p_opposite < 0.01 and loss.low > 0
    assert analysis.get("all", "", "clip_score", "epig", "standard").p > 0.99
    assert analysis.get("all", "paper", "arousal_r", "epig").low > 0.6
    flat = analysis.get("all", "paper", "arousal_r", "standard")
    assert flat.low < 0 < flat.high


def test_a_planted_shift_is_recovered_in_size(rows):
    theirs = by_method(to_frame(rows))["naive"]
    ours = theirs.assign(clip_score=theirs["clip_score"] + np.random.default_rng(0).normal(0.02, 0.02, 200))
    found = compare(ours, theirs, "clip_score", "greater")
    assert found.p < 0.001 and found.low < 0.02 < found.high
    assert found.value == pytest.approx(0.02, abs=0.003)


def test_shuffled_labels_show_an_effect_only_as_often_as_chance(rows):
    frame = to_frame(rows)
    random = np.random.default_rng(0)
    p = []
    for _ in range(100):
        # Each case's four pictures swap their methods at random.
        order = np.lexsort([random.random(800), frame.groupby(["prompt", "emotion", "seed"]).ngroup()])
        shuffled = frame.iloc[order]
        p.append(compare(shuffled[0::4], shuffled[1::4], "paper_arousal_error", "less").p)
    assert np.mean(np.array(p) < 0.05) <= 0.1
    assert stats.kstest(p, "uniform").pvalue > 0.05


@pytest.mark.parametrize("subset", ["all", "animate"])
@pytest.mark.parametrize("scorer", ["paper", "calibrated"])
@pytest.mark.parametrize("axis", ["valence", "arousal"])
def test_figures_equal_numpy_and_scipy(rows, analysis, subset, scorer, axis):
    rows = [row for row in rows if subset == "all" or row["animate"]]
    ours, theirs = (np.array([*errors(rows, method, scorer, axis).values()]) for method in ("epig", "llm"))
    found = analysis.get(subset, scorer, f"{axis}_error", "epig")
    assert (found.n, found.value, found.sd) == pytest.approx((len(ours), ours.mean(), ours.std(ddof=1)))
    found = analysis.get(subset, scorer, f"{axis}_error", "epig", "llm")
    assert found.p == stats.wilcoxon(ours, theirs, alternative="less").pvalue
    assert found.change == pytest.approx(ours.mean() / theirs.mean() - 1)
    points = [(row[f"target_{axis}"], row[f"{scorer}_{axis}"]) for row in rows if row["method"] == "epig"]
    r = stats.pearsonr(*zip(*points, strict=True)).statistic
    assert analysis.get(subset, scorer, f"{axis}_r", "epig").value == pytest.approx(r)
    assert analysis.get(subset, scorer, f"{axis}_error", CONSTANT).value == pytest.approx(0.2625)


def test_pairs_match_by_label_when_rows_are_missing_repeated_and_out_of_order(rows):
    kept = [rows[index] for index in np.random.default_rng(1).permutation(800)[:500]]
    ours, theirs = errors(kept, "epig"), errors(kept, "naive")
    differences = [ours[case] - theirs[case] for case in ours if case in theirs]
    methods = by_method(to_frame(kept + kept[:100]))
    found = compare(methods["epig"], methods["naive"], "paper_arousal_error", "less")
    assert (found.n, found.value) == pytest.approx((len(differences), np.mean(differences)))
    assert found.p == stats.wilcoxon(differences, alternative="less").pvalue


def test_seeds_too_close_for_a_float_stay_apart(make_rows):
    methods = by_method(to_frame(make_rows(prompts=["a cat"], seeds=[2**64 - 2, 2**64 - 1])))
    assert compare(methods["epig"], methods["naive"], "clip_score", "greater").n == 8


def test_intervals_redraw_prompts_and_not_pictures():
    levels = np.random.default_rng(2).random(10)
    found = mean(pd.Series(levels.repeat(100)), pd.Series(np.arange(10).repeat(100)))
    expected = stats.bootstrap([levels], np.mean, method="percentile", random_state=0).confidence_interval
    assert (found.low, found.high) == pytest.approx(expected, abs=0.015)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 8), st.integers(0, 8)), min_size=2, max_size=30))
def test_estimates_are_bounded_and_ignore_the_order_of_rows(points):
    def estimates(points):
        prompts, x, y = (pd.Series(column) for column in zip(*points, strict=True))
        return mean(y / 8, prompts), correlation(x / 8, y / 8, prompts)

    average, r = estimates(points)
    assert repr((average.low, average.high, r.low, r.high)) == repr(
        tuple(bound for each in estimates(points[::-1]) for bound in (each.low, each.high))
    )
    prompts, x, y = zip(*points, strict=True)
    if len(set(prompts)) == 1:
        assert math.isnan(average.low) and math.isnan(r.low)
    else:
        assert min(y) / 8 <= average.low <= average.high <= max(y) / 8
    varies = len(set(x)) > 1 and len(set(y)) > 1
    assert r.value == pytest.approx(np.corrcoef(x, y)[0, 1] if varies else math.nan, nan_ok=True, abs=1e-9)
