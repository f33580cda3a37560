import base64
import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from bs4 import BeautifulSoup
from epig.core.benchmark.report import grids, paper, tables, write_report
from epig.core.benchmark.report.frame import to_frame
from epig.core.commands.cli import main
from epig.core.runs.store import load_run
from PIL import Image

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

CAT = ["a cat on a wall"]


def page(report):
    return BeautifulSoup(report.html.read_text(encoding="utf-8"), "html.parser")


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def find(report, **labels):
    labels = {"subset": "all", "scorer": "paper", "measure": "arousal_error", "against": "", **labels}
    (record,) = (record for record in records(report.csv) if labels.items() <= record.items())
    return record


@pytest.fixture(scope="module")
def rows(make_rows):
    return make_rows(methods=["standard", "naive", "llm", "epig", "visual"], seeds=[0, 1], ks=[1, 5])


@pytest.fixture(scope="module")
def report(make_run, rows):
    return write_report(make_run(rows))


def test_table_3_is_the_same_in_the_graph_the_page_and_the_csv(report, rows):
    naive = [abs(row["paper_arousal"] - row["target_arousal"]) for row in rows if row["method"] == "naive"]
    spread = f"{np.mean(naive):.3f} ± {np.std(naive, ddof=1):.3f}"
    table = {row[0]: dict(zip(report.columns, row, strict=True)) for row in report.rows}
    assert [*table] == ["Standard", "Naive", "LLM expansion", "EPIG", "Visual", "Constant 0.5"]
    assert table["Naive"]["Arousal error"] == f"{spread} ***"
    assert table["Naive"]["Valence error"].endswith("n.s.†")
    assert table["Naive"]["Published"] == "0.292 / 0.465 / 0.296"
    assert table["EPIG"]["N"] == "80"  # without the ablation's rows
    assert table["Constant 0.5"]["Valence error"] == "0.2625"
    cells = [cell.text for cell in page(report).select("#paper table")[0].select("tbody tr")[1].select("td")]
    assert cells[2].startswith(f"{spread}***[") and cells[5] == "0.465 ± 0.268***"
    assert float(find(report, method="naive")["value"]) == pytest.approx(np.mean(naive))
    test = find(report, method="visual", against="naive")
    assert test["alternative"] == "less" and float(test["p"]) < 0.001


def test_table_4(report, rows):
    errors = [abs(row["paper_valence"] - row["target_valence"]) for row in rows if row["k"] == 5]
    cells = page(report).select("#ablation table")[0].select("tbody tr")[1].select("th, td")
    assert (cells[0].text, cells[2].text[:5], cells[-1].text) == ("EPIG, k = 5", f"{np.mean(errors):.3f}", "0.13")


def test_the_page_opens_with_the_conclusion_that_the_node_and_the_terminal_give(report):
    opening = page(report).select_one("h1").find_next("p").text
    assert opening.startswith("The result is mixed: EPIG carried the emotion better in ")
    assert report.conclusion.startswith(opening) and report.conclusion in report.summary()


def test_what_the_page_says_of_the_published_figures_is_true(report):
    method = " ".join(page(report).select_one("#method").text.split())
    assert "0.2625, below every error in the paper's Table 3 (though above those in its Table 4)" in method
    table_3 = [row[error]["mean"] for row in paper.PUBLISHED["table3"].values() for error in tables.TITLES]
    assert max(paper.PUBLISHED["table4"].values()) < 0.2625 < min(table_3)
    assert "cuts a prompt at 75 tokens" in page(report).select_one("#differences").text


def test_the_page_is_whole_and_needs_no_other_file(report, rows):
    html = page(report)
    assert all(html.select_one(link["href"]) for link in html.select("a"))
    assert all((tag.get("src") or tag["href"]).startswith("data:") for tag in html.select("[src], link"))
    assert not html.select("script, .notice")
    assert len(html.select("#paper figure img, #calibrated figure img")) == 4
    assert "3 prompts about a person" in html.select_one("#animate").text
    assert {row["text"] for row in rows} == {cell.text for cell in html.select("#prompts td:last-child")}
    record = html.select_one("#record").text
    assert all(text in record for text in ("sd_xl_turbo", "euler_ancestral", "built-in", "0.30.0", "scipy"))
    assert [int(record["id"]) for record in records(report.scores)] == [row["id"] for row in rows]


def test_figure_3_puts_each_picture_under_its_labels(report, rows):
    grid = page(report).select_one("#pictures table")
    assert [head.text for head in grid.select("thead th")] == ["Standard", "Naive", "LLM expansion", "EPIG", "Visual"]
    targets = {row["emotion"]: (255 * row["target_valence"], 255 * row["target_arousal"]) for row in rows}
    assert len(grid.select("img")) == 20
    for line in grid.select("tbody tr"):
        for column, tag in enumerate(line.select("img")):
            colour = Image.open(io.BytesIO(base64.b64decode(tag["src"].partition(",")[2]))).getpixel((8, 8))
            assert colour == pytest.approx((*targets[line.th.contents[0]], 50 * column), abs=6)


def test_a_picture_outside_the_run_is_left_out(report):
    row = load_run(report.html.parent).rows[0]
    for folder, image, shown in [(".", row["image"], True), ("other", f"../{row['image']}", False)]:
        (grid,) = grids.grids(report.html.parent / folder, to_frame([{**row, "image": image}]))
        assert bool(grid.tiles["joy"]["standard"].jpeg) == shown


def test_a_tiny_difference_keeps_its_sign():
    assert (tables.number(-1e-5, sign="+"), tables.number(-1e-17, 2)) == ("−0.000", "0.00")


def test_users_text_stays_text(make_run, make_rows):
    prompts = ['"><script>alert(1)</script> cat', "=1+1", "$x$ {{ 7 * 7 }} 😀 雨"]
    targets = {"$\\frac$ <script> 🎈": (0.9, 0.1), "@home": (0.1, 0.6)}
    rows = make_rows(prompts, targets, ["standard", "epig"], seeds=range(7))
    report = write_report(make_run(rows, checkpoint="<script>.ckpt", lexicon="<script>.csv"))
    html = page(report)
    assert not html.select("script")
    assert [summary.contents[0].strip() for summary in html.select("#prompts summary")] == prompts
    assert [key.text for key in html.select("#paper .key")] == [f"● {emotion}" for emotion in targets]
    assert {record["prompt"] for record in records(report.scores)} == {prompts[0], "'=1+1", prompts[2]}
    assert float(find(report, method="constant 0.5")["value"]) == pytest.approx(0.25)


def test_an_unfinished_run_with_lost_pictures(make_run, make_rows):
    folder = make_run(make_rows(CAT, methods=["standard", "epig"], seeds=[0]), finished=5)
    first, second, *_ = sorted(folder.glob("images/*"))
    first.unlink()
    second.write_bytes(b"not a picture")
    report = write_report(folder)
    html = page(report)
    assert "5 of 8 rows" in html.select_one(".notice").text and "5 of 8 rows" in report.notes[0]
    assert [gap.text for gap in html.select(".gap")] == ["picture not found"] * 2 + ["not rendered"]
    assert [row[1] for row in report.rows[:2]] == ["3", "2"]
    test = find(report, method="epig", against="standard")
    assert (test["n"], test["prompts"], test["low"]) == ("2", "1", "")


def test_a_single_row_is_rebuilt_to_the_same_bytes(make_run, make_rows, capsys):
    folder = make_run(make_rows(["a wall"]), finished=1)
    report = write_report(folder)
    assert "no paired tests" in page(report).text and "No row of this run has a person" in page(report).text
    before = report.html.read_bytes()
    report.html.unlink()
    assert main(["report", str(folder), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == report.rows
    assert report.html.read_bytes() == before


def test_constant_and_absent_scores_give_no_invented_figure(make_run, make_rows):
    same = {"paper_valence": 0.1, "paper_arousal": 0.1, "clip_score": 0.3}
    rows = make_rows([*CAT, "a wall"], methods=["standard", "epig"], seeds=[0])
    report = write_report(
        make_run([{**row, **same, "text": row["prompt"], "calibrated_valence": None} for row in rows])
    )
    assert find(report, method="epig", against="standard")["p"] == ""
    assert find(report, method="epig", measure="arousal_r")["value"] == ""
    assert find(report, method="epig", scorer="calibrated", measure="valence_error")["n"] == "0"
    html = page(report)
    assert "all pairs equal" in html.text and "nan" not in html.get_text(" ").lower().split()
    assert "missing from 16 rows" in html.text and "unchanged in 8 of 8 cases" in html.text
    assert not html.select("#paper .best")


def test_an_ablation_alone_leads_with_table_4(make_run, make_rows, capsys):
    rows = make_rows(CAT, methods=[], seeds=[0, 1], ks=[1, 2])
    folder = make_run([{**row, "text": CAT[0]} if row["k"] == 1 and row["emotion"] != "joy" else row for row in rows])
    assert main(["report", str(folder)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "Prompts unchanged" in lines[0] and " 3 of 4 " in lines[1] and " 0 of 4 " in lines[2]
    assert any(
        line.startswith("In Table 4, EPIG left the prompt unchanged in 3 of 4 cases at k = 1. ") for line in lines
    )
    assert lines[1].startswith("EPIG, k = 1") and lines[1].endswith("0.18")
    assert str(folder / "report.html") in lines


@pytest.mark.parametrize(
    ("options", "message"), [({"finished": 0}, "no finished rows"), ({"kind": "batch"}, "was not scored")]
)
def test_folders_with_nothing_to_report_are_explained(make_run, make_rows, capsys, options, message):
    rows = make_rows(CAT, seeds=[0])
    folder = make_run([{name: row[name] for name in row if "calibrated" not in name} for row in rows], **options)
    assert main(["report", str(folder)]) == 1
    assert message in capsys.readouterr().err
    assert not list(folder.glob("report.*"))


def test_a_missing_library_is_named(report, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    assert main(["report", str(report.html.parent)]) == 1
    assert "pip install --upgrade jinja2" in capsys.readouterr().err


def test_importing_the_report_loads_nothing_heavy():
    code = (
        "import sys, epig.core.benchmark.report; print({'pandas', 'scipy', 'matplotlib', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"checkpoint": "SDXL\\sd_xl_turbo_1.0_fp16.safetensors", "cfg": 1}, []),
        ({"checkpoint": "ink.safetensors, x/sd_xl_turbo_1.0.safetensors"}, ["The checkpoint is ink.safetensors, x/"]),
        ({"steps": 20, "clip_model": "ViT-L/14"}, ["steps is 20; the paper's is 6", "CLIP model is ViT-L/14"]),
        ({"seeds": [0, 9]}, ["Left out of the paper's 5 seeds: 1, 2, 3, 4.", "does not have: 9."]),
        ({"prompts": CAT}, ["None of the paper's 10 prompts", "“a cat on a wall”"]),
    ],
)
def test_differences_follow_the_settings(report, change, expected):
    settings = {**load_run(report.html.parent).settings, "seeds": range(5), "methods": [*paper.PUBLISHED["table3"]]}
    found = paper.differences({**settings, **change}, ["standard"])
    assert all(text in line for text, line in zip(expected, found, strict=True))


def test_differences_name_the_source_of_the_words():
    shipped = " ".join(paper.differences({}, ["epig", "llm"]))
    assert "model-labelled pool" in shipped and "written by a model" in shipped
    own = " ".join(paper.differences({"lexicon": "nrc.zip", "expansions": "theirs.csv"}, ["epig", "llm"]))
    assert "file nrc.zip" in own and "file theirs.csv" in own and "written by a model" not in own
    assert "only re-rates" in own and "no nearer the paper's" in own


def test_expansions_that_were_rendered_as_weights_are_a_difference(make_rows):
    rows = make_rows(CAT, methods=["llm"], seeds=[0])
    texts = ["(smile:1.2)", r"\(smile:1.2\)", "a cat", "a dog"]
    [said] = paper.weighted_expansions(to_frame([{**row, "text": text} for row, text in zip(rows, texts, strict=True)]))
    assert "parentheses in 1 of the 4 LLM expansions as weights" in said
    assert paper.weighted_expansions(to_frame(rows)) == []
