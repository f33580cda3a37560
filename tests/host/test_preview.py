"""The preview route answers with the card of a run, or with the run's message."""

import pytest
from server import ComfyError, node

GOAT = {"prompt": "a goat on a roof", "emotion": "sadness"}


def card_of_run(comfy, values):
    graph = {"1": node("EPIG_EmotionPrompt", **values), "2": node("PreviewAny", source=["1", 0])}
    return comfy.run(graph)["outputs"]["1"]["epig"][0]


@pytest.mark.parametrize(
    "values",
    [
        GOAT,
        {"prompt": "", "emotion": "joy", "dialect": "edit"},
        {"prompt": "🎨 a smiling man", "emotion": "0.2, 0.9", "intensity": 2, "k": 5, "replace_clashes": True},
        GOAT | {"channels": "light, colour", "ban": "gray", "keep": "rain", "weight": 1.2, "variation": 4},
        GOAT | {"strategy": "paper", "context_words": True, "subject": "roof"},
        GOAT | {"lexicon": "previewed.csv"},
    ],
)
def test_the_preview_is_the_card_of_a_run(comfy, values):
    (comfy.base / "models/epig/previewed.csv").write_text("word,valence,arousal,role\nwan,0.2,0.3,subject\n", "utf-8")
    card = comfy.post("/epig/preview", values)
    assert card == card_of_run(comfy, values)
    assert ("wan goat" in card["text"]) == ("lexicon" in values)


@pytest.mark.parametrize("wrong", [{"emotion": "sadnes"}, {"subject": "unicorn"}, {"pipeline": "../checkpoints"}])
def test_what_a_run_refuses_gets_the_runs_message(comfy, wrong):
    with pytest.raises(ComfyError) as refused:
        card_of_run(comfy, GOAT | wrong)
    assert str(refused.value) == "EPIG_EmotionPrompt: " + comfy.post("/epig/preview", GOAT | wrong)["error"]
    assert "--" not in str(refused.value) and "`epig " not in str(refused.value)  # the page has no command line


def test_only_a_lexicon_on_the_nodes_list_is_read(comfy):
    outside = comfy.base / "models/outside.csv"
    outside.write_text("word,valence,arousal,role\nwan,0.2,0.3,subject\n", "utf-8")
    for name in ("../outside.csv", str(outside), "absent.csv", ["built-in"]):
        assert "is not in ComfyUI's models/epig" in comfy.post("/epig/preview", GOAT | {"lexicon": name})["error"]


def test_a_malformed_request_is_told_what_to_send(comfy):
    assert "both as text" in comfy.post("/epig/preview", {"prompt": 5, "emotion": "joy"})["error"]
    assert "k must be a number" in comfy.post("/epig/preview", GOAT | {"k": "many"})["error"]
    with pytest.raises(ComfyError, match=r"HTTP 400.*one JSON object"):
        comfy.post("/epig/preview", ["a goat"])


def test_the_cues_of_a_tag_prompt_are_listed_as_tags_and_no_alternative_is_the_same(comfy):
    values = {"prompt": "1girl, solo, portrait, simple background", "emotion": "joy"}
    card = comfy.post("/epig/preview", values)
    assert [cue["channel"] for cue in card["cues"]][:2] == ["feeling", "face"]
    for cue in card["cues"]:
        assert set(cue["text"].split(", ")) <= set(card["text"].split(", "))
        for other in cue["alternatives"]:
            swapped = comfy.post("/epig/preview", values | {"keep": other["name"]})["text"]
            assert swapped != card["text"] and set(other["text"].split(", ")) <= set(swapped.split(", "))


@pytest.mark.parametrize("emotion", ["cozy", "0.1,0.9", "0.9,0.1"])
def test_the_pad_lists_single_words(comfy, emotion):
    words = comfy.get(f"/epig/target?emotion={emotion}")["words"]
    assert len(words) == 8 and not any(" " in word for word in words)
