import csv

import numpy as np
import pytest
from epig.errors import EpigError
from epig.tables.writing import write_csv
from hypothesis import given
from hypothesis import strategies as st


def round_trip(folder, value):
    write_csv(folder / "out.csv", [{"value": value, "after": 1}], ["value", "after"])
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        _, (cell, after) = csv.reader(file)
    assert after == "1"
    return cell


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1+1", "- a cat"])
def test_formulas_stay_text(tmp_path, text):
    assert round_trip(tmp_path, text) == f"'{text}"


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (-0.25, "-0.25"),
        ("-0.25", "-0.25"),
        (-3, "-3"),
        (np.float64(-1e-7), "-1e-07"),
        (np.int64(4), "4"),
        (2**64 - 1, "18446744073709551615"),
        (True, "True"),
        (None, ""),
        (float("nan"), ""),
        (("dim", "grey"), "dim; grey"),
        (["=1", "2"], "'=1; 2"),
        ('Tōkyō, "1=1"\n😀', 'Tōkyō, "1=1"\n😀'),
        ("\ud83d", "\\ud83d"),
    ],
)
def test_cells(tmp_path, value, cell):
    assert round_trip(tmp_path, value) == cell


def test_any_text_comes_back_and_none_is_a_formula(tmp_path):
    @given(st.text(st.sampled_from("=+-@\t\r\n ,;\"'aō😀")))
    def check(text):
        cell = round_trip(tmp_path, text)
        assert cell in (text, f"'{text}")
        assert not cell.lstrip().startswith(tuple("=+-@"))

    check()


def test_excel_gets_a_byte_order_mark_and_only_the_named_columns(tmp_path):
    write_csv(tmp_path / "out.csv", [{"b": "ō", "other": 1}], ["=a", "b"])
    assert (tmp_path / "out.csv").read_bytes() == "\ufeff'=a,b\r\n,ō\r\n".encode()


def test_a_failure_keeps_the_old_file(tmp_path):
    def rows():
        yield {"a": 2}
        raise KeyboardInterrupt

    write_csv(tmp_path / "out.csv", [{"a": 1}], ["a"])
    with pytest.raises(KeyboardInterrupt):
        write_csv(tmp_path / "out.csv", rows(), ["a"])
    assert [path.read_text(encoding="utf-8-sig") for path in tmp_path.glob("[!.]*")] == ["a\n1\n"]


def test_a_users_notes_are_never_lost(tmp_path, caplog):
    path = tmp_path / "out.csv"

    def write(value):
        write_csv(path, [{"a": value}], ["a"])
        return {each.name: each.read_text(encoding="utf-8-sig") for each in tmp_path.glob("*.csv")}

    write(0)
    assert write(1) == {"out.csv": "a\n1\n"}
    path.write_bytes(b"a,mine\n1,good")
    assert write(1) == {"out.csv": "a,mine\n1,good"}
    assert write(2) == {"out.csv": "a\n2\n", "out-edited-1.csv": "a,mine\n1,good"}
    assert "out-edited-1.csv" in caplog.text
    path.write_bytes(b"more")
    assert write(3) == {"out.csv": "a\n3\n", "out-edited-1.csv": "a,mine\n1,good", "out-edited-2.csv": "more"}
    path.unlink()
    assert write(3)["out.csv"] == "a\n3\n"


def test_an_unwritable_path_is_explained(tmp_path):
    with pytest.raises(EpigError, match=r"Cannot write .*out\.csv.*folder exists"):
        write_csv(tmp_path / "absent" / "out.csv", [], ["a"])
