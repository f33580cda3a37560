import contextlib
import dataclasses
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from epig import enrich, enrich_many
from epig.core.comfy.shipped import Sampling, checkpoint_loader, text_to_image
from epig.core.commands.cli import main
from epig.core.runs.batch import plan_table
from epig.lexicon.pool import pack_pool
from server import NOT_THE_PACK

HEAVY = {"chardet", "jinja2", "matplotlib", "numpy", "open_clip", "openpyxl", "pandas", "scipy", "spacy", "torch"}
PROMPTS = str(Path(__file__).parents[2] / "core/benchmark/paper_prompts.txt")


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
        (["enrich", "--file", PROMPTS], "add --emotion"),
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
        "from epig.core.commands.enrich_file import start_worker; from threadpoolctl import threadpool_info; "
        "start_worker(); print(*{each['num_threads'] for each in threadpool_info()})"
    )
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=environment).strip() == "1"


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core gets no workers")
def test_a_killed_command_leaves_no_workers(tmp_path):
    (tmp_path / "jobs.txt").write_text("".join(f"a fox by gate {number}\n" for number in range(8000)), encoding="utf-8")
    command = [sys.executable, "-m", "epig", "enrich", "--file", tmp_path / "jobs.txt", "--emotion", "joy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()  # It now waits for its output to be read.
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()

    def is_at_work(worker):
        with contextlib.suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while (left := list(filter(is_at_work, workers))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for worker in left:
        worker.kill()
    assert len(workers) > 1 and left == []


def enrich_file(tmp_path, capsys, name, text, *options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    status = main(["enrich", "--file", str(tmp_path / name), *options])
    out, err = capsys.readouterr()
    return status, [json.loads(line) if "--json" in options else line for line in out.splitlines()], err


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("Prompts,Emotions,Intensity (0-2)\na cat,awe,2", "awe"),
        ("Positive prompt,mood,INTENSITY:\na cat,awe,2", "awe"),
        ("Prompts\n\nid,prompt,Feeling [name],intensities\n1,a cat,awe,2", "awe"),
        ("prompt;valence;arousal;intensity\na cat;0,2;0,75;2", "0.2, 0.75"),
        ("prompt,Valence (-1 to 1),Arousal (1–9),intensity\na cat,-0.6,7,2", "0.2, 0.75"),
        ("prompt,emotion,valence,arousal,intensity\na cat,,0.2,0.75,2", "0.2, 0.75"),
    ],
)
def test_columns_are_used_under_the_names_that_people_give_them(tmp_path, capsys, text, emotion):
    status, lines, _ = enrich_file(tmp_path, capsys, "jobs.csv", text, "--emotion", "joy")
    assert (status, lines) == (0, [enrich("a cat", emotion, intensity=2).enriched])


@pytest.mark.parametrize(
    ("text", "status", "named"),
    [
        ("prompt,Emotions,mood\na cat,joy,awe", 1, "two columns for emotion: 'Emotions' and 'mood'"),
        ("prompt,emotion,mood\na cat,joy,awe", 0, "'mood' (emotion is used)"),
        ("prompt,emotion,valence,arousal\na cat,joy,0.1,0.1", 0, "'valence' (emotion is used)"),
        ("prompt,emotion,intesity\na cat,joy,2", 0, "'intesity' (did you mean intensity?)"),
        ("prompt,emotion,Intensity (1-5)\na cat,joy,2", 1, "'intensity (1-5)' is on another scale"),
        ("prompt,valence,arousal\na cat,7,3", 1, "valence is 7, outside 0 to 1"),
        ("prompt,valence\na cat,0.7", 1, "nor valence and arousal"),
    ],
)
def test_an_ambiguous_column_is_named(tmp_path, capsys, text, status, named):
    found, lines, messages = enrich_file(tmp_path, capsys, "jobs.csv", text)
    assert (found, named in messages) == (status, True), messages
    assert [line for line in lines if line] == ([] if status else [enrich("a cat", "joy").enriched])


def test_json_has_every_field_and_then_the_users_own_columns(tmp_path, capsys):
    text = "stimulus_id,prompt,emotion,Notes,negative_prompt\n007,a cat,joy,mine,blurry\n008,a cat,jyo,,"
    _, (good, bad), _ = enrich_file(tmp_path, capsys, "jobs.csv", text, "--json")
    fields = json.loads(json.dumps(dataclasses.asdict(enrich("a cat", "joy")), default=sorted))
    assert good == fields | {"negative": f"blurry, {fields['negative']}", "stimulus_id": "007", "input_Notes": "mine"}
    assert bad["stimulus_id"] == "008"


def test_a_list_from_another_tool_gives_a_line_for_each_job(tmp_path, capsys):
    text = (
        "# my list\n#a cat that I dropped\n// and this\n#ff0088 balloon\n"
        '--prompt "a sign that says \\"hi\\"" --steps 12\n--emotion awe --prompt a crane \\(bird\\) --k 1\n'
        "a goat on a roof\nNegative prompt: blurry\nSteps: 20, Sampler: Euler a, Seed: 5\n\nan owl\n"
    )
    status, lines, _ = enrich_file(tmp_path, capsys, "jobs.txt", text, "--emotion", "joy")
    expected = [
        enrich("#ff0088 balloon", "joy"),
        enrich('a sign that says "hi"', "joy"),
        enrich("a crane \\(bird\\)", "awe", k=1),
        enrich("a goat on a roof", "joy"),
        enrich("an owl", "joy"),
    ]
    assert (status, lines) == (0, [each.enriched for each in expected])


@pytest.mark.parametrize("line", ["Negative prompt: blurry", '--prompt "a fox', "--steps 12"])
def test_a_line_that_is_no_job_fails_alone(tmp_path, capsys, line):
    status, lines, messages = enrich_file(tmp_path, capsys, "jobs.txt", f"{line}\na cat", "--emotion", "joy")
    assert (status, lines, "jobs.txt, line 1" in messages) == (1, ["", enrich("a cat", "joy").enriched], True)


def test_a_prompt_of_several_lines_is_printed_on_one(tmp_path, capsys):
    _, lines, _ = enrich_file(tmp_path, capsys, "jobs.csv", 'prompt,emotion\n"a cat,\nat night",joy\na dog,joy')
    assert lines == [enrich(prompt, "joy").enriched.replace("\n", " ") for prompt in ("a cat,\nat night", "a dog")]


def test_a_new_setting_becomes_a_flag_a_column_and_a_workflows_input(tmp_path):
    """The package is copied, and only its settings.py is edited."""
    root = Path(__file__).parents[2]
    shutil.copytree(root, tmp_path / "epig", ignore=NOT_THE_PACK)
    settings = tmp_path / "epig/core/settings.py"
    added = (
        '    accent: str = _setting("none", "writing", "A trial.", choices=("none", "broad"))\n'
        '    spices: tuple[str, ...] = _setting((), "choosing", "A trial.", high=5)\n'
    )
    source = settings.read_text(encoding="utf-8")
    settings.write_text(source.replace("    k: int", added + "    k: int", 1), encoding="utf-8")
    (tmp_path / "jobs.jsonl").write_text('{"prompt": "a cat", "emotion": "joy", "Spices": ["salt", "dill"]}', "utf-8")
    workflow = root / "workflows/api/quick_start.json"
    options = ["--workflow", workflow, "--accent", "broad", "--dry-run", "--json"]
    row = json.loads(epig("batch", tmp_path / "jobs.jsonl", *options, PYTHONPATH=str(tmp_path)).stdout)
    [inputs] = [each["inputs"] for each in row["graph"].values() if each["class_type"] == "EPIG_EmotionPrompt"]
    assert (inputs["accent"], inputs["spices"]) == (row["accent"], row["spices"]) == ("broad", "salt, dill")
    assert row["text"] == enrich("a cat", "joy").enriched
