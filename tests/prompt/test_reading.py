import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from epig import enrich
from epig.core.prompt import pipeline
from epig.core.prompt.reading import read, read_many
from epig.core.writing.keywords import insert_words
from epig.errors import EpigError
from epig.lexicon.wordnet import modifiers, noun_class, singular
from epig.tools.labelled_prompts import is_right

SUBJECTS = [
    ("a person sitting alone in a room", "person", "person"),
    ("a beach at sunset", "beach", "scene"),
    ("A foggy mountain landscape", "landscape", "scene"),
    ("a child playing in a park", "child", "person"),
    ("an office desk with a computer", "desk", "object"),
    ("a street in a quiet neighborhood", "street", "scene"),
    ("a cat sleeping on a couch", "cat", "animal"),
    ("a cup of coffee on a wooden table", "cup", "object"),
    ("a library with many books", "library", "scene"),
    ("a garden with flowers", "garden", "scene"),
    ("oil painting of two old sailors, by Turner", "sailors", "person"),
    ("close-up portrait of a woman, 85mm", "woman", "person"),
    ("a group of friends at a concert", "friends", "person"),
    ("a painting by greg rutkowski of a castle", "castle", "scene"),
    ("masterpiece, best quality, 1girl, solo, rain", "1girl", "person"),
    ("score_9, score_8_up, source_anime, night, 2boys, running", "2boys", "person"),
    ("masterpiece, no humans, animal focus, black cat, fence", "cat", "animal"),
    ("shallow depth of field, a firefighter carrying a child", "firefighter", "person"),
    ("In the rain, a courier runs because a dog is chasing her.", "courier", "person"),
    ("There is a horse in the field.", "horse", "animal"),
    ("A close-up image reveals a badger in the grass.", "badger", "animal"),
    ("an oil painting of a village by a lake", "village", "scene"),
    ("inside an alien spacecraft", "spacecraft", "object"),
    ("a market at noon", "market", "scene"),
    ("Elle Fanning picture by Sachin Teng, graffiti", "Fanning", "person"),
    (r"masterpiece, ganyu \(genshin impact\), blue hair", "ganyu", "person"),
    ("a family of four walking on a beach", "family", "person"),
    ("a man and a dragon", "man", "person"),
    ("a tiny dragon landing on a shield", "dragon", "animal"),
    ("a giant glowing spaceship", "spaceship", "object"),
    ("combat spaceship concept art", "spaceship", "object"),
    ("a movie poster", "poster", "object"),
    ("emma stone as a pirate", "stone", "person"),
    ("Golden Gate bridge at dusk", "bridge", "scene"),
    ("a teddy bear on a bed", "bear", "object"),
    ("a hot dog on a plate", "dog", "object"),
    ("a catgirl in a cafe", "catgirl", "person"),
    (r"a crane \(bird\) in a marsh, (mist:1.3)", "crane", "animal"),
    ("a {goat|pony} in a barn", "goat", "animal"),
    ("a __animals__ in a barn", "__animals__", "animal"),
    ('a poster that says "happy man"', "poster", "object"),
    ("a sunset behind the grand canyon", "sunset", "scene"),
    ("A street scene with a bus.", "street", "scene"),
    ("A vivid scene unfolds where several red tomatoes spill from a basket.", "tomatoes", "object"),
    ("High above the city, perched on a gargoyle, sits a masked vigilante.", "vigilante", "person"),
    ("Under a purple sky, thousands of lanterns drift over a river.", "lanterns", "object"),
    ("A film photograph from the 1980s. The subject is a mechanic leaning on a truck.", "mechanic", "person"),
    ("A glimpse of a fox between birch trunks.", "fox", "animal"),
    ("two baseballs on a table", "baseballs", "object"),
    ("a logo for a coffee shop", "logo", "object"),
    ("the king's horse", "horse", "animal"),
    ("a cold, dark night", "night", "scene"),
    ("someone cross country skiing in the mountains", "someone", "person"),
    ("a sick patient in a hospital", "patient", "person"),
    ("a rubber duck", "duck", "object"),
    ("walter white breakdancing", "white", "person"),
    ("a round, brown plate", "plate", "object"),
    ("<lora:old_man:1> // a dog\na teapot", "teapot", "object"),
    ("score_9, source_furry, anthro, male, wolf, grey fur, hoodie", "wolf", "animal"),
    ("blue sky, white clouds, sunny day, hot air balloon", "balloon", "object"),
    ("graveyard, fog, full moon, werewolf howling", "werewolf", "animal"),
    ("angel wings, halo, white robe, seraph, clouds", "seraph", "person"),
    ("bzl-wool, knitted, house, chimney", "house", "scene"),
    ("Kodak Portra 400, light leaks, faded, roadside motel", "motel", "scene"),
    ("masterpiece, emilia, silver hair, white dress", "emilia", "person"),
    ("best quality, medieval town, river, horses", "town", "scene"),
    ("A tender moment between a farmer and his calf.", "farmer", "person"),
    ("graffiti of a rocket on a brick wall", "rocket", "object"),
]


@pytest.mark.parametrize(("prompt", "head", "kind"), SUBJECTS)
def test_subject(prompt, head, kind):
    reading = read(prompt)
    assert (reading.head_text, reading.subject.kind) == (head, kind)


def test_the_accuracy_floor_on_prompts_that_are_not_training_rows():
    lines = (Path(__file__).parents[2] / "tools/data/tag_prompts.jsonl").read_text(encoding="utf-8").splitlines()
    labels = [label for label in map(json.loads, lines) if label["half"] != "tune"]
    readings = read_many([label["prompt"] for label in labels])
    assert len(labels) == 230
    assert sum(is_right(each.head_text, label) for each, label in zip(readings, labels, strict=True)) >= 0.93 * 230


@pytest.mark.parametrize("emotion", ["joy", "fear"])
@pytest.mark.parametrize("strategy", ["visual", "paper"])
def test_an_enriched_prompt_keeps_its_subject(emotion, strategy):
    firsts = [enrich(prompt, emotion, strategy) for prompt, *_ in SUBJECTS]
    assert [each.enriched for each in firsts if read(each.enriched).head_text != each.head] == []


@pytest.mark.parametrize(
    ("prompt", "note"),
    [
        ("una niña en el parque", "only English is read"),
        ("雨の中の猫", "only English is read"),
        ("кошка на окне, 8k", "only English is read"),
        ("8k, sharp focus", "No subject was found in the prompt"),
        ("art by greg rutkowski", "No subject was found in the prompt"),
        (" ", "The prompt is empty"),
    ],
)
def test_no_subject_is_noted_with_its_true_cause(prompt, note):
    reading = read(prompt)
    assert reading.subject is None and note in reading.notes[0]


@pytest.mark.parametrize(
    ("prompt", "characters"),
    [
        ("a father and his daughter at a table", [("father", "male", False), ("daughter", "female", False)]),
        ("two sailors watch a whale", [("sailors", "", True), ("whale", "", False)]),
        (
            "A nurse feeds a cat. An old fisherman waits.",
            [("nurse", "", False), ("cat", "", False), ("fisherman", "male", False)],
        ),
        ("1girl, 2boys, park", [("1girl", "female", False), ("2boys", "male", True)]),
        ("a cat dressed as a pirate", [("cat", "", False)]),
        ("a hot dog and a teddy bear on a plate", []),
    ],
)
def test_every_character_is_read_with_gender_and_number(prompt, characters):
    reading = read(prompt)
    assert [(reading.words[each.head].text, each.gender, each.plural) for each in reading.characters] == characters


@pytest.mark.parametrize(
    ("prompt", "dialect"),
    [
        ("a child in a room", "phrases"),
        ("castle, moat, oil painting, by Turner", "phrases"),
        ("A black bird on a wire.", "phrases"),
        ("turn of the century street", "phrases"),
        ("make a logo of a fox", "phrases"),
        ("crop top, jeans, street fashion", "phrases"),
        ("1girl, solo, classroom", "tags"),
        ("scenery, no humans, lake, mountain", "tags"),
        ("A woman sits by a window. A cat sleeps on the sill.", "prose"),
        ("A woman reads a letter.", "prose"),
        ("make it a drawing", "edit"),
        ("Please remove the car.", "edit"),
        ("Flood the platform with water", "edit"),
    ],
)
def test_dialect(prompt, dialect):
    assert read(prompt).dialect == dialect


@pytest.mark.parametrize(
    ("prompt", "subject", "stimulus", "context"),
    [
        ("a child in a room", "a child", "in a room", ""),
        ("a child playing in a park", "a child", "in a park", "playing"),
        (
            "In the rain, a courier runs because a dog is chasing her.",
            "a courier",
            "because a dog is chasing her",
            "In the rain, runs",
        ),
        ("a girl in a hall, startled by a loud bell", "a girl", "by a loud bell", "in a hall, startled"),
        ("a woman in a red dress on a bridge, 8k", "a woman", "on a bridge", "in a red dress, 8k"),
        ("a fox in the style of Monet", "a fox", "", "in the style of Monet"),
        ("two sailors, by Turner", "two sailors", "", "by Turner"),
    ],
)
def test_three_parts(prompt, subject, stimulus, context):
    reading = read(prompt)
    assert (reading.subject_text, reading.stimulus_text, reading.context_text) == (subject, stimulus, context)


def test_words_describe_only_the_picture():
    prompt = (
        'A Cat by the sea, long_tail, sign "happy", <lora:sunny:1>, embedding:dark, __moody__, art by john grim # sad'
    )
    words = [word.lower for word in read(prompt).words if word.lower[0].isalpha()]
    assert words == ["a", "cat", "by", "the", "sea", "long_tail", "sign", "moody", "art"]


@pytest.mark.parametrize(
    ("prompt", "subject", "expected"),
    [
        ("a man walking an old dog", "dog", "a man walking a sad old dog"),
        ("a man walking an old dog", " an Old Dog", "a man walking a sad old dog"),
        ("a man walking an old dog", "the dog", "a man walking a sad old dog"),
        ("a hall, by greg rutkowski", "Greg Rutkowski", "a hall, by sad greg rutkowski"),
        ("a man walking dogs", "dogs", "a man walking sad dogs"),
        ("a lamp and chair", "chair", "a lamp and sad chair"),
        ("a fire and ice dragon", "dragon", "a sad fire and ice dragon"),
        ("a cathedral and a cat", "cat", "a cathedral and a sad cat"),
        ("a man with a cup of coffee", "cup of coffee", "a man with a sad cup of coffee"),
        ("1girl, black_cat, rain", "black cat", "1girl, black_cat, sad, rain"),
        ("a boy with a {goat|pony}", "pony", "a boy with a sad {goat|pony}"),
        ("a boy with a __animals__", "__animals__", "a boy with a sad __animals__"),
        ("1boy, 1girl, park bench", "1girl", "1boy, 1girl, sad, park bench"),
        ("a boy and a girl holding a balloon", "a girl holding a balloon", "a boy and a sad girl holding a balloon"),
        ("雨の中の猫", "猫", "sad 雨の中の猫"),
    ],
)
def test_the_artist_overrules_the_subject(prompt, subject, expected):
    assert insert_words(read(prompt, subject), ["sad"]).text == expected


def test_a_count_tag_in_the_subject_field_is_a_person():
    assert read("1boy, 1girl, park bench", "1girl").subject.kind == "person"


@pytest.mark.parametrize("subject", ["horse", "cat", "man", "ink", "?"])
def test_a_subject_that_is_not_there_is_an_error(subject):
    with pytest.raises(EpigError, match="not in the prompt"):
        read('a cathedral, sign "happy man", <lora:ink:1>', subject)


@pytest.mark.parametrize(
    ("prompt", "message"),
    [("a" * 20_001, "20,000"), ("(" * 101 + "cat", "100 deep"), ("{[" * 51, "100 deep"), (None, "must be text")],
    ids=["long", "parentheses", "brackets", "none"],
)
def test_limits(prompt, message):
    with pytest.raises(EpigError, match=message):
        read(prompt)


def test_prompts_at_the_limits_work():
    assert read("(" * 100 + "a cat" + ")" * 100).head_text == "cat"
    assert read(("a cat, " * 3000)[:20_000]).head_text == "cat"


def test_another_pipeline_goes_through_the_same_code(tmp_path):
    import spacy

    spacy.load(pipeline.SHIPPED).to_disk(tmp_path / "copy")
    spacy.blank("en").to_disk(tmp_path / "blank")
    assert read("a dog runs", pipeline=str(tmp_path / "copy")).head_text == "dog"
    with pytest.raises(EpigError, match="no English tagger and parser"):
        read("a dog", pipeline=str(tmp_path / "blank"))
    with pytest.raises(EpigError, match="could not be loaded"):
        read("1girl", pipeline="no_such_pipeline")


def test_the_shipped_pipeline_is_small():
    assert 0 < sum(path.stat().st_size for path in pipeline.SHIPPED.rglob("*")) < 10_000_000


def test_new_words_do_not_pile_up_in_the_vocabulary(monkeypatch):
    monkeypatch.setattr(pipeline, "KEPT_STRINGS", 0)
    read("a cat")
    vocab = pipeline.load_pipeline("").vocab
    before = len(vocab.strings), len(list(vocab))
    read_many([f"a zorb{number}x cat" for number in range(600)])
    assert (len(vocab.strings), len(list(vocab))) == before


def test_threads_get_the_same_results():
    prompts = [prompt for prompt, *_ in SUBJECTS] * 4
    with ThreadPoolExecutor(4) as pool:
        assert [each.subject for each in pool.map(read, prompts)] == [each.subject for each in read_many(prompts)]


def test_wordnet_classes():
    words = ["sailors", "wolves", "crane", "beach", "teddy_bear", "coat", "einstein", "xyzzy"]
    assert [noun_class(w) for w in words] == ["person", "animal", "animal", "scene", "object", "clothing", "name", None]
    assert {"withdrawn", "sadly", "ad hoc"} <= modifiers()
    assert "table" not in modifiers()


def test_singulars():
    assert [singular(word) for word in ("foxes", "women", "glass", "skies", "xyzzys")] == [
        "fox",
        "woman",
        "glass",
        "sky",
        "xyzzys",
    ]


def test_reading_changes_nothing_in_the_process():
    import gc
    import sys

    import spacy

    read_many(["a cat", "a dog"])
    assert gc.isenabled() and sys.modules["torch"] is not None
    assert pipeline.load_pipeline("").vocab.lex_attr_getters.keys() == spacy.blank("en").vocab.lex_attr_getters.keys()
