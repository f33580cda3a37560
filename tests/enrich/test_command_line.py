import json
import os
import subprocess
import sys

import pytest
from epig import enrich, enrich_many
from epig.core.comfy.graph import Sampling, checkpoint_loader, text_to_image
from epig.core.commands.cli import main
from epig.core.runs.batch import plan_table
from epig.lexicon.pool import pack_pool

HEAVY = {"bs4", "jinja2", "matplotlib", "numpy", "open_clip", "pandas", "scipy", "spacy", "torch"}


def epig(*args, python=(), stdin=None, **environment):
    command = [sys.executable, *python, "-m", "epig", *args]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=os.environ | environment, check=True
    )


def records(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_enrich_as_json(capsys):
    assert main(["enrich", "a child in a room", "--emotion", "70% joy + 30% calm", "--json"]) == 0
    [record] = records(capsys)
    expected = {"valence": 0.805, "arousal": 0.585, "head": "child", "animate": True, "stimulus": "in a room"}
    assert record.items() >= expected.items()
    assert record["enriched"] == enrich("a child in a room", "70% joy + 30% calm").enriched
    assert record.keys() >= {"prompt", "subject", "context", "descriptors", "notes"}


def test_separate_processes_agree_even_in_a_cp1252_console():
    prompt = "a rōnin 🌧 in soft light"
    for seed in "12":
        shown = epig(
            "enrich", prompt, "--emotion", "awe", "--variation", "7", PYTHONHASHSEED=seed, PYTHONIOENCODING="cp1252"
        )
        assert shown.stdout == enrich(prompt, "awe", variation=7).enriched + "\n"


@pytest.mark.parametrize("command", ["", "enrich", "score", "words", "batch", "benchmark", "report"])
def test_help_loads_no_heavy_library(command):
    imports = epig(*command.split(), "--help", python=["-X", "importtime"]).stderr
    assert "argparse" in imports
    assert not HEAVY & {line.rpartition("|")[2].strip() for line in imports.splitlines()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("jobs.txt", "a cat, asleep\n\na beach\n"),
        ("jobs.csv", "Prompt;Emotion\na cat, asleep;joy\n;\na beach;\n"),
        ("jobs.jsonl", '{"prompt": "a cat, asleep", "emotion": "joy"}\n{"prompt": "a beach"}\n'),
    ],
)
def test_files(tmp_path, capsys, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert main(["enrich", "--file", str(tmp_path / name), "--emotion", "joy"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        enrich(each, "joy").enriched for each in ("a cat, asleep", "a beach")
    ]


@pytest.mark.parametrize("text", ["a cat, asleep\n", 'id,prompt\n1,"a cat, asleep"\n', '{"prompt": "a cat, asleep"}\n'])
def test_a_pipe(text):
    shown = epig("enrich", "--file", "/dev/stdin", "--emotion", "joy", stdin=text)
    assert shown.stdout == enrich("a cat, asleep", "joy").enriched + "\n"


def test_option_columns_give_the_text_that_a_batch_renders(tmp_path, capsys):
    prompt, path = "a child and a dog", tmp_path / "jobs.csv"
    cells = ["0,,,", ",Paper,,", ",,dog,no", ",,,", "9,,,", ",,,maybe", ",,cat,"]
    lines = ["prompt,emotion,intensity,strategy,subject,phrases", *(f"{prompt},sadness,{each}" for each in cells)]
    path.write_text("\n".join(lines), encoding="utf-8")
    options = [{"intensity": 0}, {"strategy": "paper"}, {"subject": "dog", "phrases": False}, {}]
    expected = [enrich(prompt, "sadness", **{"intensity": 2} | each).enriched for each in options]
    assert len(set(expected)) == 4
    assert main(["enrich", "--file", str(path), "--intensity", "2"]) == 1
    assert capsys.readouterr().out.splitlines() == [*expected, "", "", ""]
    plan, rejected = plan_table(path, text_to_image(checkpoint_loader("a"), Sampling(), None), {"intensity": 2}, {})
    assert ([job.values["text"] for job in plan.jobs], [row["id"] for row in rejected]) == (expected, [5, 6, 7])


def test_a_bad_row_fails_alone_and_keeps_its_place(tmp_path, capsys):
    path = tmp_path / "jobs.csv"
    path.write_text(f"prompt,emotion\na cat,jyo\na dog,joy\na,b,c\n{'a' * 30000},joy\na fox,calm\n", encoding="utf-8")
    assert main(["enrich", "--file", str(path), "--json"]) == 1
    rows = records(capsys)
    assert [row.get("head") for row in rows] == [None, "dog", None, None, "fox"]
    assert rows[0]["error"].startswith("jobs.csv, line 2: Unknown emotion 'jyo'. Did you mean 'joy'?")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["enrich", "a cat"], "Add --emotion"),
        (["enrich", "a cat", "--emotion", "0 joy"], "weights are zero"),
        (["enrich", "a cat", "--emotion", "joy", "--lexicon", "absent.csv"], "Cannot read the lexicon"),
        (["enrich", "a cat", "--emotion", "joy", "--pipeline", "absent_model"], "absent_model"),
        (["enrich", "--file", "absent.csv"], "Cannot read absent.csv"),
        (["enrich", "--file", __file__], "add --emotion"),
        (["enrich", "--file", __file__, "--emotion", "joy", "--k", "99"], "k is 99"),
        (["words", "--emotion", "nan, 1"], "valence is nan"),
    ],
)
def test_errors_are_one_plain_line(capsys, args, message):
    assert main(args) == 1
    shown = capsys.readouterr()
    assert message in shown.err and shown.err.count("\n") == 1 and not shown.out


def test_words(capsys):
    main(["words", "--json"])
    whole = records(capsys)
    assert len(whole) == len(pack_pool().descriptors)
    assert whole[0].keys() >= {"word", "valence", "arousal", "dominance", "role"}
    main(["words", "--emotion", "0.2, 0.3", "--k", "5", "--json"])
    distances = sorted(abs(complex(row["valence"] - 0.2, row["arousal"] - 0.3)) for row in whole)
    nearest = [abs(complex(row["valence"] - 0.2, row["arousal"] - 0.3)) for row in records(capsys)]
    assert nearest == pytest.approx(distances[:5])
    main(["words", "--emotions"])
    assert capsys.readouterr().out.splitlines()[1].split()[:3] == ["joy", "0.85", "0.75"]


def test_a_long_file_comes_back_whole_and_in_order_from_the_workers(tmp_path):
    jobs = [(f"a fox by gate {number}", "joy" if number != 1234 else "jyo") for number in range(3200)]
    path = tmp_path / "jobs.csv"
    path.write_text("\n".join(map(",".join, [("prompt", "emotion"), *jobs])), encoding="utf-8")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        epig("enrich", "--file", path)
    expected = [result.enriched for result in enrich_many(job for job in jobs if job[1] == "joy")]
    assert failure.value.stdout.splitlines() == [*expected[:1234], "", *expected[1234:]]
    assert failure.value.stderr.endswith("epig: 1 of 3,200 rows failed.\n")


def test_workers_leave_each_other_the_cores():
    script = (
        "import os, sys; from epig.core.commands import enrich, startup; assert 'numpy' not in sys.modules; "
        "startup.import_spacy(); print(os.environ['OPENBLAS_NUM_THREADS'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
