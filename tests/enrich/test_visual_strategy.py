import dataclasses
import math

import pytest
from epig import EpigError, enrich, enrich_many
from epig.core.emotion import PROTOTYPES, named_emotions
from epig.lexicon import shipped
from epig.lexicon.pool import PHRASE_KINDS, pack_pool, words_of
from hypothesis import given
from hypothesis import strategies as st

POOL = pack_pool().by_word
PROMPTS = [
    "a child in a room",
    "an owl on a branch",
    "A foggy mountain landscape",
    "a cup of coffee on a wooden table",
    "masterpiece, best quality, 1girl, solo, rain",
    "8k, sharp focus, soft light, vivid colors",
]
points = st.tuples(st.floats(0, 1), st.floats(0, 1))


def chosen(*args, **settings):
    return [POOL[word] for word in enrich(*args, **settings).descriptors]


def content_words(text):
    return [word for word in words_of(text) if word not in ("a", "an", "and", "of")]


@pytest.mark.parametrize(
    ("prompt", "kinds"),
    [
        ("a woman at a bus stop", {"person", "being"}),
        ("an owl on a branch", {"being"}),
        ("a dead bird", {"mood"}),
        ("a beach", {"scene", "mood"}),
        ("a cup of coffee on a wooden table", {"mood"}),
    ],
)
def test_words_suit_the_subjects_kind(prompt, kinds):
    for emotion in named_emotions():
        found = {each.kind for each in chosen(prompt, emotion)}
        assert found & kinds and found & set(PHRASE_KINDS)
        assert found <= kinds | set(PHRASE_KINDS)


@pytest.mark.parametrize("prompt", ["una niña en el parque", "雨の中の猫", "8k, sharp focus", ""])
def test_a_prompt_without_a_subject_still_gets_atmosphere(prompt):
    result = enrich(prompt, "joy")
    assert result.head is None and "No subject" in result.notes[0]
    assert result.enriched.startswith(prompt) and not result.enriched.startswith(",")
    assert result.descriptors and all(POOL[word].is_phrase for word in result.descriptors)


@given(st.sampled_from(PROMPTS), points, st.integers(0, 5), st.sampled_from([1, 2]))
def test_nothing_is_said_twice_even_on_a_second_pass(prompt, target, variation, intensity):
    first = enrich(prompt, target, variation=variation, intensity=intensity)
    second = enrich(first.enriched, target, variation=variation)
    words = content_words(second.enriched)
    assert len(words) == len(set(words))
    assert len({POOL[word].family for word in first.descriptors}) == len(first.descriptors) == 3 * intensity
    assert sorted(first.enriched[start:end].lower() for start, end in first.spans) == sorted(first.descriptors)


@pytest.mark.parametrize(
    ("prompt", "contradictions"),
    [
        ("a cat sleeping at night", {"awake", "active", "fast", "eyes-open", "sun", "day", "bright"}),
        ("black-and-white photo of a street", {"color", "hue", "vivid"}),
        ("a crowd of people at a station", {"solitary", "empty"}),
    ],
)
def test_nothing_contradicts_the_prompt(prompt, contradictions):
    for emotion in PROTOTYPES:
        for variation in range(4):
            assert not [each for each in chosen(prompt, emotion, variation=variation) if each.implies & contradictions]


def test_a_clash_is_noted_and_replaced_only_by_the_switch():
    noted = enrich("a smiling sloth", "sadness")
    assert "smiling sloth" in noted.enriched
    assert any("'smiling' clashes" in note for note in noted.notes)
    replaced = enrich("a smiling sloth", "sadness", replace_clashes=True)
    assert "smiling" not in replaced.enriched and "frowning sloth" in replaced.enriched
    assert "smiling" in enrich("a smiling sloth", "sadness", replace_clashes=True, keep="smiling").enriched
    assert "big frown" in enrich("a man with a big smile", "sadness", replace_clashes=True).enriched
    assert not enrich("a smiling sloth", "joy").notes


@pytest.mark.parametrize(
    ("prompt", "emotion"),
    [
        ("a weeping willow", "joy"),
        ("a man in distressed jeans", "joy"),
        ("a relaxed fit shirt", "fear"),
        ("a man, not smiling", "sadness"),
        ("a man without a smile", "sadness"),
    ],
)
def test_a_word_that_states_no_feeling_is_no_clash(prompt, emotion):
    assert enrich(prompt, emotion, replace_clashes=True) == enrich(prompt, emotion)
    assert not enrich(prompt, emotion).notes


def test_a_scenes_clashing_word_is_replaced_by_a_mood():
    result = enrich("a calm lake", "anxiety", replace_clashes=True, k=1)
    assert POOL[words_of(result.enriched)[-2]].kind == "mood" and "calm" not in result.enriched


def test_a_named_emotion_brings_a_phrase_of_its_own():
    for name in ("disgust", "embarrassment", "nostalgia", "longing", "romance", "envy", "neutral"):
        assert set(enrich("a man in a room", name).descriptors) & set(shipped.emotions()[name].phrases), name


def test_only_a_kept_adjective_goes_on_the_subject():
    assert enrich("a child", "joy", keep="rain, freckled", k=2).enriched == "a freckled child, rain"


@pytest.mark.parametrize("ban", ["texture", "Textures"])
def test_a_ban_holds_for_singular_and_plural(ban):
    assert "texture" in enrich("a child", "sadness", intensity=2).enriched
    assert "texture" not in enrich("a child", "sadness", intensity=2, ban=ban).enriched


def test_dominance_tells_anger_from_fear():
    anger, fear = (chosen("a man", (0.15, 0.83, dominance)) for dominance in (0.75, 0.15))
    assert min(each.dominance for each in anger) > max(each.dominance for each in fear)


@pytest.mark.parametrize("emotion", ["joy", "calm", "sadness", "anger", "fear", "awe", "disgust", "surprise", "pride"])
def test_a_person_gets_a_word_of_the_emotion_that_was_named(emotion):
    assert chosen("a man", emotion)[0].family in {POOL[word].family for word in shipped.emotions()[emotion].words}


@pytest.mark.parametrize("prompt", ["a woman at a station", "a garden"])
def test_an_opposed_mix_is_bittersweet(prompt):
    words = chosen(prompt, "50% joy + 50% sadness")
    assert max(each.valence for each in words) > 0.7 and min(each.valence for each in words) < 0.35
    assert {"bittersweet", "poignant"} & {each.family for each in words}


@given(st.sampled_from(PROMPTS), points)
def test_raising_the_intensity_only_adds_words(prompt, target):
    results = [enrich(prompt, target, intensity=step / 3) for step in range(7)]
    assert results[0].enriched == prompt and "The intensity is 0." in results[0].notes
    for count, result in enumerate(results):
        assert result.ranking == results[-1].ranking[:count]


@given(st.sampled_from(PROMPTS), points)
def test_every_word_is_rated_near_the_target(prompt, target):
    assert all(math.dist((each.valence, each.arousal), target) < 0.45 for each in chosen(prompt, target))


def test_keep_ban_and_variation():
    usual = enrich("a dog", "joy").descriptors
    others = [enrich("a dog", "joy", variation=number).descriptors for number in range(1, 6)]
    assert len(set(others)) == 5 and not any(set(usual) & set(other) for other in others)
    kept = enrich("a dog", "joy", variation=3, keep=f"{usual[0]}, Lemon  glow").descriptors
    assert {usual[0], "lemon glow"} <= set(kept) and len(kept) == 3
    banned = [words_of(word)[-1] for word in usual]
    assert not set(banned) & set(words_of(enrich("a dog", "joy", ban=banned).enriched))


def test_weights_are_written_only_on_request():
    assert "(" not in enrich("a dog", "joy", intensity=2).enriched
    weighted = enrich("a dog", "joy", k=1, weight=1.2)
    assert weighted.enriched.endswith(f" ({weighted.descriptors[0]}:1.2) dog")


def test_the_negative_prompt_is_the_opposite_feeling_less_what_the_artist_wrote():
    negative = enrich("a dog", "joy").negative.split(", ")
    assert all(POOL[word].valence < 0.35 for word in negative)
    assert negative[0] not in enrich(f"a {negative[0]} dog", "joy").negative.split(", ")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategy": "best"}, "Unknown strategy 'best'"),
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
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(EpigError, match=message):
        enrich("a dog", "joy", **settings)


def test_many_at_once_equal_one_at_a_time():
    jobs = [(prompt, emotion) for prompt in PROMPTS for emotion in PROTOTYPES]
    results = list(enrich_many(iter(jobs), k=3, weight=1.1))
    assert results == [enrich(*job, k=3, weight=1.1) for job in jobs]
    with pytest.raises(dataclasses.FrozenInstanceError):
        results[0].enriched = ""
