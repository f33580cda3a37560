"""What the visual strategy chooses."""

import dataclasses
import math
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from epig import EpigError, Target, enrich, enrich_many
from epig.core.emotion import PROTOTYPES, named_emotions
from epig.core.look import Look
from epig.core.scoring.colour import measure_look
from epig.lexicon.cues import CHANNELS
from epig.lexicon.files import words_of
from hypothesis import given, settings
from hypothesis import strategies as st

PROMPTS = [
    "a child in a room",
    "an owl on a branch",
    "A foggy mountain landscape",
    "a cup of coffee on a wooden table",
    "masterpiece, best quality, 1girl, solo, rain",
    "8k, sharp focus, soft light, vivid colors",
]
points = st.tuples(st.floats(0, 1), st.floats(0, 1))
any_emotion = st.sampled_from(sorted(named_emotions())) | points

# What a prompt may state, with the channels that it takes and the words that would go against it. These are written
# apart from the lexicon's own facts, so that they check them.
STATEMENTS = {
    "at night": ((), r"sun|daylight|morning|afternoon|blue sky"),
    "in a small room": ((), r"drizzle|\brain\b|cloud|overcast|\bfog|\bwind\b|moonlight"),
    "in a forest": ((), r"fluorescent|lamplight"),
    "underwater": (("atmosphere",), r"sunlight|cloud|\bsky\b(?!.blue)"),
    "in the rain": (("atmosphere",), r"sunlight|sunny|blue sky"),
    "sleeping": ((), r"wide eyes|star(e|ing)|glar(e|ing) eyes|gaze|shout|scream|laugh|looking|grin"),
    "wearing sunglasses": ((), r"\beyes\b|gaze|\bstare|looking"),
    "wearing a helmet": (("face",), r"$^"),
    "seen from behind": (("face",), r"$^"),
    "black and white photo": (("colour",), r"golden|amber|\bred|green|blue|rosy|pink|yellow|\bwarm (light|glow)"),
    "golden hour": (("light",), r"\bgray|\bcold (colors|tones)|drizzle"),
    "soft studio lighting": (("light",), r"$^"),
    "pastel colors": (("colour",), r"$^"),
    "close-up": (("camera", "body"), r"$^"),
    "from above": (("camera",), r"$^"),
    "white background": (("light", "atmosphere"), r"angle|viewpoint"),
    "flat vector logo": (("light", "atmosphere"), r"angle|viewpoint|framing"),
    "smiling": (("face",), r"$^"),
    "neutral expression": (("face",), r"$^"),
    "looking at the camera": ((), r"downcast|averted|sidelong|^closed eyes|eyes squeezed|looking (down|up|afar)"),
    "running": ((), r"motionless|cowering|slouch|crossed arms"),
    "watercolor painting": ((), r"wide-angle|film grain|bokeh"),
}


def channels(result):
    return [cue.channel for cue in result.cues]


def text_of(result, channel):
    return " ".join(cue.text for cue in result.cues if cue.channel == channel)


@settings(max_examples=1200)
@given(
    st.sampled_from(["a woman", "an old sailor", "a dog", "1girl"]),
    st.lists(st.sampled_from(sorted(STATEMENTS)), min_size=1, max_size=3, unique=True),
    any_emotion,
    st.sampled_from(["auto", "tags", "prose", "edit", "video"]),
    st.fixed_dictionaries(
        {"k": st.integers(1, 9), "intensity": st.sampled_from([0.3, 1, 2]), "variation": st.integers(0, 3)}
    ),
)
def test_no_cue_goes_against_anything_that_the_prompt_states(subject, statements, emotion, dialect, more):
    result = enrich(", ".join([subject, *statements]), emotion, dialect=dialect, **more)
    for statement in statements:
        taken, against = STATEMENTS[statement]
        assert set(taken).isdisjoint(channels(result)), result.enriched
        assert not [cue.text for cue in result.cues if cue.channel != "feeling" and re.search(against, cue.text)]


def test_what_one_character_does_says_nothing_of_another():
    result = enrich("a woman holding a sleeping baby", "fear")
    assert result.descriptors[0] == "frightened" and channels(result)[1] == "face"


@pytest.mark.parametrize("prompt", ["a dead bird", "a cup of coffee on a wooden table", "a jellyfish", "a beach"])
def test_what_cannot_feel_gets_no_face_and_no_feeling_of_its_own(prompt):
    for emotion in PROTOTYPES:
        result = enrich(prompt, emotion, k=6)
        assert {"face", "body"}.isdisjoint(channels(result))
        assert not {"joyful", "sad", "anxious"} & set(result.descriptors)


def test_cues_come_from_what_the_prompt_holds():
    def all_cues(prompt):
        return " ".join(" ".join(enrich(prompt, "calm", variation=each, k=6).descriptors) for each in range(8))

    assert "water" in all_cues("a harbour") and "window" in all_cues("a bedroom with a window")
    assert not re.search("water|window", all_cues("a glass of water and a beach ball on a table"))


@pytest.mark.parametrize("prompt", ["una niña en el parque", "雨の中の猫", "8k, sharp focus", ""])
def test_a_prompt_without_a_subject_still_gets_a_mood(prompt):
    result = enrich(prompt, "joy")
    assert result.head is None and result.notes
    assert result.enriched.startswith(prompt) and not result.enriched.startswith(",")
    assert channels(result)[:3] == ["feeling", "light", "colour"]


@given(st.sampled_from(PROMPTS), any_emotion, st.integers(0, 5), st.sampled_from([1, 2]))
def test_nothing_is_said_twice_even_on_a_second_pass(prompt, target, variation, intensity):
    first = enrich(prompt, target, variation=variation, intensity=intensity)
    second = enrich(first.enriched, target, variation=variation, intensity=intensity)
    small = {"a", "an", "and", "of", "on", "in", "the", "with", "from"}
    units = second.enriched.split(", ") if second.dialect == "tags" else words_of(second.enriched)
    repeated = {unit for unit in units if units.count(unit) > 1} - small
    assert not repeated, second.enriched


@pytest.mark.parametrize("k", range(1, 7))
def test_k_counts_the_cues_and_the_naming_word_comes_on_top(k):
    found = channels(enrich("a man in a park", "sadness", k=k))
    assert found[:2] == ["feeling", "face"] and len(set(found)) == len(found) == k + 1


def test_channels_limit_what_is_directed():
    for allowed in combinations(CHANNELS, 2):
        result = enrich("a man in a park", "sadness", channels=allowed, k=2)
        assert set(channels(result)) == {"feeling", *allowed}
    assert not re.search("light|color", enrich("a man", "sadness", channels="Face body").negative)
    assert set(channels(enrich("a man", "sadness", phrases=False))) == {"feeling", "face"}


def test_too_few_open_channels_are_noted():
    result = enrich("a vase, rim lighting, pastel colors, close-up", "joy")
    assert result.notes == ("Only 0 of 3 cues fit. The prompt has decided: body, light, colour, camera.",)


def test_intensity_grades_the_words():
    results = [enrich("a man", "anger", intensity=intensity) for intensity in (0.3, 1, 2)]
    assert [result.descriptors[0] for result in results] == ["annoyed", "angry", "furious"]
    assert len({text_of(result, "face") for result in results}) == 3
    assert enrich("a man", "30% anger + 70% neutral").enriched == results[0].enriched
    assert enrich("a man", "furious").enriched == results[2].enriched
    assert enrich("a man", "anger", intensity=0).enriched == "a man"


@pytest.mark.parametrize("prompt", ["a man in a park", "a dog", "a harbour", "a bowl of ramen"])
@pytest.mark.parametrize("emotion", ["joy", "sadness", "fear", "disgust"])
def test_variations_all_differ(prompt, emotion):
    cues = [frozenset(enrich(prompt, emotion, variation=each).descriptors) for each in range(10)]
    assert len(set(cues)) == 10
    assert all(len(one - other) >= 2 for one, other in combinations(cues[:3], 2))


def test_a_point_gets_the_cues_of_its_neighbourhood():
    for name in ("fear", "anger", "disgust"):
        target = named_emotions()[name]
        assert enrich("a man", (target.valence, target.arousal)).enriched == enrich("a man", name).enriched
    assert enrich("a man", "70% joy + 30% calm").descriptors[0] == "joyful"


@given(points)
def test_every_cue_lies_on_the_targets_side(point):
    ranking = enrich("a man in a park", point).ranking
    assert all(math.dist((each.valence, each.arousal), point) < 0.55 for each in ranking), ranking


def test_an_opposed_mix_gets_one_face_that_holds_both():
    result = enrich("a woman at a station", "50% joy + 50% sadness")
    assert "smile" in text_of(result, "face") and re.search("tear|glisten", text_of(result, "face"))
    assert result.negative == ""


@pytest.mark.parametrize(
    ("prompt", "left"),
    [
        ("a smiling sloth", "a sloth"),
        ("a very happy, smiling owl", "an owl"),
        ("a tall, happy man", "a tall man"),
        ("a girl screaming with joy", "a girl"),
        ("a girl laughing in a park", "a girl in a park"),
        ("a man with a big smile on his face", "a man"),
        ("a man with a hat and a big smile", "a man with a hat"),
        ("portrait of a woman, neutral expression, vibrant colors, 8k", "portrait of a woman, 8k"),
        ("1girl, (smile:1.2), :d, rain", "1girl, rain"),
        ("smile, 1girl, rain", "1girl, rain"),
        ("A man smiles at a child. He is happy. It rains.", "A man looks at a child. It rains."),
        ('a cheerful street with a sign that says "happy"', 'a street with a sign that says "happy"'),
    ],
)
def test_a_clash_is_noted_and_gives_way_only_by_the_switch(prompt, left):
    noted = enrich(prompt, "sadness")
    assert any("clashes with the target" in note for note in noted.notes)
    assert "face" not in channels(noted) and "sad" not in noted.descriptors
    assert enrich(prompt, "sadness", replace_clashes=True).enriched == enrich(left, "sadness").enriched


def test_a_clash_that_is_kept_or_cannot_go_stays():
    assert "smiling" in enrich("a smiling sloth", "sadness", replace_clashes=True, keep="smiling").enriched
    result = enrich("a {happy|sad} dog", "fear", replace_clashes=True)
    assert "{happy|sad}" in result.enriched and "would not be whole" in result.notes[-1]


@pytest.mark.parametrize(
    ("prompt", "emotion"),
    [
        ("a smiling sloth", "joy"),
        ("a weeping willow", "joy"),
        ("a man in distressed jeans", "joy"),
        ("a relaxed fit shirt", "fear"),
        ("a man, not smiling", "sadness"),
        ("a man without a smile", "sadness"),
        ("a man next to a smiling woman", "sadness"),
        ("a man with a colorful umbrella", "sadness"),
    ],
)
def test_a_word_that_states_no_opposite_feeling_is_no_clash(prompt, emotion):
    assert enrich(prompt, emotion, replace_clashes=True) == enrich(prompt, emotion)
    assert not enrich(prompt, emotion).notes


def test_a_kept_cue_takes_its_channel_in_any_dialect():
    usual = enrich("a man", "sadness")
    for choice in usual.ranking:
        other = choice.alternatives[0]
        for dialect in ("phrases", "prose"):
            ranking = enrich("a man", "sadness", keep=other, dialect=dialect).ranking
            assert [each.word for each in ranking if each.channel == choice.channel] == [other]
    assert enrich("a child", "joy", keep="rain, freckled", k=2).enriched.startswith("a freckled, joyful child, ")


@pytest.mark.parametrize("dialect", ["phrases", "tags", "prose", "edit", "video"])
@pytest.mark.parametrize("ban", ["Eye, tears", "eyes tears", ["eye", "tear"]])
def test_a_ban_holds_with_or_without_commas_and_in_either_number(dialect, ban):
    for variation in range(6):
        result = enrich("a man", "sadness", ban=ban, dialect=dialect, variation=variation)
        assert "face" in channels(result) and not re.search(r"\b(eyes?|tears?)\b", result.enriched)


def test_a_banned_cue_gives_way_to_its_alternative():
    for choice in enrich("a man", "sadness").ranking:
        ranking = enrich("a man", "sadness", ban=choice.word).ranking
        assert [each.word for each in ranking if each.channel == choice.channel] == [choice.alternatives[0]]


def test_weights_are_written_only_on_request():
    assert "(" not in enrich("a dog", "joy", intensity=2).enriched
    assert enrich("a dog", "joy", weight=1.2).enriched.startswith("a (joyful:1.2) dog, (")


def test_the_negative_holds_the_opposites_cues_less_what_the_prompt_asks_for():
    assert enrich("a man", "sadness").negative == "smile, bright sunlight, vivid colors"
    assert enrich("a smiling man, vivid colors", "sadness").negative == "bright sunlight"
    assert "dim" not in enrich("a man at night", "joy").negative


@pytest.mark.parametrize(
    ("look", "wanted", "unwanted"),
    [
        (Look(0.25, 0.2, 0.4, 0.35), "(dim|low-key) .* muted cool", "red|bright|vivid"),
        (Look(0.8, 0.8, 0.5, 0.75), "bright .* warm", "dim|dark|cold|muted"),
        (Look(0.5, 0.02, 0.8, 0.5), "high-contrast.* colorless", "red|vivid"),
    ],
)
def test_a_references_look_chooses_the_light_and_colour(look, wanted, unwanted):
    for valence, arousal in ((0.2, 0.85), (0.9, 0.7)):
        result = enrich("a kitchen", Target(valence, arousal, look=look))
        directed = f"{text_of(result, 'light')} {text_of(result, 'colour')}"
        assert re.search(wanted, directed) and not re.search(unwanted, directed)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"strategy": "best"}, "Unknown strategy 'best'"),
        ({"dialect": "haiku"}, "Unknown dialect 'haiku'. Choose from auto, phrases"),
        ({"channels": "face, sound"}, "Unknown channel 'sound'. Choose from face, body"),
        ({"k": 0}, "k is 0"),
        ({"k": math.nan}, "k is nan"),
        ({"k": "3"}, "k must be a number, not the str '3'"),
        ({"weight": "1.2"}, "weight must be a number"),
        ({"gamma": -1}, "gamma is -1"),
        ({"intensity": math.nan}, "intensity is nan"),
        ({"variation": -1}, "variation is -1"),
        ({"weight": 0}, "weight is 0"),
        ({"weight": math.inf}, "weight is inf"),
        ({"intensty": 2}, "Did you mean 'intensity'"),
        ({"phrases": "no"}, "must be true or false"),
        ({"keep": "(sad:2)"}, "Cannot keep"),
        ({"keep": "sad", "ban": "Sad"}, "both kept and banned"),
        ({"subject": "unicorn"}, "unicorn"),
    ],
)
def test_bad_settings_name_their_cause(given, message):
    with pytest.raises(EpigError, match=message):
        enrich("a dog", "joy", **given)


def test_many_at_once_equal_one_at_a_time():
    jobs = [(prompt, emotion) for prompt in PROMPTS for emotion in PROTOTYPES]
    results = list(enrich_many(iter(jobs), k=3, weight=1.1))
    assert results == [enrich(*job, k=3, weight=1.1) for job in jobs]
    with pytest.raises(dataclasses.FrozenInstanceError):
        results[0].enriched = ""


@pytest.mark.parametrize("emotion", ["anger", "joy", "fear", "calm"])
@pytest.mark.parametrize(
    ("colour", "wanted", "against"),
    [
        ((60, 68, 80), "dim", "warm|bright|vivid|golden|red"),  # a slate-grey storm
        ((250, 170, 60), "warm", "cool|dim|muted|gray"),
        ((130, 200, 30), "vivid", "warm|cool|muted"),  # a lawn
    ],
)
def test_no_cue_goes_against_the_look_that_was_measured(emotion, colour, wanted, against):
    look = measure_look(np.full((8, 8, 3), colour, np.uint8))
    result = enrich("a harbour", replace(named_emotions()[emotion], look=look))
    written = f"{text_of(result, 'light')} {text_of(result, 'colour')}"
    assert wanted in written and not re.search(rf"\b({against})", written)
