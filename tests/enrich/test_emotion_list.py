import pytest
from epig import EpigError
from epig.core.emotion import as_target
from epig.core.emotion_list import MAX_LINES, read_lines
from hypothesis import given
from hypothesis import strategies as st

EMOTIONS = st.sampled_from(["joy", "Sadness", "70% joy + 30% calm", "0.8, 0.3", "[0.8, 0.3]", "joy, anger"])
PIECES = st.sampled_from(["a goat", "{goat|pony}", "{a|{b|c}}", "[a|b]", "|", "(mist:1.3)", "#ff0088", ":}", "雨", "{"])
PROMPTS = st.lists(PIECES, max_size=4).map(" ".join)
SKIPPED = st.sampled_from([[], [""], ["  "], ["# act two | joy", "#"]])


@given(st.lists(st.tuples(SKIPPED, PROMPTS, EMOTIONS), min_size=1, max_size=5), st.sampled_from(["\n", "\r\n", "\r"]))
def test_lines_come_back_as_they_were_written(rows, line_break):
    written, expected = [], []
    for skipped, prompt, emotion in rows:
        written += [*skipped, f" {prompt} | {emotion} " if prompt else emotion]
        expected.append((len(written), prompt, emotion, as_target(emotion)))
    lines = read_lines(line_break.join(written))
    assert [(line.number, line.prompt, line.emotion, line.target) for line in lines] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("joy\n\n# calm\nsadnes", "^Line 4, 'sadnes': .*Did you mean 'sadness'"),
        ("joy\na {goat|pony} in a barn", r"^Line 2, .*end it with \| and an emotion"),
        ("a goat |", "^Line 1, .*No emotion"),
        ("a\u2028goat | joy\n2, 0.5", "^Line 2, .*valence is 2"),
        (" \n# joy", "The list is empty"),
        ("joy\n" * (MAX_LINES + 1), "10,001 lines"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_named_by_its_number(text, message):
    with pytest.raises(EpigError, match=message):
        read_lines(text)
