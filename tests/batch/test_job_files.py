"""Tables and lists as users have them, rendered on a real server or shown by a dry run."""

import json
import re
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from epig import EpigError, enrich
from epig.core.runs.choices import choose
from hypothesis import given
from hypothesis import strategies as st
from server import free_port

API = Path(__file__).parents[2] / "workflows/api"


def render(epig, comfy, name, text, *options):
    if text is not None:
        (epig.folder / name).write_text(text, encoding="utf-8")
    return epig("batch", epig.folder / name, "--server", comfy.url, "--no-score", *options)


def dry_run(epig, *arguments):
    result = epig("batch", *arguments, "--dry-run", "--json", "--server", f"127.0.0.1:{free_port()}")
    assert not epig.output.exists()
    return result.status, [json.loads(line) for line in result.out.splitlines()]


def test_columns_reach_the_graph_under_other_names(epig, comfy):
    text = "prompt,mood,Seeds,Intensity (0-2),negative_prompt\na cat,awe,5,2,blurry"
    result = render(epig, comfy, "jobs.csv", text, "--emotion", "joy", "--cfg", "2")
    [graph], expected = epig.graphs(result.folder), enrich("a cat", "awe", intensity=2)
    assert (graph["1"]["text"], graph["4"]["seed"]) == (expected.enriched, 5)
    assert graph["2"]["text"] == epig.results(result.folder)[0]["negative_prompt"] == f"blurry, {expected.negative}"


def test_the_users_own_columns_are_carried_into_the_results(epig, comfy):
    text = "stimulus_id,id,prompt,emotion,Valence,note,note\n007,x,a cat,joy,0.9,=1+1,b\n008,y,a cat,jyo,,c,d"
    rows = epig.results(render(epig, comfy, "jobs.csv", text).folder)
    own = ("id", "valence", "stimulus_id", "input_id", "input_valence", "note", "note (2)")
    assert [[row.get(name) for name in own] for row in rows] == [
        ["1", "", "007", "x", "0.9", "'=1+1", "b"],
        ["2", "", "008", "y", "", "c", "d"],
    ]


def test_a_list_from_another_tool_renders_each_job_once_with_its_options(epig, comfy):
    text = (
        '# sketches\n--prompt "a fox" --steps 2 --seed 3 --negative_prompt "dull"\n'
        "a goat\nNegative prompt: blurry\nSteps: 1, Sampler: Euler a, CFG scale: 2, Seed: 5, Size: 64x32\nan owl\n"
    )
    result = render(epig, comfy, "jobs.txt", text, "--emotion", "joy")
    assert [row["prompt"] for row in epig.results(result.folder)] == ["a fox", "a goat", "an owl"]
    found = [
        (each["4"]["steps"], each["4"]["seed"], each["4"]["cfg"], each["3"]["height"], each["2"]["text"].split(",")[0])
        for each in epig.graphs(result.folder)
    ]
    assert found == [(2, 3, 1, 64, "dull"), (1, 5, 2, 32, "blurry"), (3, 0, 1, 64, "")]
    assert "'Sampler'" in result.err


def test_a_choice_is_made_by_the_rows_seed_and_recorded(epig, comfy):
    rows = [("a {goat|pony} in a barn", emotion, seed) for seed in (0, 1) for emotion in ("joy", "awe")]
    folder = epig("batch", epig.table(rows), "--server", comfy.url).folder
    chosen = ["a pony in a barn"] * 2 + ["a goat in a barn"] * 2
    texts = [enrich(prompt, emotion).enriched for prompt, (_, emotion, _) in zip(chosen, rows, strict=True)]
    assert [(each["1"]["text"], each["7"]["prompt"]) for each in epig.graphs(folder)] == list(
        zip(texts, chosen, strict=True)
    )
    results = [(row["prompt"], row["chosen_prompt"], row["text"]) for row in epig.results(folder)]
    assert results == [(rows[0][0], *pair) for pair in zip(chosen, texts, strict=True)]


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("a {red |{pale|deep} blue |}car", {"a red car": 2, "a pale blue car": 1, "a deep blue car": 1, "a car": 2}),
        ("{5::goat|pony}", {"goat": 5, "pony": 1}),
        ('{"subject": "a {goat|pony}"}', {'{"subject": "a goat"}': 3, '{"subject": "a pony"}': 3}),
        ("{{best}|worst} [a|b] {x", {"{best} [a|b] {x": 3, "worst [a|b] {x": 3}),
        (r'\{a|b\} {a\|b} {"a": "b|c"} {a|b', {r'\{a|b\} {a\|b} {"a": "b|c"} {a|b': 6}),
    ],
)
def test_choices(text, shares):
    counts = Counter(choose(text, seed) for seed in range(1200))
    assert {option: round(count / 200) for option, count in counts.items()} == shares


@given(st.text("ab{}|\\ "), st.integers(0, 2**64 - 1))
def test_choosing_only_removes_text_and_leaves_no_choice(text, seed):
    chosen = choose(text, seed)
    assert re.match(".*".join(map(re.escape, ["", *chosen])), text)
    assert choose(chosen, seed + 1) == chosen


@pytest.mark.parametrize("text", ["{2$$a|b|c}", "{0::a|0::b}", "{" * 200 + "|"])
def test_a_choice_that_cannot_be_made_is_an_error(text):
    with pytest.raises(EpigError):
        choose(text, 0)


def test_a_workbook_a_json_array_and_a_wrapped_graph_give_the_plain_files_run(epig, comfy):
    workflow, rows = epig.workflow(), [("a café", "joy", 7)]
    expected = epig.pixels(render(epig, comfy, epig.table(rows).name, None, "--workflow", workflow).folder)
    book = openpyxl.Workbook()
    for row in [("prompt", "emotion", "seed"), *rows]:
        book.active.append(row)
    book.save(epig.folder / "jobs.xlsx")
    array = json.dumps([{"prompt": "a café", "emotion": "joy", "seed": 7}], indent=2)
    wrapped = epig.folder / "request.json"
    wrapped.write_text(json.dumps({"input": {"workflow": json.loads(workflow.read_bytes())}}), encoding="utf-8")
    for name, text, graph in [
        ("jobs.xlsx", None, workflow),
        ("jobs.json", array, workflow),
        ("jobs.csv", None, wrapped),
    ]:
        result = render(epig, comfy, name, text, "--workflow", graph)
        assert result.status == 0, result.err
        assert epig.pixels(result.folder) == expected


def test_half_a_character_fails_its_own_row(epig, comfy):
    rows = [{"prompt": "a cat \ud83d"}, {"prompt": "a cat 😀", "mine": "\ud83d"}, {"prompt": "a cat", "keep": "\ude00"}]
    result = render(epig, comfy, "jobs.jsonl", "\n".join(map(json.dumps, rows)), "--emotion", "joy")
    table = epig.results(result.folder)
    assert [row["status"] for row in table] == ["failed", "done", "failed"]
    assert "line 1: prompt holds '\\ud83d'" in table[0]["error"]


def test_a_dry_run_shows_the_graph_that_a_run_queues(epig, comfy):
    header = ("prompt", "emotion", "seed", "negative_prompt", "mine")
    rows = [("a {goat|pony}", "joy", 1, "dull", "x"), ("a cat", "jyo", 0, "", "y"), ("a cat", "awe", 2, "", "z")]
    command = [epig.table(rows, header), "--workflow", epig.workflow(), "--no-score"]
    status, shown = dry_run(epig, *command)
    assert (status, [row["mine"] for row in shown]) == (1, ["x", "y", "z"])
    assert (shown[1]["text"], shown[1]["graph"], "jyo" in shown[1]["error"]) == (None, None, True)
    assert shown[2]["sets"] == {"good.text": enrich("a cat", "awe").enriched, "sample.seed": 2}

    readable = epig("batch", *command, "--dry-run").out
    assert '  bad.text (CLIPTextEncode) = "dull"\n' in readable and "Row 2 would fail" in readable

    done = [json.loads(line) for line in epig("batch", *command, "--server", comfy.url, "--json").out.splitlines()]
    assert [row.get("text") for row in done] == [row["text"] for row in shown]
    planned = [{name: each["inputs"] for name, each in row["graph"].items()} for row in shown if row["graph"]]
    assert epig.graphs(Path(done[0]["folder"])) == planned


@pytest.mark.parametrize("template", ["quick_start", "five_nodes"])
def test_a_dry_run_tells_what_a_workflows_own_nodes_will_write(epig, template):
    jobs = epig.table([("an owl", "awe", "paper")], ("prompt", "emotion", "strategy"))
    status, [row] = dry_run(epig, jobs, "--workflow", API / f"{template}.json")
    assert (status, row["text"]) == (0, enrich("an owl", "awe", "paper").enriched)


def test_a_cell_that_the_workflow_has_no_input_for_is_not_shown_as_used(epig):
    jobs = epig.table([("an owl", "awe", "dull")], ("prompt", "emotion", "negative_prompt"))
    _, [row] = dry_run(
        epig, jobs, "--workflow", epig.workflow(bad=("ConditioningZeroOut", {"conditioning": ["good", 0]}))
    )
    assert ("negative_prompt" in row, row["input_negative_prompt"]) == (False, "dull")
    assert "dull" not in json.dumps(row["graph"]) and "no effect" in row["notes"][0]
