import itertools
import math
import re
import zipfile

import pytest
from epig import EpigError, enrich
from epig.core.emotion import PROTOTYPES
from epig.lexicon.blocklist import is_blocked
from epig.lexicon.facts import known_facts
from epig.lexicon.files import records
from epig.lexicon.pool import KINDS, pack_pool
from epig.lexicon.ratings import PLAIN_TEXT, load_lexicon

POOL = pack_pool().descriptors


def write(tmp_path, text, name="words.csv"):
    path = tmp_path / name
    path.write_text(text, encoding="utf-8")
    return path


def ratings(path, word):
    found = load_lexicon(path).by_word[word]
    return found.valence, found.arousal, found.dominance


def test_the_pool_is_large_and_safe():
    assert len(POOL) == len(pack_pool().by_word) >= 1000
    assert all(each.kind in KINDS and PLAIN_TEXT.fullmatch(each.word) for each in POOL)
    assert [row["role"] for row in records("pool.csv")] == [each.role for each in POOL]
    assert not [each.word for each in POOL if is_blocked(each.word)]


@pytest.mark.parametrize("kind", KINDS)
def test_every_point_of_the_plane_has_each_kind_nearby(kind):
    points = [(each.valence, each.arousal) for each in POOL if each.kind == kind]
    for point in itertools.product([level / 10 for level in range(1, 10)], repeat=2):
        assert min(math.dist(point, other) for other in points) <= 0.12, point


def test_the_pool_implies_only_known_facts():
    assert {fact for each in POOL for fact in each.implies} <= known_facts()


@pytest.mark.parametrize("emotion", PROTOTYPES)
def test_each_prototypes_top_three_include_subject_words(emotion):
    assert enrich("a child in a room", emotion, "paper").descriptors


@pytest.mark.parametrize(
    "text",
    [
        "null\t0.3\t0.3\t0.3\nnan\t0.5\t0.5\t0.5\nsad\t0.25\t0.5\t0.75\n",  # NRC VAD v1
        "null\t-0.4\t-0.4\t-0.4\nsad\t-0.5\t0.0\t0.5\n",  # its bipolar scale
        "term\tvalence\tarousal\tdominance\na bit\t0.1\t0.1\t0.1\nsad\t-0.5\t0\t0.5\n",  # v2.1
        "Words,Length,AROU,,,VAL,,,DOM,,\n,,M,SD,N,M,SD,N,M,SD,N\nsad,3,5,1.1,30,3,1.2,30,7,1.3,30\n",  # Glasgow
        ",Word,V.Mean.Sum,V.SD.Sum,A.Mean.Sum,D.Mean.Sum\n1,SAD,9,1,9,9\n2,sad,3,1,5,7\n",  # Warriner
        "My ratings;;;\n\nWORD;Valence;Arousal;Dominance\nSad;0,25;0,5;0,75\n",
    ],
)
def test_a_file_without_roles_rerates_the_pool(tmp_path, text):
    path = write(tmp_path, text)
    assert ratings(path, "sad") == (0.25, 0.5, 0.75)
    assert ratings(path, "joyful") == ratings(None, "joyful")
    assert len(load_lexicon(path).descriptors) == len(POOL)


@pytest.mark.parametrize("stem", ["NRC-VAD-Lexicon", "NRC-VAD-Lexicon-v2.1"])
def test_nrc_archives(tmp_path, stem):
    with zipfile.ZipFile(tmp_path / "nrc.zip", "w") as archive:
        archive.writestr(f"{stem}/BipolarScale/{stem}.txt", "sad\t-1\t-1\t-1\n")
        archive.writestr(f"__MACOSX/{stem}/._{stem}.txt", "\0")
        archive.writestr(f"{stem}/{stem}-ForVariousLanguages.txt", "other")
        archive.writestr(f"{stem}/{stem}.txt", "sad\t0.25\t0.5\t0.75\n")
    assert ratings(tmp_path / "nrc.zip", "sad") == (0.25, 0.5, 0.75)


def test_a_file_with_roles_is_a_pool_of_adjectives_and_adverbs(tmp_path):
    rows = ["gladly,.8,.7,.5,1", "holiday,.8,.7,.5,1", "nan,.5,.5,.5,0", "sun-kissed,.8,.5,.5,0", "(x:2),.5,.5,.5,1"]
    lexicon = load_lexicon(write(tmp_path, "\n".join(["Word,Valence,Arousal,Dominance,subject_centric", *rows])))
    assert [(each.word, each.role) for each in lexicon.descriptors] == [
        ("gladly", "subject"),
        ("sun-kissed", "context"),
    ]
    assert "2 that are not adjectives or adverbs, such as 'holiday', 'nan'" in lexicon.notes[0]


def test_digits_are_allowed_and_a_note_gives_the_true_reason(tmp_path):
    rows = ["35mm film grain,.4,.4,,light", "soft film grain,.4,.4,context,", "glow (1.2),.5,.5,,light"]
    rows += [f"{'very ' * 20}dim,.3,.3,,light", "sensual glow,.8,.5,,light"]
    lexicon = load_lexicon(write(tmp_path, "\n".join(["word,valence,arousal,role,kind", *rows])))
    assert list(lexicon.by_word) == ["35mm film grain"]
    reasons = ["1 phrases that have no kind", "1 with marks other than", "1 of more than 80 char", "1 on the blocklist"]
    assert [reason in note for reason, note in zip(reasons, lexicon.notes, strict=True)] == [True] * 4


def test_each_axis_is_read_on_its_own_scale_and_the_scales_are_reported(tmp_path):
    path = write(tmp_path, "word,valence,arousal\nsad,-0.6,0.3\njoyful,0.8,0.75\n")
    assert (ratings(path, "sad")[:2], ratings(path, "joyful")[:2]) == ((0.2, 0.3), (0.9, 0.75))
    assert "valence from -1 to 1, arousal from 0 to 1" in enrich("a man", "joy", lexicon=path).notes[1]


def test_the_paper_strategy_notes_a_word_that_is_far_from_the_target(tmp_path):
    path = write(tmp_path, "word,valence,arousal,role\nchirpy,0.85,0.75,subject\nwan,0.20,0.30,subject\n")
    result = enrich("a child", "joy", "paper", lexicon=path)
    assert result.enriched == "a chirpy, wan child" and "Far from the target" in result.notes[0]
    assert "'wan'" in result.notes[0] and "chirpy" not in result.notes[0]


def test_a_file_of_ratings_alone_steers_the_visual_strategy(tmp_path):
    path = write(tmp_path, "word,valence,arousal\nsad,0.9,0.9\nwistful,0.2,0.3\n")
    assert enrich("a man", "sadness", lexicon=path).descriptors[0] == "wistful"
    assert "sad" not in enrich("a man", "sadness", lexicon=path, ban="wistful").descriptors


CUES = """phrase,channel,valence,arousal,strength,needs,implies,tags,prose
a wobbling lower lip(s),face,0.2,0.3,2 3,,,wavy mouth,
pewter harbour light,light,0.2,0.3,,water,gray,,"the light lies on the water like pewter, dull and even"
"""


def test_a_file_with_channels_adds_cues_to_the_packs(tmp_path):
    path = write(tmp_path, CUES)
    assert enrich("a man", "sadness", lexicon=path).descriptors[:2] == ("sad", "wobbling lower lip")
    assert "wobbling lower lips" in enrich("two men", "sadness", lexicon=path).descriptors
    assert "with a wobbling lower lip." in enrich("A man waits.", "sadness", lexicon=path).enriched
    assert "wavy mouth" in enrich("1man, solo", "sadness", lexicon=path).descriptors
    assert "like pewter, dull and even" in enrich("A lake lies still.", "sadness", lexicon=path).enriched
    for prompt, emotion, more in [
        ("a man", "joy", {}),
        ("a dog", "sadness", {}),
        ("a man", "sadness", {"intensity": 0.3}),
    ]:
        assert enrich(prompt, emotion, lexicon=path, **more).enriched == enrich(prompt, emotion, **more).enriched
    assert enrich("a man", "sadness", "paper", lexicon=path).enriched == enrich("a man", "sadness", "paper").enriched


@pytest.mark.parametrize("prompt", ["a child by a lake", "a woman and her 9 year old by a lake", "1girl, lake"])
def test_beside_a_child_a_lexicon_supplies_only_single_adjectives(tmp_path, prompt):
    path = write(tmp_path, CUES + "doleful,feeling,0.2,0.3,,,,doleful,\nquite undone,feeling,0.2,0.3,,,,,\n")
    text = enrich(prompt, "sadness", lexicon=path).enriched
    assert "doleful" in text and not re.search("wobbling|wavy mouth|pewter|undone", text)


@pytest.mark.parametrize(
    "text",
    ["ｓｅｘｙ", "se\u200bxy", "séxy", "𝐧𝐚𝐤𝐞𝐝", "wearing nothing", "without any clothes", "in her birthday suit"],
)
def test_the_blocklist_sees_through_unicode_and_covers_phrases_for_undress(text):
    assert is_blocked(text)


def test_own_words_and_phrases_work_with_the_visual_strategy(tmp_path):
    rows = ["chirpy,.85,.75,being", "wan,.2,.3,being", "lemon glow,.8,.7,light", "ash tones,.2,.3,color"]
    path = write(tmp_path, "\n".join(["word,valence,arousal,kind", *rows]))
    assert enrich("a cat", "joy", lexicon=path).descriptors[::2] == ("chirpy", "lemon glow")
    assert enrich("a cat", "sadness", lexicon=path).descriptors[::3] == ("wan", "ash tones")


@pytest.mark.parametrize("strategy", ["paper", "visual"])
def test_blocked_words_are_never_inserted(tmp_path, strategy):
    blocked = ["erotic", "Sexy", "aroused", "orgasmic", "half-naked", "lustful", "suicidal", "self-destructive"]
    rows = [f"{word},.85,.75,subject," for word in blocked] + ["sensual light,.85,.75,,light", "glad,.7,.6,subject,"]
    path = write(tmp_path, "\n".join(["word,valence,arousal,role,kind", *rows]))
    text = enrich("a man", "joy", strategy, lexicon=path).enriched
    assert text.startswith("a glad man") and not is_blocked(text)
    with pytest.raises(EpigError, match="never inserts"):
        enrich("a child", "joy", strategy, keep="sexy")


def test_an_edited_file_is_read_again(tmp_path):
    for word in ("glad", "merry"):
        path = write(tmp_path, f"word,valence,arousal,role\n{word},.8,.7,subject")
        assert enrich("a child", "joy", "paper", lexicon=path).descriptors == (word,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,valence\nsad,0.2", "no header row with the columns word, valence, arousal"),
        ("word,valence,arousal\n", "has no words"),
        ("word,valence,arousal\nsad,low,0.2", "line 2: valence is 'low'"),
        ("word,valence,arousal\n,0.2,0.2", "line 2: the word is missing"),
        ("word,valence,arousal\nsad,.2,.2\nglad,8.5,.5", "line 3: valence is 8.5, outside the scale of 0 to 1"),
        ("word,valence,arousal\nsad,2,3\nglad,5,4", "1 to 5, 1 to 7 or 1 to 9"),
        ("word,val,arousal\nsad,2,3\nglad,5,4", "1 to 5, 1 to 7 or 1 to 9"),
        ("cue,channel,valence,arousal\nhum,sound,.2,.2", "channel is 'sound'"),
        ("cue,channel,valence,arousal,needs\nglow,light,.2,.2,lava", "'lava' is no fact"),
        ("cue,channel,valence,arousal,strength\nglow,light,.2,.2,7", "strength is '7'"),
        ("word,valence,arousal\nsad,.2,.2\nsad,.3,.2", "line 3: 'sad' has other ratings at words.csv, line 2"),
        ("word,valence,arousal\nteapot,.2,.2", "rates none of the pack's descriptors"),
        ("word,valence,arousal,role\nsad,.2,.2,actor", "role is 'actor'"),
        ("word,valence,arousal,kind\nsad,.2,.2,face", "kind is 'face'"),
        ("word,valence,arousal,role\nteapot,.2,.2,subject", "no usable descriptor"),
    ],
)
def test_broken_lexicons_name_the_cause(tmp_path, text, message):
    with pytest.raises(EpigError, match=message):
        load_lexicon(write(tmp_path, text))


def test_a_broken_or_missing_archive(tmp_path):
    with pytest.raises(EpigError, match="not a readable zip"):
        load_lexicon(write(tmp_path, "<html>", "nrc.zip"))
    with pytest.raises(EpigError, match="Cannot read the lexicon"):
        load_lexicon(tmp_path / "absent.zip")
