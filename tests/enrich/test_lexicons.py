import itertools
import math
import zipfile

import pytest
from epig import EpigError, enrich
from epig.core.emotion import PROTOTYPES
from epig.lexicon import shipped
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


def test_the_pool_is_large_measured_and_safe():
    assert len(POOL) == len(pack_pool().by_word) >= 1000
    assert all(each.effect and each.kind in KINDS and PLAIN_TEXT.fullmatch(each.word) for each in POOL)
    assert [row["role"] for row in shipped.records("pool.csv")] == [each.role for each in POOL]
    assert not [each.word for each in POOL if shipped.is_blocked(each.word)]


@pytest.mark.parametrize("kind", KINDS)
def test_every_point_of_the_plane_has_each_kind_nearby(kind):
    points = [(each.valence, each.arousal) for each in POOL if each.kind == kind]
    for point in itertools.product([level / 10 for level in range(1, 10)], repeat=2):
        assert min(math.dist(point, other) for other in points) <= 0.12, point


def test_the_word_lists_agree_with_each_other():
    assert {tag for each in POOL for tag in each.implies} == {tag for _, tags in shipped.ruled_out() for tag in tags}
    named = {word for each in shipped.emotions().values() for word in each.words}
    named |= {phrase for emotion in shipped.emotions().values() for phrase in emotion.phrases}
    assert named | {row[0] for row in shipped.expressions()} <= pack_pool().by_word.keys()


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
    assert "3 that are not adjectives or adverbs" in lexicon.notes[0]


def test_own_words_and_phrases_work_with_the_visual_strategy(tmp_path):
    rows = ["chirpy,.85,.75,being", "wan,.2,.3,being", "lemon glow,.8,.7,light", "ash tones,.2,.3,color"]
    path = write(tmp_path, "\n".join(["word,valence,arousal,kind", *rows]))
    assert enrich("a cat", "joy", lexicon=path).enriched == "a chirpy cat, lemon glow"
    assert enrich("a cat", "sadness", lexicon=path).enriched == "a wan cat, ash tones"


@pytest.mark.parametrize("strategy", ["paper", "visual"])
def test_blocked_words_are_never_inserted(tmp_path, strategy):
    blocked = ["erotic", "Sexy", "aroused", "orgasmic", "half-naked", "lustful", "suicidal", "self-destructive"]
    rows = [f"{word},.85,.75,subject," for word in blocked] + ["sensual light,.85,.75,,light", "glad,.7,.6,subject,"]
    path = write(tmp_path, "\n".join(["word,valence,arousal,role,kind", *rows]))
    assert enrich("a child", "joy", strategy, lexicon=path).enriched == "a glad child"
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
