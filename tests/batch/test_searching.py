"""`epig batch --tries N --within D` on a real ComfyUI. tests/batch/test_crashes.py kills it, and runs it on Dask."""

import json
import math

import pytest
from epig import enrich, score
from epig.core.scoring.heads import Linear, shipped_heads
from epig.core.scoring.personal import Personal, write_scorer
from frontend import template
from numpy import array, zeros
from PIL import Image
from server import tiny

ROWS = [("a cat", "joy", 0), ("a beach", "joy", 1), ("an old man", "0.2, 0.3", 2)]


def prompts_run(server):
    return server.log.read_bytes().count(b"got prompt")


def search(epig, comfy, rows, *options, status=0):
    """The run's folder, and how many renders it took."""
    before = prompts_run(comfy)
    result = epig("batch", epig.table(rows), "--server", comfy.url, *options)
    assert result.status == status, result.err
    return result.folder, prompts_run(comfy) - before


def test_every_try_is_recorded_truly_and_each_row_keeps_its_best(epig, comfy):
    folder, renders = search(epig, comfy, ROWS, "--tries", 3, "--within", 0, "--channels", "face,body")
    tries, results = epig.results(folder, "tries.csv"), epig.results(folder)
    assert [(row["id"], row["try"]) for row in tries] == [(id_, number) for id_ in "123" for number in "123"]
    assert renders == 9
    for row in tries:
        settings = {"intensity": float(row["intensity"]), "variation": int(row["variation"]), "channels": "face,body"}
        enriched = enrich(row["prompt"], row["aim"], **settings)
        assert {cue.channel for cue in enriched.cues} <= {"feeling", "face", "body"}
        with Image.open(folder / row["image"]) as image:
            graph = json.loads(image.text["prompt"])
        assert graph["1"]["inputs"]["text"] == row["text"] == enriched.enriched
        assert graph["4"]["inputs"]["seed"] == int(row["seed"])
        place, target = ([float(row[kind + axis]) for axis in ("valence", "arousal")] for kind in ("", "target_"))
        assert float(row["distance"]) == pytest.approx(math.dist(place, target), abs=1e-4)
    assert [tries[0]["aim"], tries[0]["seed"]] == ["joy", "0"]
    assert tries[3]["aim"] != "joy", "the second row starts with what the first has learnt"

    for result, (prompt, emotion, _) in zip(results, ROWS, strict=True):
        own = [row for row in tries if row["id"] == result["id"] and row["shows_prompt"] == "True"]
        best = min(own, key=lambda row: float(row["distance"]))
        assert [result[name] for name in ("image", "text", "seed")] == [
            best[name] for name in ("image", "text", "seed")
        ]
        assert (result["prompt"], result["emotion"], best["kept"]) == (prompt, emotion, "True")
        assert (result["status"], result["tries"], result["on_target"]) == ("done", "3", "False")
        assert result["notes"].startswith("None of 3 tries came within 0 of the target")
    assert "0 of 3 rows came within 0" in (folder / "report.html").read_text(encoding="utf-8")


def test_an_early_stop_renders_no_more_and_a_larger_budget_only_what_is_new(epig, comfy):
    folder, renders = search(epig, comfy, ROWS, "--within", 1.5)
    assert renders == 3
    assert {(row["tries"], row["on_target"]) for row in epig.results(folder)} == {("1", "True")}
    assert search(epig, comfy, ROWS, "--tries", 2, "--within", 0)[1] == 3


def test_a_mended_row_is_searched_without_rendering_the_later_ones_again(epig, comfy):
    options = ["--tries", 2, "--within", 0]
    broken, _ = search(epig, comfy, [("a dog", "the moon = joy", 5), *ROWS[:2]], *options, status=1)
    mended, renders = search(epig, comfy, [("a dog", "fear", 5), *ROWS[:2]], *options)
    assert [row["status"] for row in epig.results(broken)] == ["failed", "done", "done"]
    assert renders == 2
    assert epig.results(mended)[1:] == epig.results(broken)[1:]

    before = epig.results(mended, "tries.csv")
    (mended / before[0]["image"]).unlink()
    assert search(epig, comfy, [("a dog", "fear", 5), *ROWS[:2]], *options)[0] == mended
    assert epig.results(mended, "tries.csv") == before


def test_a_workflows_own_nodes_are_steered_from_their_own_intensity(epig, comfy):
    steered = {"prompt": "a bottle", "emotion": "awe", "intensity": 0.6, "k": 2}
    workflow = epig.workflow(epig=("EPIG_EmotionPrompt", steered), good={"text": ["epig", 0]}, empty={"batch_size": 2})
    folder, renders = search(epig, comfy, ROWS[:1], "--workflow", workflow, "--tries", 2, "--within", 0)
    tries = epig.results(folder, "tries.csv")
    assert (renders, [row["try"] for row in tries], len(epig.results(folder))) == (2, ["1", "1", "2", "2"], 1)
    assert tries[0]["intensity"] == "0.6" != tries[2]["intensity"]
    for row in tries:
        settings = {"intensity": float(row["intensity"]), "variation": int(row["variation"])}
        assert row["text"] == enrich("a cat", row["aim"], k=2, **settings).enriched


@pytest.mark.parametrize("scorer", ["expressed", "calibrated", "paper"])
def test_the_results_are_by_the_scorer_that_was_named(epig, comfy, scorer):
    folder, _ = search(epig, comfy, ROWS[:1], *([] if scorer == "expressed" else ["--scorer", scorer]))
    [row] = epig.results(folder)
    [expected] = score(folder / row["image"], scorer=scorer)
    assert row["scorer"] == scorer
    found = [float(row[name]) for name in ("valence", "arousal", "brightness", "saturation")]
    measures = [expected.valence, expected.arousal, expected.look.brightness, expected.look.saturation]
    assert found == pytest.approx(measures, abs=0.02)


def test_a_scorer_file_that_the_server_lacks_steers_the_search_and_a_new_one_starts_afresh(epig, comfy):
    def second_aim(valence):
        always = Linear(zeros((2, 8 + 512)), array([valence, 0.5]))
        write_scorer(epig.folder / "taste.json", Personal(shipped_heads("ViT-B/32"), always), "ViT-B/32")
        options = ["--tries", 2, "--scorer", epig.folder / "taste.json"]
        tries = epig.results(search(epig, comfy, [("a cat", "0.5, 0.5", 0)], *options)[0], "tries.csv")
        assert {(row["scorer"], float(row["valence"])) for row in tries} == {("taste.json", valence)}
        return tries[1]["aim"]

    assert second_aim(0.9).startswith("0.22, 0.50")
    assert second_aim(0.2).startswith("0.71, 0.50")


def test_dialect_and_channels_are_flags_and_columns(epig):
    rows = [("a man", "joy", "", ""), ("a man", "joy", "prose", "light, colour")]
    table = epig.table(rows, ("prompt", "emotion", "Dialect", "Channels"))
    result = epig("batch", table, "--dry-run", "--json", "--dialect", "tags", "--channels", "face")
    assert [json.loads(line)["text"] for line in result.out.splitlines()] == [
        enrich("a man", "joy", dialect="tags", channels="face").enriched,
        enrich("a man", "joy", dialect="prose", channels="light,colour").enriched,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tries", 0], "tries is 0"),
        (["--within", "nan"], "within is nan"),
        (["--tries", 2, "--no-score"], "Leave out --no-score"),
        (["--scorer", "absent.json"], "no file has that name"),
        (["--workflow", "SEARCH"], "Bypass it"),
    ],
)
def test_what_cannot_be_searched_is_refused_before_any_server_is_asked(epig, comfy, options, message):
    workflow = epig.folder / "search.json"
    workflow.write_text(json.dumps(tiny(template("search", api=True))), encoding="utf-8")
    options = [workflow if each == "SEARCH" else each for each in options]
    result = epig("batch", epig.table(ROWS), "--server", comfy.url, *options)
    assert result.status == 1
    assert message in result.err
    assert not epig.output.exists()
