import json
from dataclasses import replace
from pathlib import Path

import pytest
from epig import EpigError
from epig.core.comfy.client import Host
from epig.core.runs.plan import Plan, group_jobs
from epig.core.runs.store import Picture, load_run, open_store
from hypothesis import given, settings
from hypothesis import strategies as st


def make_plan(texts=("a", "b", "a", "c")):
    jobs = group_jobs(({"text": text}, {"id": number, "text": text}) for number, text in enumerate(texts, 1))
    return Plan("batch", {"steps": 6}, {"graph": {"1": "x"}}, jobs)


def fill(parent, plan, name="run"):
    with open_store(parent, name, plan, {"epig": "0.1.0"}) as store:
        made = [job.values["text"] for job in store.pending()]
        for job in reversed(store.pending()):
            store.save(job, [Picture(job.values["text"].encode(), {"score": 0.5})])
    return store.folder, made


def contents(folder):
    return [(row["id"], row["text"], (folder / row["image"]).read_text("utf-8")) for row in load_run(folder).rows]


WHOLE = [(1, "a", "a"), (2, "b", "b"), (3, "a", "a"), (4, "c", "c")]


def test_equal_values_render_once_and_rows_come_back_in_plan_order(tmp_path):
    folder, made = fill(tmp_path, make_plan())
    assert made == ["a", "b", "c"]
    assert contents(folder) == WHOLE
    assert load_run(folder).planned == 4
    assert fill(tmp_path, make_plan()) == (folder, [])


@settings(max_examples=40)
@given(st.floats(0, 1), st.sampled_from([b"", b"\0\0\0\0"]))
def test_a_journal_cut_anywhere_resumes_to_the_same_rows(tmp_path_factory, share, rubbish):
    parent = tmp_path_factory.mktemp("cut")
    folder, _ = fill(parent, make_plan())
    journal = folder / "renders.jsonl"
    whole = journal.read_bytes()
    journal.write_bytes(whole[: int(len(whole) * share)] + rubbish)
    kept = contents(folder)
    assert set(kept) <= set(WHOLE)
    assert (WHOLE[0] in kept) == (WHOLE[2] in kept)
    _, made = fill(parent, make_plan())
    assert set(made) == {"a", "b", "c"} - {text for _, text, _ in kept}
    assert contents(folder) == WHOLE


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_deleted_or_empty_image_is_made_again(tmp_path, spoil):
    folder, _ = fill(tmp_path, make_plan())
    spoil(folder / load_run(folder).rows[1]["image"])
    assert fill(tmp_path, make_plan()) == (folder, ["b"])
    assert contents(folder) == WHOLE


def test_saving_twice_adds_no_row(tmp_path):
    plan = make_plan(["a"])
    with open_store(tmp_path, "run", plan, {}) as store:
        store.save(plan.jobs[0], [Picture(b"a", {})])
        store.save(plan.jobs[0], [Picture(b"other", {})])
    assert contents(store.folder) == [(1, "a", "a")]


def test_any_difference_gives_another_folder(tmp_path):
    plan = make_plan()
    plans = [
        plan,
        make_plan(["a", "b", "a", "d"]),
        replace(plan, settings={"steps": 7}),
        replace(plan, setup={"graph": {"1": "y"}}),
        plan.on_host(Host({"epig": "0.1.0"}, {"model.safetensors": "1"})),
        plan.on_host(Host({"epig": "0.1.0"}, {"model.safetensors": "2"})),
        plan.on_host(Host({"epig": "0.2.0"}, {"model.safetensors": "2"})),
    ]
    runs = [fill(tmp_path, each) for each in plans]
    assert len({folder for folder, _ in runs}) == len(plans)
    assert [len(made) for _, made in runs] == [3, 1, 0, 3, 3, 3, 3]  # Only the setup decides an image.


def test_renders_are_copied_only_from_whole_files_of_the_same_name_and_setup(tmp_path):
    old, _ = fill(tmp_path, make_plan())
    edited = make_plan(["c", "new", "b"])
    assert fill(tmp_path, replace(edited, setup={"graph": {}}))[1] == ["c", "new", "b"]
    assert fill(tmp_path, edited, "other")[1] == ["c", "new", "b"]
    assert contents(old) == WHOLE
    (old / load_run(old).rows[1]["image"]).write_bytes(b"spoilt")
    folder, made = fill(tmp_path, edited)
    assert (made, contents(folder)) == (["new", "b"], [(1, "c", "c"), (2, "new", "new"), (3, "b", "b")])


def test_a_second_writer_is_refused(tmp_path):
    with open_store(tmp_path, "run", make_plan(), {}), pytest.raises(EpigError, match="Another process"):
        fill(tmp_path, make_plan())
    assert contents(fill(tmp_path, make_plan())[0]) == WHOLE


@pytest.mark.parametrize("name", ["../up", "..", "a/b", "a\\b", "/abs", "C:x", "", ".hidden", "a\0", "a\n", "x" * 81])
def test_a_name_that_is_a_path_is_refused(tmp_path, name):
    with pytest.raises(EpigError, match="cannot name a run"):
        fill(tmp_path / "runs", make_plan(), name)
    assert not list(tmp_path.iterdir())


def test_a_format_1_folder_reads_back_whole(tmp_path):
    """These bytes are what the first release wrote. They never change."""
    (tmp_path / "run.json").write_text(
        '{"format": 1, "kind": "benchmark", "token": "00000000-0000-4000-8000-000000000000", "planned": 3,'
        ' "settings": {"steps": 6}, "versions": {"epig": "0.1.0"}, "setup": {}}',
        encoding="ascii",
    )
    (tmp_path / "renders.jsonl").write_text(
        '{"key": "k", "labels": [{"id": 2, "text": "\\u014d"}, {"id": 1, "text": "\\u014d"}],'
        ' "images": [{"clip_score": 0.25, "image": "images/00002-k.png"}]}\n',
        encoding="ascii",
    )
    run = load_run(tmp_path)
    assert (run.kind, run.planned, run.settings, run.versions) == ("benchmark", 3, {"steps": 6}, {"epig": "0.1.0"})
    assert run.rows == [{"id": n, "text": "ō", "clip_score": 0.25, "image": "images/00002-k.png"} for n in (1, 2)]


def test_folders_that_cannot_be_read_say_why(tmp_path):
    folder, _ = fill(tmp_path, make_plan())
    with pytest.raises(EpigError, match=f"Name one of the runs inside it: .*{folder.name}"):
        load_run(tmp_path)
    manifest = folder / "run.json"
    manifest.write_text(json.dumps({"format": 2}), encoding="ascii")
    with pytest.raises(EpigError, match="newer EPIG"):
        load_run(folder)
    manifest.write_text("{", encoding="ascii")
    with pytest.raises(EpigError, match="Delete that file"):
        load_run(folder)
    manifest.unlink()
    assert fill(tmp_path, make_plan()) == (folder, [])
