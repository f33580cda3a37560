"""`epig fit`: reading ratings, fitting a scorer to them, and the file that holds it."""

import json
import math

import epig
import numpy as np
import pytest
from epig import EpigError
from epig.core.commands.cli import main
from epig.core.look import Look
from epig.core.scoring.fit import fit_embedded
from epig.core.scoring.heads import shipped_heads
from epig.core.scoring.ratings import read_ratings
from epig.core.scoring.scorers import scorer_named
from PIL import Image, ImageEnhance

SHIPPED = shipped_heads("ViT-B/32")


def invented(seed, count):
    """Unit embeddings that vary in a dozen directions, and looks."""
    random = np.random.default_rng(seed)
    embeddings = random.normal(size=(count, 12)) @ np.random.default_rng(0).normal(size=(12, 512))
    looks = [Look(*row) for row in random.uniform(size=(count, 4))]
    return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True), looks


def taste(embeddings, looks):
    """Dark pictures please this rater, and vivid ones excite."""
    own = np.array([(1 - look.brightness, look.saturation) for look in looks])
    return (SHIPPED.expressed(embeddings) + own) / 2


def test_a_taste_is_learnt_and_carries_to_unrated_pictures():
    rated, unrated = invented(1, 60), invented(2, 200)
    fit = fit_embedded(SHIPPED, *rated, taste(*rated) + np.random.default_rng(3).normal(0, 0.05, (60, 2)))
    before, after = (abs(each - taste(*unrated)).mean() for each in (SHIPPED.expressed(unrated[0]), fit.head(*unrated)))
    assert after < before / 2
    assert all(each.is_nearer and each.orders_better for each in fit.comparisons.values())


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_ratings_give_no_gain_in_order(seed):
    rated = invented(seed + 1, 60)
    fit = fit_embedded(SHIPPED, *rated, np.random.default_rng(seed).permutation(taste(*rated)))
    assert [each.has_order or each.orders_better for each in fit.comparisons.values()] == [False, False]


def test_an_axis_that_holds_the_scorers_own_numbers_is_left_as_it_is():
    rated = invented(1, 30)
    values = np.column_stack([taste(*rated)[:, 0], SHIPPED.expressed(rated[0])[:, 1]])
    fit = fit_embedded(SHIPPED, *rated, values)
    assert list(fit.comparisons) == ["valence"]
    assert fit.head(*rated)[:, 1] == pytest.approx(values[:, 1])
    with pytest.raises(EpigError, match=r"own numbers.*nothing to fit"):
        fit_embedded(SHIPPED, *rated, SHIPPED.expressed(rated[0]))


def read(folder, text, scale=None, **columns):
    for name in ("a.png", "b.png"):
        (folder / name).touch()
    (folder / "ratings.csv").write_text(text, encoding="utf-8")
    ratings = read_ratings(folder / "ratings.csv", columns, scale)
    return {path.name: values for path, values in zip(ratings.pictures, ratings.values, strict=True)}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("image,valence,arousal\na.png,0.25,1\nb.png,0.5,0", {}),
        ("My ratings\n\nFile;Valence;Arousal\na.png;0,25;1\n;;\n.\\b.png;0,5;0", {}),
        ("image,Valence (1-9),Arousal [1 to 5]\na.png,3,5\nb.png,5,1", {}),
        ("image,valence,arousal\na.png,-1,2\nb.png,0,-2", {"scale": (-2, 2)}),
        ("image,valence,arousal\na.png,0,1\nb.png,0.5,0\na.png,0.5,\nunrated.png,,n/a", {}),
        ("image,valence,arousal,paper_valence,my_valence,My arousal\na.png,.9,.9,.9,.25,1\nb.png,.9,.9,.9,.5,0", {}),
        ("image,nice,arousal\na.png,0.25,1\nb.png,0.5,0", {"valence": "Nice"}),
    ],
)
def test_tables_as_people_fill_them_in_give_the_same_ratings(tmp_path, text, options):
    assert read(tmp_path, text, **options) == {"a.png": [0.25, 1], "b.png": [0.5, 0]}


def test_in_a_batchs_results_only_overwritten_scores_are_ratings(tmp_path):
    header = "image,valence,arousal,target_valence,target_arousal,valence_error,arousal_error\n"
    untouched = "b.png,0.61,0.42,0.2,0.3,0.41,0.12\n"
    [(name, (valence, arousal))] = read(tmp_path, f"{header}a.png,0.1,0.42,0.2,0.3,0.41,0.12\n{untouched}").items()
    assert (name, valence) == ("a.png", 0.1) and math.isnan(arousal)
    with pytest.raises(EpigError, match="still the scorer's own numbers"):
        read(tmp_path, header + untouched)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,valence,arousal\na.png,6,1", "line 2: valence is 6, outside the scale.*--scale 1 7"),
        ("image,valence,arousal\na.png,high,1", "line 2: valence is .high."),
        ("image,valence,arousal\ngone.png,1,1", "line 2: the rated image .gone.png. is not a file"),
        ("image,valence\na.png,1", "no column for arousal"),
        ("image,ann_valence,bo_valence,arousal\na.png,1,1,1", "several columns.*--valence-column"),
        ("image,valence,arousal\n", "no rows"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(EpigError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:1000], "damaged, or is not JSON"),
        (lambda text: '{"nodes": []}', "not a scorer file"),
        (lambda text: text.replace('"format":1', '"format":2'), "format .?2.*Update EPIG"),
        (lambda text: text.replace("ViT-B/32", "ViT-H/14"), "for the model .ViT-H/14."),
        (lambda text: text.replace("ViT-B/32", "ViT-L/14"), "not numbers that fit ViT-L/14"),
        (lambda text: text.replace("[0.25,0.75]", "[NaN,0.75]"), "damaged: its weights"),
        (lambda text: text.replace('"taste"', '"other"'), "damaged: its weights"),
    ],
)
def test_a_broken_scorer_file_is_refused_with_its_cause(tmp_path, write_constant_scorer, damage, message):
    path = write_constant_scorer(tmp_path / "mine.json", (0.25, 0.75))
    path.write_text(damage(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(EpigError, match=message):
        scorer_named(path)


def test_a_scorer_file_refuses_another_backbone(tmp_path, write_constant_scorer):
    path = write_constant_scorer(tmp_path / "mine.json", (0.25, 0.75))
    with pytest.raises(EpigError, match="fitted on the model ViT-B/32, and cannot read SigLIP-B/16"):
        epig.score(Image.new("RGB", (8, 8)), scorer=path, model="SigLIP-B/16")


def test_the_command_writes_a_scorer_that_score_uses_and_overwrites_nothing_else(photo, tmp_path, capsys):
    levels = np.linspace(0.2, 1, 16)
    for number, level in enumerate(levels):
        ImageEnhance.Brightness(photo.reduce(4)).enhance(level).save(tmp_path / f"{number}.png")
    table, output = tmp_path / "ratings.csv", tmp_path / "mine.json"
    text = "image,valence,arousal\n" + "".join(f"{n}.png,{1.1 - level:.2f},\n" for n, level in enumerate(levels))
    table.write_text(text, encoding="utf-8")

    assert main(["fit", str(table), "--output", str(table)]) != 0
    assert table.read_text(encoding="utf-8") == text and "left alone" in capsys.readouterr().err

    assert main(["fit", str(table), "--output", str(output), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["valence"]["fitted_error"] < result["valence"]["shipped_error"] / 2 and "arousal" not in result
    assert "the error falls" in result["verdict"]

    assert main(["score", str(tmp_path / "0.png"), str(tmp_path / "15.png"), "--scorer", str(output), "--json"]) == 0
    dark, bright = map(json.loads, capsys.readouterr().out.splitlines())
    assert (dark["valence"], bright["valence"]) == pytest.approx((0.9, 0.1), abs=0.1)
    assert dark["scorer"] == "mine.json"

    shuffled = np.random.default_rng(0).permutation(levels) / 5
    rows = "".join(f"{number}.png,{level:.2f},\n" for number, level in enumerate(shuffled))
    table.write_text(f"image,valence,arousal\n{rows}", encoding="utf-8")
    assert main(["fit", str(table), "--output", str(output)]) == 0
    assert "no better at ordering the pictures. It found no clear pattern" in capsys.readouterr().out
