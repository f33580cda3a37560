"""A batch's report, on rows whose places and looks are planted."""

import csv
import io
import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from epig.core.commands.cli import main
from epig.core.coverage.cells import fill_cells
from epig.core.runs.plan import Job, Plan
from epig.core.runs.store import Picture, open_store
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

LEVELS = (0.2, 0.5, 0.8)
PROMPT = "<script>alert(1)</script>"
POINTS = st.tuples(st.floats(0, 1), st.floats(0, 1))


@pytest.fixture
def folder(tmp_path):
    """Two tries for each target of a 3×3 grid. The last is missed, and the first row's spare try lands on it."""
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "PNG")
    renders = []
    for number, (valence, arousal) in enumerate(product(LEVELS, LEVELS), start=1):
        places = {1: [(0.8, 0.8), (0.2, 0.2)], 9: [(0.5, 0.5), (0.6, 0.6)]}.get(number, [(0, 0), (valence, arousal)])
        for attempt, place in enumerate(places, start=1):
            labels = {"id": number, "prompt": PROMPT, "try": attempt, "notes": []}
            labels |= {"target_valence": valence, "target_arousal": arousal}
            fields = {"valence": place[0], "arousal": place[1], "clip_score": 0.3}
            fields |= {"brightness": valence / 2 + number % 2 / 20, "saturation": 0.5 + number % 2 / 10}
            renders.append((Job(f"{attempt}-{number}", {}, (labels,)), Picture(file.getvalue(), fields)))
    settings = {"scorer": "expressed", "search": {"tries": 2, "within": 0.1}}
    with open_store(tmp_path, "set", Plan("batch", settings, {}, tuple(job for job, _ in renders[::2])), {}) as store:
        for job, picture in renders:
            store.save(job, [picture])
    return store.folder


def test_the_report_names_the_empty_cell_and_the_measure_that_follows_the_targets(folder, capsys):
    assert main(["report", str(folder), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["conclusion"][0] == "The pictures fill 8 of the plane's 9 cells. Of 9 cells aimed at, 1 stayed empty."
    assert report["conclusion"][2].startswith("8 of 9 rows came within 0.1.")
    assert report["conclusion"][3:] == ["Brightness follows the target's valence (r = 0.98)."]
    valences = np.repeat(LEVELS, 3)
    expected = np.corrcoef(valences, valences / 2 + np.arange(1, 10) % 2 / 20)[0, 1]
    assert [each["r"] for each in report["correlations"]] == pytest.approx([expected, 0, 0, 0], abs=1e-9)

    with (folder / "coverage.csv").open(encoding="utf-8-sig", newline="") as file:
        [empty] = [cell for cell in csv.DictReader(file) if cell["pictures"] == "0"]
    assert (empty["valence"], empty["arousal"], empty["spare_image"]) == ("0.8", "0.8", "images/00001-1-1.png")
    page = BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser")
    assert [cell.text for cell in page.select("#empty td")] == ["0.80", "0.80", "1", "1", "images/00001-1-1.png"]
    assert [bool(cell.img) for cell in page.select(".cells td")] == [True, True, False, *[True] * 6]
    assert [cell.text for cell in page.select("#each tbody tr")[-1]("td")][4:8] == [
        "0.283 (missed)",
        "2",
        "0.45",
        "0.60",
    ]
    assert page.script is None
    assert PROMPT in page.text


def test_a_batch_of_the_first_release_gets_a_report_by_its_own_scorer(tmp_path, capsys):
    [released] = (Path(__file__).parents[1] / "released/0.1.0").glob("batch-*")
    folder = shutil.copytree(released, tmp_path / "run")
    assert main(["report", str(folder)]) == 0
    page = BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser")
    assert (page.select_one("#conclusion b").text, len(page.select("#each tbody tr"))) == ("calibrated", 2)
    assert (folder / "results.csv").read_bytes() == (released / "results.csv").read_bytes()


@given(st.lists(st.tuples(POINTS, POINTS), min_size=1, max_size=12))
def test_every_picture_lies_in_exactly_one_cell(pairs):
    names = ("target_valence", "target_arousal", "valence", "arousal")
    rows = [dict(zip(names, (*target, *place), strict=True), id=id_) for id_, (target, place) in enumerate(pairs)]
    placed = [(cell, row) for line in fill_cells(rows) for cell in line for row in cell.pictures]
    assert sorted(row["id"] for _, row in placed) == list(range(len(rows)))
    for cell, row in placed:
        assert cell.valences[0] <= row["valence"] <= cell.valences[1]
        assert cell.arousals[0] <= row["arousal"] <= cell.arousals[1]
