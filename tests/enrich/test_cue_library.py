"""The shipped cues and emotions, as data."""

import re

import pytest
from epig import enrich
from epig.lexicon.blocklist import is_blocked
from epig.lexicon.cues import CHANNELS, inflect, library, opposites
from epig.lexicon.emotions import blends, emotions
from epig.lexicon.facts import known_facts
from epig.lexicon.ratings import MAX_DESCRIPTOR, PLAIN_TEXT

SUBJECTS = {
    "a woman at a bus stop": "face",
    "a dog on a porch": "face",
    "an owl on a branch": "face",
    "a harbour with fishing boats": "light",
    "a bedroom with a window": "light",
    "a bowl of ramen": "light",
    "minimalist logo for a bakery": "colour",
}


def test_every_cue_is_whole_plain_and_safe():
    for cue in (*library(), *opposites()):
        assert cue.channel in CHANNELS and set(cue.emotions) <= emotions().keys(), cue.name
        assert all(0 <= value <= 1 for value in (cue.valence, cue.arousal, cue.dominance)), cue.name
        assert {fact for fact in cue.implies.union(*cue.needs) if "look:" not in fact} <= known_facts(), cue.name
        assert PLAIN_TEXT.fullmatch(cue.name) and len(cue.name) <= MAX_DESCRIPTOR, "it could not be kept"
        for wording in (cue.phrase, cue.prose, cue.edit, cue.video, *cue.tags):
            assert not is_blocked(inflect(wording, plural=False)), wording
            assert not re.search(r'[][()"\\]', inflect(wording, plural=True)), wording


def test_every_emotion_has_safe_words_at_three_strengths():
    for each in emotions().values():
        assert len(set(each.adjectives)) == len(set(each.moods)) == 3, each.name
        assert not any(map(is_blocked, each.adjectives + each.moods + each.places + each.tags)), each.name
    assert {name for pair, blend in blends().items() for name in (*pair, blend)} <= emotions().keys()


@pytest.mark.parametrize(("prompt", "first_channel"), SUBJECTS.items())
def test_every_emotion_is_covered_at_three_strengths_and_reads_as_its_own(prompt, first_channel):
    plain = set()
    for name in emotions():
        results = [enrich(prompt, name, intensity=intensity) for intensity in (0.3, 1, 2)]
        assert len({result.enriched for result in results}) == 3, name
        for result in results:
            channels = [cue.channel for cue in result.cues]
            assert channels[:2] == ["feeling", first_channel], result.enriched
            assert len(channels) >= (3 if "logo" in prompt else 4), result.enriched
        plain.add(results[1].enriched)
    assert len(plain) == len(emotions())


def test_wordings_agree_in_number():
    wording = "a broad smile(s) spread[s] and a wink, their head(s) [is](are) bowed"
    assert inflect(wording, plural=False) == "a broad smile spreads and a wink, their head is bowed"
    assert inflect(wording, plural=True) == "broad smiles spread and a wink, their heads are bowed"
