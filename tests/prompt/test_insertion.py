import re

import pytest
from epig import enrich
from epig.core.prompt.editing import article_for
from epig.core.prompt.reading import read
from epig.core.writing.keywords import insert_words

ARTICLES = """an honest an hourly a hopeful a euphoric a unified an unimpressed an uninterested a unique an uneasy
a useless an utter an upbeat a utopian a one-eyed an onerous an 8-bit an 18th a 1920s an x-ray an HDR a U-boat
an élan a youthful an unusual a unanimous"""
PROSE = "A lighthouse keeper climbs the stairs. " + "The wind pulls at the old, heavy door while gulls circle. " * 14


@pytest.mark.parametrize(
    "expected",
    [
        "a … child in a room",
        "A … foggy mountain landscape",
        "oil painting of two … old sailors, by Turner",
        "close-up portrait of a … woman, 85mm",
        "a group of … friends at a concert",
        "In the rain, a … courier runs because a dog is chasing her.",
        r"a … crane \(bird\) in a marsh, (mist:1.3)",
        "(a … tall knight:1.3), <lora:ink:0.7>, embedding:paper BREAK dusk",
        "a … (tall:1.2) knight",
        "a … {goat|pony} in a barn",
        "a … __animals__ in a barn",
        "a … [cat:dog:0.5] on a roof",
        'a … poster that says "happy man"',
        "a … t - shirt on a hanger",
        "a … 30-year-old man",
        "photo of a … 5 4 year old man",
        "2 … muscular men having dinner",
        "a … woman's face",
        "my grandmother's … cat",
        "the most beautiful … woman",
        "the tallest … tower in a city",
        "a … tall, thin man",
        "photo of … Emma Stone",
        "a … Golden Retriever",
        "# a dog\na … cat",
    ],
)
def test_subject_words(expected):
    prompt = expected.replace("… ", "")
    assert insert_words(read(prompt), ["sad", "weary"]).text == expected.replace("…", "sad, weary")


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("masterpiece, best quality, 1girl, solo, rain", "masterpiece, best quality, 1girl, sad, solo, rain"),
        ("score_9, (1boy:1.2), sword", "score_9, (1boy:1.2), sad, sword"),
        ("best quality, black_cat, window", "best quality, black_cat, sad, window"),
        (r"official art, saber \(fate\), hill", r"official art, saber \(fate\), sad, hill"),
        ("{a goat|an ox} in a barn", "{a goat|an ox} in a barn, sad"),
        ("“cute girl in the rain”", "“cute girl in the rain”, sad"),
        ("an owl on a branch", "a sad owl on a branch"),
        ("An owl.", "A sad owl."),
        ("Children play outside.", "Sad Children play outside."),
        ("a very old man", "a sad, very old man"),
    ],
)
def test_tags_articles_and_capitals(prompt, expected):
    assert insert_words(read(prompt), ["sad"]).text == expected


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("a child in a room", "a child in an eerie room"),
        ("a man in a red coat on a bridge", "a man in a red coat on an eerie bridge"),
        ("In the rain, a courier runs.", "In the eerie rain, a courier runs."),
        ("a cat in front of two houses", "a cat in front of two eerie houses"),
        ("a girl frightened by a storm", "a girl frightened by an eerie storm"),
    ],
)
def test_context_words(prompt, expected):
    assert insert_words(read(prompt), context=["eerie"]).text == expected


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("", "haze"),
        ("雨の中の猫", "雨の中の猫, haze"),
        ("A dog runs.", "A dog runs, haze."),
        ("a dog, park, ", "a dog, park, haze, "),
        ("a dog!!!", "a dog!!!, haze"),
        ("a dog, (park:1.2)", "a dog, (park:1.2), haze"),
        ("a dog # my favourite", "a dog, haze # my favourite"),
        ("# nothing yet", "haze,\n# nothing yet"),
        ("a dog BREAK dusk", "a dog, haze BREAK dusk"),
        ("a dog --ar 16:9", "a dog, haze --ar 16:9"),
        ("a dog, (park", "a dog, haze, (park"),
        ("a dog (in a park", "haze, a dog (in a park"),
        ('a sign that says "stop, now".', 'a sign that says "stop, now", haze.'),
        ('a sign that says "stop', 'haze, a sign that says "stop'),
    ],
)
def test_phrases(prompt, expected):
    assert insert_words(read(prompt), phrases=["haze"]).text == expected


@pytest.mark.parametrize("count", range(8, 30, 3))
def test_rare_words_do_not_push_phrases_out_of_the_first_chunk(count):
    from open_clip.tokenizer import SimpleTokenizer

    names = ["artfol", "gfxartist", "zatista", "kopera", "zawadzki", "wlop"] * 5
    result = insert_words(read(", ".join(["a fox", *names[:count]])), phrases=["forlorn plainness", "dull palette"])
    assert len(SimpleTokenizer().encode(result.text[: result.spans[-1][1]])) <= 75


def test_comments_take_no_room_in_the_first_chunk():
    prompt = "# " + "some notes here, " * 30 + "\na llama, closeup"
    assert insert_words(read(prompt), phrases=["haze"]).text == prompt + ", haze"


def test_adjectives_stay_out_of_an_infinitive():
    assert insert_words(read("A hard to miss street sign"), ["sad"]).text == "A sad hard to miss street sign"


def test_opening_phrases_do_not_part_the_subject_from_its_adjectives():
    prompt = "old sailor with " + "rope and " * 60 + "a pipe"
    assert insert_words(read(prompt), ["sad"], phrases=["haze"]).text == "haze, sad " + prompt


def test_long_prose_gets_its_words_in_the_first_chunk():
    from open_clip.tokenizer import SimpleTokenizer

    result = insert_words(read(PROSE), ["weary"], phrases=["cold grey light", "muted colours"])
    assert result.text.startswith("A weary lighthouse keeper climbs the stairs, cold grey light, muted colours. The")
    assert len(SimpleTokenizer().encode(result.text[: result.spans[-1][1]])) <= 75


def test_words_with_nowhere_to_go_are_noted():
    result = enrich("8k, sharp focus", "sadness", "paper", k=20, context_words=True)
    assert result.enriched == "8k, sharp focus"
    assert "no subject: " in result.notes[1] and "no cause or place: " in result.notes[2]


@pytest.mark.parametrize("phrase", re.findall(r"an? \S+", ARTICLES))
def test_articles_follow_sound(phrase):
    article, word = phrase.split()
    assert article_for(word) == article
