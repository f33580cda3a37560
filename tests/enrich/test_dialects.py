"""The same choice of cues, written for each kind of model."""

import re

import pytest
from epig import EpigError, enrich


def shape(prompt, emotion="sadness", **settings):
    """The enriched prompt, with each cue as its channel."""
    result = enrich(prompt, emotion, **settings)
    text = result.enriched
    for (start, end), cue in reversed(list(zip(result.spans, result.cues, strict=True))):
        text = f"{text[:start]}<{cue.channel}>{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("prompt", "settings", "expected"),
    [
        ("a child in a room", {}, "a <feeling> child in a room, <face>, <light>, <colour>"),
        ("a bowl of ramen", {}, "a bowl of ramen, <feeling>, <light>, <colour>, <camera>"),
        ("a child, on a swing, oil painting", {"k": 2}, "a <feeling> child, on a swing, <face>, oil painting, <light>"),
        ("Children on a swing", {"k": 1}, "Children on a swing, <feeling> expressions, <face>"),
        ("a man and a woman on a bench", {"k": 1}, "a man and a woman on a bench, both <feeling>, <face>"),
        (
            "A woman sits by a window. A cat sleeps on the sill.",
            {},
            "A woman sits by a window. She looks <feeling>, with <face>. A cat sleeps on the sill. "
            "<light>, and <colour>.",
        ),
        ("A courier waits.", {"k": 1}, "A courier waits. The courier looks <feeling>, with <face>."),
        ("Two sailors wait.", {"k": 1}, "Two sailors wait. The sailors look <feeling>, with <face>."),
        ("A nurse checks his watch.", {"k": 1}, "A nurse checks his watch. He looks <feeling>, with <face>."),
        ("a lake", {"dialect": "prose", "k": 1}, "a lake. <feeling>: <light>."),
        (
            "a woman by a window",
            {"dialect": "edit", "k": 2},
            "a woman by a window. Make the woman look <feeling>, with <face>. <light>. "
            "Keep her identity, pose and the composition unchanged.",
        ),
        (
            "",
            {"dialect": "edit", "k": 2},
            "Make any person in the picture look <feeling>, with <face>. <light>. "
            "Keep the subject and the composition unchanged.",
        ),
        (
            "Give her a hat",
            {"k": 1},
            "Give her a hat. Make her look <feeling>, with <face>. Keep everything else unchanged.",
        ),
        ("Remove the man, and keep the rest.", {"k": 1}, "Remove the man, and keep the rest. <feeling>: <light>."),
        ("A woman waits.", {"dialect": "video", "k": 2}, "A woman waits. She looks <feeling>: <face>. <light>."),
    ],
)
def test_shapes(prompt, settings, expected):
    assert shape(prompt, **settings) == expected


def test_tags_follow_the_count_tags_and_repeat_none_of_the_artists():
    result = enrich("1girl, 1boy, looking_down, classroom", "sadness")
    tags = result.enriched.replace("_", " ").split(", ")
    assert result.dialect == "tags" and tags[:3] == ["1girl", "1boy", "sad"] and len(tags) == len(set(tags))
    assert set(result.negative.split(", ")) <= {"smile", "sunlight", "colorful"}


def test_a_change_is_written_as_video_and_noted_elsewhere():
    change = "A woman reads a letter. At first she looks <feeling>, with <face>, then looks <feeling>: <face>."
    assert shape("A woman reads a letter.", "calm -> sadness", k=1) == change
    assert enrich("A lake lies still.", "calm -> fear").descriptors[:2] == ("calm", "frightening")
    still = enrich("a woman", "calm -> sadness", dialect="phrases")
    assert still.enriched == enrich("a woman", "sadness").enriched and "Only the video dialect" in still.notes[0]


def test_the_same_cues_are_chosen_in_each_dialect():
    rankings = [
        enrich("a man in a park", "joy", dialect=each).ranking for each in ("phrases", "prose", "edit", "video")
    ]
    assert len({tuple(choice.word for choice in ranking) for ranking in rankings}) == 1


@pytest.mark.parametrize("dialect", ["prose", "video"])
def test_no_pronoun_is_guessed(dialect):
    for emotion in ("joy", "anger", "calm -> fear"):
        text = enrich("A courier waits.", emotion, dialect=dialect, k=6).enriched
        assert not re.search(r"\b(he|she|his|her|they|their|its)\b", text, re.IGNORECASE), text


@pytest.mark.parametrize("dialect", ["prose", "edit", "video"])
def test_sentences_get_no_weight_syntax(dialect):
    weighted = enrich("a man", "joy", dialect=dialect, weight=1.3)
    assert weighted.enriched == enrich("a man", "joy", dialect=dialect).enriched and "No weight" in weighted.notes[0]


def test_each_character_gets_a_feeling_and_a_face_and_the_scene_the_first_ones_light():
    prompt, emotion = "a father and his daughter at a table", "father = anger; daughter = sadness"
    expected = "an <feeling> father with <face>, and his <feeling> daughter with <face>, at a table, <light>"
    assert shape(prompt, emotion) == expected
    result = enrich(prompt, emotion)
    assert result.descriptors[::2][:2] == ("angry", "sad")
    assert result.descriptors[-1] in enrich("a father at a table", "anger").descriptors
    with pytest.raises(EpigError, match=r"'son', who is not in the prompt\. Its characters are: father, daughter"):
        enrich(prompt, "father = anger; son = fear")


@pytest.mark.parametrize(
    ("prompt", "emotion", "expected"),
    [
        ("A girl lifts a pumpkin. It is huge.", "joy", "A girl lifts a pumpkin. It is huge. She looks joyful, with"),
        ("A flock of sheep stands on a moor.", "fear", "They look frightened"),
        ("Volunteers plant trees along a shore. It rains.", "hope", "The volunteers look hopeful"),
        ("A union organiser speaks. She holds a megaphone.", "anger", "She looks angry"),
        ("A rover crosses a plain. Dust has almost covered its solar panels.", "calm", "panels. The mood is calm"),
        ("A boy runs with a balloon. The string slips.", "joy -> sadness", "The string slips. At first he looks"),
        ("a barber giving a boy a haircut", "barber = calm; boy = fear", "a frightened boy a haircut, the barber with"),
        ("(a shop, oak tables) muted palette, " + "very sharp, " * 30, "calm", ", muted palette"),
    ],
)
def test_insertions_leave_the_grammar_whole(prompt, emotion, expected):
    assert expected in enrich(prompt, emotion).enriched


@pytest.mark.parametrize(
    ("prompt", "untouched"),
    [
        ("Remove the hat and keep everything else the same.", {"light", "colour"}),
        ("Add rain on the window, and keep her face unchanged.", {"face"}),
        ("no humans, cassette player, desk", {"face", "body"}),
        ("low battery icon", {"face", "body", "light"}),
        ("white marble texture, seamless", {"colour", "light"}),
    ],
)
def test_what_must_stay_or_is_not_there_gets_no_cue(prompt, untouched):
    assert untouched.isdisjoint(cue.channel for cue in enrich(prompt, "sadness", k=6).cues)


@pytest.mark.parametrize(
    ("prompt", "has_face"),
    [
        ("A knight in a helmet in the rain.", False),
        ("A firefighter sits with her helmet in her lap.", True),
        ("A boy stands on the stairs. The door behind him is open.", True),
        ("A dragon lies on gold. Dented helmets are piled in a corner.", True),
        ("a logo featuring a walrus", True),
        ("a chess queen beside a chess knight", False),
        ("A table is set. The turkey has not been carved.", False),
        ("no humans, food focus, omurice, spoon", False),
        ("Convert this photo to a watercolour painting.", False),
        ("Remove the woman from the bench but leave her hat.", False),
    ],
)
def test_a_face_is_directed_only_where_one_shows(prompt, has_face):
    assert any(cue.channel == "face" for cue in enrich(prompt, "sadness").cues) == has_face


def test_a_monster_inspires_fear_unless_it_is_named_as_feeling_it():
    assert enrich("a zombie in a mall", "fear").descriptors[0] == "menacing"
    assert enrich("a zombie in a mall", "zombie = fear").descriptors[0] == "frightened"
