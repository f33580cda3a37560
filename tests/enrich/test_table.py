import csv
import io
import json

import openpyxl
import pytest
from epig import EpigError
from epig.core.runs.prompt_file import read_prompt_rows
from epig.tables import reading as table
from epig.tables.reading import read_table
from epig.tables.text import decode
from hypothesis import given
from hypothesis import strategies as st

CLEAN = 'prompt,seed\n"a café, at night",1.5\nnull,2\n'
EXPECTED = [("a café, at night", 1.5), ("null", 2)]


def read(tmp_path, data, name="jobs.csv"):
    path = tmp_path / name
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return [(row["prompt"], row.number("seed")) for row in read_table(path, ["prompt", "seed"])]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nPrompt;SEED\na café, at night;1,5\nnull;2",
        "prompt\tseed\na café, at night\t1.5\nnull\t2\n",
        'My prompts, seeds and more,\n\n,,\n Seed , Prompt ,\n1.5, "a café, at night",\n,,\n\n2,null,\n',
        CLEAN.replace("null", "prompt,seed\nnull"),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    assert read(tmp_path, data) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "prompts"),
    [
        ("cp1252", ["a naïve painting of a château", "a sign that says “open”"]),
        ("mac_roman", ["ein Mädchen auf der Straße", "un vieux pêcheur à côté de la mer"]),
        ("shift_jis", ["雨の中の猫", "夕暮れの海辺に立つ少女"]),
        ("gbk", ["一只猫坐在窗台上", "雨中的老街，黄昏"]),
        ("cp1251", ["кошка на окне", "старый рыбак чинит сети"]),
    ],
)
def test_a_file_in_a_regional_encoding(tmp_path, caplog, encoding, prompts):
    text = "prompt,seed\r\n" + "".join(f"{prompt},1\r\n" for prompt in prompts)
    assert read(tmp_path, text.encode(encoding)) == [(prompt, 1) for prompt in prompts]
    assert "jobs.csv was read as" in caplog.text


@given(
    st.sampled_from(["", "GIF89a", "# coding: cp1251\n", '<meta charset="shift_jis">', "+/v8", "a cat\n" * 50_000]),
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
)
def test_valid_utf_8_is_never_misread(start, text):
    assert decode((start + text).encode(), "jobs.csv") == start + text


@pytest.mark.parametrize("name", ["jobs.json", "jobs.txt"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda rows: {"name": "mine", "jobs": rows}])
def test_a_json_array(tmp_path, name, indent, wrap):
    rows = [{"prompt": prompt, "seed": seed} for prompt, seed in EXPECTED]
    assert read(tmp_path, json.dumps(wrap(rows), indent=indent), name) == EXPECTED


def test_a_workbook_is_read_from_its_first_visible_sheet_with_a_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    old, jobs = book.create_sheet("old"), book.create_sheet("jobs")
    old.sheet_state = "hidden"
    for row in [["prompt", "seed"], ["hidden", 0]]:
        old.append(row)
    for row in [["My jobs"], [], [None, "Prompt", "Seeds"], [None, *EXPECTED[0]], [], [None, *EXPECTED[1]]]:
        jobs.append(row)
    book.save(tmp_path / "jobs.xlsx")
    assert read(tmp_path, (tmp_path / "jobs.xlsx").read_bytes(), "jobs.xlsx") == EXPECTED
    assert [row.where for row in read_table(tmp_path / "jobs.xlsx", ["prompt"])][-1] == "jobs.xlsx, row 6"


def test_json_lines(tmp_path):
    data = '\ufeff{"Prompt": "a café, at night", "seed": 1.5}\n\n{"prompt": "null", "seed": "2", "x": []}'
    assert read(tmp_path, data, "jobs.jsonl") == EXPECTED


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "", "no header row .* It is empty"),
        ("a.csv", "text,seed\na,1", "columns prompt, seed. It begins 'text,seed'"),
        ("a.csv", "prompt,seed,Seed\na,1,2", "two columns for seed"),
        ("a.csv", "prompt,seed\na cat, asleep,1", "line 2: it has more cells than the header"),
        ("a.csv", 'prompt,seed\n"a cat,1\nb,2', "line 2: a quoted cell is malformed"),
        ("a.csv", "prompt,seed\na,nan", "line 2: seed is 'nan'"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not a text file"),
        ("a.xlsx", b"PK\x03\x04\x00\x00", "not a readable workbook"),
        ("a.json", '[{"prompt": "a", "seed": 1},]', "not valid JSON .*line 1"),
        ("a.jsonl", '{"prompt": ["a", "b"], "seed": 1}', "prompt is a list"),
        ("a.jsonl", "[1]", "line 1: this is not a JSON object"),
        ("a.jsonl", "[" * 100_000, "line 1: this is not a JSON object"),
        ("a.jsonl", '{"seed": 1}', "has no 'prompt'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_broken_files_name_the_cause(tmp_path, name, data, message):
    with pytest.raises(EpigError, match=message):
        read(tmp_path, data, name)


def test_a_missing_or_huge_file(tmp_path, monkeypatch):
    with pytest.raises(EpigError, match=r"Cannot read .*No such file"):
        list(read_table(tmp_path / "absent.txt", ["prompt"]))
    monkeypatch.setattr(table, "MAX_BYTES", 10)
    with pytest.raises(EpigError, match="larger than"):
        read(tmp_path, CLEAN)


def test_commas_are_text_in_a_single_column(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_text('prompt\n1girl, solo\n"a cat, asleep"\n', encoding="utf-8")
    assert [row["prompt"] for row in read_table(path, ["prompt"])] == ["1girl, solo", "a cat, asleep"]


@given(
    st.lists(st.text("ab ,;|\t\"'\n=é雨", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_writes_reads_back(tmp_path, prompts, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("prompt", "seed"), *((prompt, 1) for prompt in prompts)])
    assert read(tmp_path, text.getvalue().encode(encoding)) == [(prompt, 1) for prompt in prompts]


@given(st.lists(st.sampled_from(["a cat", "a fox, asleep", "two\nlines", 'a "sign" here', None]), max_size=8))
def test_an_unclosed_quote_fails_only_its_own_row(tmp_path, prompts):
    text, expected = io.StringIO("prompt,seed\n"), []
    text.read()
    for prompt in prompts:
        expected.append((f"jobs.csv, line {text.getvalue().count(chr(10)) + 1}", prompt))
        if prompt is None:
            text.write('"a harbor, at dawn,1\n')
        else:
            csv.writer(text).writerow([prompt, 1])
    (tmp_path / "jobs.csv").write_bytes(text.getvalue().encode())
    rows = read_table(tmp_path / "jobs.csv", ["prompt", "seed"])
    assert [(row.where, None if row.problem else row["prompt"]) for row in rows] == expected


@pytest.mark.parametrize(("line", "bad"), [("a cat,1\n", 1), ('a","b\n', 30_001)])
def test_no_row_is_lost_in_a_long_file_after_an_unclosed_quote(tmp_path, line, bad):
    (tmp_path / "jobs.csv").write_text('prompt,seed\n"a fox,1\n' + line * 30_000, encoding="utf-8")
    rows = list(read_table(tmp_path / "jobs.csv", ["prompt", "seed"]))
    assert (len(rows), sum(bool(row.problem) for row in rows)) == (30_001, bad)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('prompt\temotion\r\n"a fox, ō"\tawe\r\n', [("a fox, ō", "awe")]),
        ("My jobs\t\r\nid\tPrompt\r\n1\ta fox\r\n", [("a fox", "")]),
        ("My jobs\nprompt,emotion\na fox,awe\n", [("a fox", "awe")]),
        ("prompt,emotion\n# first series\na fox,awe\n", [("a fox", "awe")]),
        ('Prompt\r\n"a fox, asleep"\r\n', [("a fox, asleep", "")]),
        ('"Dawn" by Monet\nscreen, prompt, 8k\n', [('"Dawn" by Monet', ""), ("screen, prompt, 8k", "")]),
        ('{"a cat"|a dog}\nprompt\n', [('{"a cat"|a dog}', ""), ("prompt", "")]),
    ],
)
def test_a_txt_is_a_table_only_if_it_has_a_header(tmp_path, text, expected):
    (tmp_path / "jobs.txt").write_bytes(text.encode("utf-16"))
    rows = read_prompt_rows(tmp_path / "jobs.txt", ["prompt"], ["emotion"])
    assert [(row["prompt"], row["emotion"]) for row in rows] == expected
