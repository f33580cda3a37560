"""Files that 0.1.0 wrote open whole. tests/browser/test_released_workflow.py opens its workflow on the page."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from epig import enrich
from epig.core.commands.cli import main
from epig.core.runs.store import load_run
from PIL import Image

RELEASE = Path(__file__).parent / "0.1.0"
[BATCH], [BENCHMARK] = RELEASE.glob("batch-*"), RELEASE.glob("benchmark-*")


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def read_json(name):
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


def test_every_node_keeps_its_inputs_and_outputs_in_their_places(comfy):
    schemas, exported = comfy.get("/object_info"), read_json("every_widget.api.json")
    nodes = [node for node in read_json("every_widget.json")["nodes"] if node["type"].startswith("EPIG_")]
    assert len({node["type"] for node in nodes}) == 13
    for node in nodes:
        schema, inputs = schemas[node["type"]], exported[str(node["id"])]["inputs"]
        names = schema["input_order"]["required"] + schema["input_order"].get("optional", [])
        sockets = [each["name"] for each in node["inputs"] if "widget" not in each]
        widgets = [name for name in names if name not in sockets]
        values = {name: value for name, value in inputs.items() if name not in sockets}
        assert dict(zip(widgets, node["widgets_values"], strict=False)) == values
        assert set(sockets) <= set(names)
        assert set(schema["input_order"]["required"]) <= set(inputs), "a new input must be optional"
        outputs = list(zip(schema["output_name"], schema["output"], strict=True))
        assert outputs[: len(node["outputs"])] == [(each["name"], each["type"]) for each in node["outputs"]]


def test_a_batch_folder_gives_the_rows_of_its_table():
    done = [row for row in read_csv(BATCH / "results.csv") if row["status"] == "done"]
    rows = load_run(BATCH).rows
    assert len(rows) == len(done) == 2
    for row, line in zip(rows, done, strict=True):
        same = ("id", "prompt", "emotion", "seed", "text", "image", "clip_score", "paper_valence", "paper_arousal")
        assert {name: str(row[name]) for name in same} == {name: line[name] for name in same}
        assert [str(row[f"calibrated_{axis}"]) for axis in ("valence", "arousal")] == [line["valence"], line["arousal"]]


@pytest.mark.parametrize("name", ["report.csv", "scores.csv"])
def test_a_benchmark_folder_gives_the_figures_that_it_gave(tmp_path, name):
    folder = shutil.copytree(BENCHMARK, tmp_path / "run")
    (folder / name).unlink()
    assert main(["report", str(folder)]) == 0
    assert "a beach at sunset" in (folder / "report.html").read_text(encoding="utf-8")

    for before, now in zip(read_csv(BENCHMARK / name), read_csv(folder / name), strict=True):
        expected = {column: number_or_text(cell) for column, cell in before.items()}
        assert {column: number_or_text(now[column]) for column in before} == pytest.approx(expected, abs=1e-9)


def test_both_kinds_of_png_name_their_final_prompt():
    row = load_run(BATCH).rows[0]
    with Image.open(BATCH / row["image"]) as from_a_run, Image.open(RELEASE / "saved_by_node.png") as from_the_node:
        assert json.loads(from_a_run.info["epig"])["enriched"] == row["text"]
        assert "fisherman mending nets" in json.loads(from_the_node.info["epig"])["enriched"]


@pytest.mark.parametrize(
    ("emotion", "adjective", "phrase"), [("joy", "chirpy", "lemon glow"), ("sadness", "wan", "ash tones")]
)
def test_a_lexicon_steers_both_strategies(emotion, adjective, phrase):
    lexicon = RELEASE / "lexicon.csv"
    assert enrich("a man in a park", emotion, "paper", 1, lexicon).enriched == f"a {adjective} man in a park"
    assert {adjective, phrase} <= set(enrich("a man in a park", emotion, lexicon=lexicon).descriptors)
