"""The conclusion, on runs whose truth is planted."""

from pathlib import Path

import pytest
from epig.core.benchmark.report.analysis import analyse
from epig.core.benchmark.report.conclusion import conclude, outcome
from epig.core.benchmark.report.frame import to_frame
from epig.core.benchmark.report.statistics import Estimate
from epig.core.runs.store import Run

PROMPTS = [f"scene {number}" for number in range(6)]
NO_DIFFERENCE = "This run shows no clear difference in emotion between EPIG and the other methods."


@pytest.fixture
def planted(make_rows):
    """Rows in which every picture is 0.1 off its target, but EPIG's by these amounts more."""

    def rows(prompts=PROMPTS, clip_score=0.0, **more):
        made = make_rows(prompts, methods=["standard", "naive", "epig"], seeds=[0, 1])
        for row in made:
            ours = row["method"] == "epig"
            row["clip_score"] = 0.3 + ours * clip_score
            for score in ("paper_valence", "paper_arousal", "calibrated_valence", "calibrated_arousal"):
                row[score] = row[f"target_{score.split('_')[1]}"] - 0.1 - ours * more.get(score, more.get("every", 0))
        return made

    return rows


def concluded(rows, planned=None):
    return conclude(Run(Path(), {}, {}, planned or len(rows), rows), analyse(to_frame(rows)))


@pytest.mark.parametrize(
    ("more", "sentence", "detail"),
    [
        ({}, NO_DIFFERENCE, "no clear difference in valence or arousal, by both scorers"),
        (
            {"every": -0.05},
            "EPIG carried the emotion better in 8 of 8 comparisons with other methods, and worse in none.",
            "nearer the chosen valence and arousal, by both scorers",
        ),
        (
            {"every": 0.05},
            "EPIG carried the emotion worse in 8 of 8 comparisons with other methods, and better in none.",
            "further from the chosen valence and arousal, by both scorers",
        ),
        (
            {"paper_valence": 0.05, "paper_arousal": -0.05},
            "The result is mixed: EPIG carried the emotion better in 2 of 8 comparisons with other methods, "
            "and worse in 2.",
            "nearer the chosen arousal but further from the chosen valence, by the paper's scorer; "
            "no clear difference in valence or arousal, by the calibrated scorer",
        ),
    ],
)
def test_it_says_what_was_planted(planted, more, sentence, detail):
    conclusion = concluded(planted(**more))
    assert conclusion.summary() == sentence
    assert conclusion.verdicts[0].details == [
        f"Against the plain prompt: {detail}.",
        f"Against one added adjective (Naive): {detail}.",
    ]


@pytest.mark.parametrize(("change", "words"), [(-0.02, "less closely"), (0.02, "more closely")])
def test_a_change_of_content_is_named(planted, change, words):
    last = concluded(planted(clip_score=change)).verdicts[0].details[-1]
    assert words in last and last.endswith("by 0.0200.")


def test_a_few_differences_are_not_passed_off_as_a_finding(planted):
    summary = concluded(planted(paper_arousal=-0.05)).summary()
    assert "better in 2 of 8" in summary and summary.endswith("So few could be chance.")


def test_an_unfinished_run_of_one_prompt_says_so(planted):
    summary = concluded(planted(["a wall"], every=-0.05), planned=800).summary()
    assert (
        summary.startswith("EPIG carried the emotion better")
        and "unfinished" in summary
        and "only 1 prompt," in summary
    )


def test_unchanged_prompts_are_no_test_of_epig(planted):
    rows = planted(every=-0.05)
    some = [{**row, "text": row["prompt"]} if row["emotion"] == "joy" else row for row in rows]
    assert concluded(some).summary().endswith("It left the prompt unchanged in 6 of 24 cases.")
    [verdict] = concluded([{**row, "text": row["prompt"]} for row in rows]).verdicts
    assert verdict.sentence.startswith("This run does not test EPIG") and not verdict.details


def test_absent_rows_and_scores_are_no_evidence(planted):
    rows = planted()
    assert concluded([row for row in rows if row["method"] != "epig"]).summary().startswith("EPIG has no rows")
    unpaired = [row for row in rows if (row["method"] == "epig") == (row["seed"] == 0)]
    assert concluded(unpaired).summary().startswith("EPIG cannot be compared")
    [verdict] = concluded([{**row, "calibrated_valence": None, "calibrated_arousal": None} for row in rows]).verdicts
    assert verdict.details[0].endswith("no clear difference in valence or arousal, by the paper's scorer.")


def test_a_difference_that_one_prompt_makes_is_not_clear(planted):
    rows = planted(PROMPTS[:1], every=-0.05) + planted(PROMPTS[1:])
    assert analyse(to_frame(rows)).get("all", "paper", "valence_error", "epig", "naive").p < 0.01
    assert concluded(rows).summary() == NO_DIFFERENCE


def test_a_test_that_contradicts_the_mean_is_not_clear():
    assert outcome(Estimate(n=20, prompts=1, value=0.1, p=0.01, p_opposite=0.99)) == 0
