"""Prompts written for other tools: cues go into the picture's description, and everything else stays as it was."""

import json
import re

import pytest
from epig import enrich


def marked(prompt, **settings):
    """The enriched prompt, with each run of inserted words as one …"""
    result = enrich(prompt, "sadness", **settings)
    text = result.enriched
    for start, end in reversed(result.spans):
        text = f"{text[:start]}…{text[end:]}"
    return re.sub("…(, …)+", "…", text)


@pytest.mark.parametrize(
    "expected",
    [
        "You are an assistant that draws fine pictures from user prompts. <Prompt Start> a … goat on a roof, …",
        "You are an expert illustrator. You draw what you are told. a … goat on a roof, …",
        "<|im_start|>system\nBe a happy painter.<|im_end|>\n<|im_start|>user\na … goat, …<|im_end|>",
        "a … goat on a roof, …\nNegative prompt: blurry, night,\nsmiling\nSteps: 20, Seed: 5",
        "a … goat on a roof, …\nSteps: 20, Sampler: Euler a",
        "a … goat on a roof, …, -1::fog::",
        "1.5::a … goat::, …, tin roof, …",
        "… goat::2 tin roof::1, …",
        "a … goat on a roof, … --ar 16:9 --no sunlight",
        "a meadow, … ADDCOMM a … goat, … ADDCOL a barn",
        "a … goat, … :1.2 AND a barn :0.8",
        "#ff0088 balloon over a field, …",
        "a … baker holding a sign, …\nText: OPEN LATE",
        "Subject: a … baker, …\nTitle: HAPPY DAYS",
        "ZORVIK, … goat on a roof, …",
        "qlxstyle, a … goat on a roof, …",
        "16-bit pixel art sprite of a … knight, …",
    ],
)
def test_where_the_cues_go(expected):
    prompt = re.sub(", …(?! [a-z])", "", expected).replace("… ", "")
    assert marked(prompt, dialect="phrases") == expected


def test_nothing_is_read_from_a_negative_prompt_or_a_negative_weight():
    plain = enrich("a goat on a roof", "joy")
    for more in ("\nNegative prompt: sad, night, monochrome, close-up", ", -2::sad, dark lighting::", " --no color"):
        result = enrich(f"a goat on a roof{more}", "joy")
        assert (result.cues, result.notes) == (plain.cues, ())


@pytest.mark.parametrize("dialect", ["auto", "tags", "prose", "edit", "video"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_stays_valid_and_only_its_descriptions_change(dialect, indent):
    fields = {
        "subject": 'a goat named "Zoë"',
        "setting": "a tin roof",
        "text": "HAPPY DAYS",
        "negative_prompt": "a dog",
    }
    result = enrich(json.dumps(fields | {"seed": 5}, indent=indent), "sadness", dialect=dialect, weight=1.2)
    written = json.loads(result.enriched)
    assert result.head == "goat" and "sad" in result.descriptors
    assert {name for name in fields if written[name] != fields[name]} <= {"subject", "setting"}


def test_a_field_decides_its_channel():
    result = enrich('{"subject": "a goat", "lighting": "golden", "palette": ["#ff8800"]}', "sadness", k=6)
    assert {"light", "colour"}.isdisjoint(cue.channel for cue in result.cues)


def test_json_with_no_description_stays_as_it_is():
    result = enrich('{"seed": 5, "text": "OPEN"}', "joy")
    assert result.enriched == result.prompt and "The JSON has no description to add words to." in result.notes
