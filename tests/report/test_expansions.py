import pytest
from epig.core.benchmark.design import paper_prompts
from epig.core.benchmark.expansions import escape_parentheses, load_expansions
from epig.core.emotion import PROTOTYPES
from epig.errors import EpigError
from hypothesis import given
from hypothesis import strategies as st

SCENES = paper_prompts()
HEADER = "base_prompt,emotion,expanded_prompt\n"


def save(folder, text, encoding="utf-8"):
    (folder / "mine.csv").write_text(text, encoding=encoding)
    return folder / "mine.csv"


@pytest.fixture
def fused(tmp_path):
    """Shaped like the authors' file, where the last scene runs into the next prompt."""
    prompts = [*SCENES[:-1], SCENES[-1] + "a child in a room", "a child in a room"]
    rows = (f'{prompt},{emotion},"({emotion}:1.2), {prompt}"\n' for prompt in prompts for emotion in PROTOTYPES)
    return save(tmp_path, HEADER + "".join(rows))


def test_the_shipped_forty_keep_their_scenes():
    expansions = load_expansions(None, SCENES, PROTOTYPES)
    assert len(set(expansions.values())) == 40
    for (prompt, _), text in expansions.items():
        assert set(prompt.split()) - {"a", "an"} <= set(text.replace(",", "").split())
        assert 15 <= len(text.split()) <= 35


def test_a_fused_row_names_what_is_missing_and_how_to_run(fused):
    with pytest.raises(EpigError) as error:
        load_expansions(fused, SCENES, PROTOTYPES)
    lines = str(error.value).splitlines()
    assert lines[:2] == ["mine.csv has no expansion for:", "  'a garden with flowers': joy, calm, sadness, anxiety"]
    assert "'a garden with flowersa child in a room' look like two prompts run together" in lines[2]
    assert "other 9 prompts" in lines[-10]

    offered = [line.strip() for line in lines[-9:]]
    assert load_expansions(fused, offered, PROTOTYPES) == {
        (prompt, emotion): f"({emotion}:1.2), {prompt}" for prompt in SCENES[:-1] for emotion in PROTOTYPES
    }


def test_a_fused_row_does_not_stand_in_for_its_second_half(fused):
    assert [*load_expansions(fused, ["a child in a room"], ["joy"]).values()] == ["(joy:1.2), a child in a room"]


def test_a_spreadsheets_file_matches_whatever_the_case_and_spacing(tmp_path):
    text = "My expansions;;\nBase Prompt;Emotion;Expanded Prompt\n;;\nA  café.;JOY;a café, bright\n"
    found = load_expansions(save(tmp_path, text, "cp1252"), ["a café"], ["joy"])
    assert found == {("a café", "joy"): "a café, bright"}


def test_an_accent_matches_however_it_is_stored(tmp_path):
    file = save(tmp_path, HEADER + "a cafe\u0301,joy,bright\n")
    assert load_expansions(file, ["a café"], ["joy"]) == {("a café", "joy"): "bright"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a cat,joy,one\na cat,joy,two\n", r"different expansions of 'a cat' for joy .*line 2 and .*line 3"),
        ("a cat,joy,\n", "'a cat': joy"),
        ("a cat on a mat,joy,one\n", "'a cat': joy\nUse"),
        ("a cat,joy,a cat, unquoted\n", "line 2.*quotes"),
    ],
)
def test_bad_rows_are_explained(tmp_path, rows, message):
    with pytest.raises(EpigError, match=message):
        load_expansions(save(tmp_path, HEADER + rows), ["a cat"], ["joy"])


def test_own_prompts_get_a_short_message():
    with pytest.raises(EpigError, match=r"(?s)shipped.*and 990 more prompts.*turn llm off") as error:
        load_expansions(None, [f"scene {number}" for number in range(1000)], PROTOTYPES)
    assert len(str(error.value)) < 1000


@given(st.text("a:1() \\"))
def test_an_escaped_text_has_no_weight_and_loses_nothing(text):
    def as_comfyui_reads(text):
        return text.replace("\\(", "(").replace("\\)", ")")

    escaped = escape_parentheses(text)
    assert not {"(", ")"} & set(escaped.replace("\\(", "").replace("\\)", ""))
    assert as_comfyui_reads(escaped) == as_comfyui_reads(text)
    assert escape_parentheses(escaped) == escaped
