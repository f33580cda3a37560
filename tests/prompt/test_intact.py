"""Generated syntax survives insertion, and ComfyUI's own parser gives the artist's words the same weights."""

import importlib
import os
import re

import pytest
from epig import enrich, enrich_many
from epig.core.prompt.reading import read
from epig.core.writing.keywords import insert_words
from hypothesis import example, given, settings
from hypothesis import strategies as st

NEW = {"adjectives": ("uneasy", "wistful"), "context": ("dusky",), "phrases": ("ashen haze", "low sunbeams")}
ADDED = {word for words in NEW.values() for phrase in words for word in phrase.split()}
ATOMS = [
    "<lora:ink_v2:0.7>",
    "embedding:paper",
    "__animals/small__",
    "{goat|pony}",
    "{a goat|an ox}",
    "${figure:grey wolf}",
    "[cat:dog:0.5]",
    '"a happy man"',
    r"\(bird\)",
    "/* a cat */",
    "t - shirt",
    "close-up",
    "long_hair",
    "BREAK",
    "1girl",
]
PLAIN = [
    "a cat",
    "an owl",
    "A tall knight",
    "two old sailors",
    "in a room",
    "photo of",
    "the man's hat",
    "8k",
    "by Turner",
]

pieces = st.recursive(
    st.sampled_from(ATOMS + PLAIN * 2 + ["# a dog\n", "// an egg\n"]),
    lambda inner: st.one_of(
        st.builds(str.format, st.sampled_from(["({})", "({}:1.3)", "( {} : 0.6 )", "[{}]", "(({}))"]), inner),
        st.builds(str.join, st.sampled_from([" ", " ", ", ", ". ", "\n"]), st.lists(inner, min_size=2, max_size=4)),
    ),
    max_leaves=8,
)
debris = st.lists(
    st.sampled_from([*PLAIN, *"(())[]{}|:,.\\\"' \n#_<>*-", ":1.2", " ", " ", "İ", "猫"]), max_size=14
).map("".join)
weights = st.sampled_from([1.0, 1.25])


@pytest.fixture(scope="module")
def weigh():
    """Each word of a prompt with the weight that the host gives it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(os.environ["COMFYUI_DIR"])
        importlib.import_module("comfy.cli_args").args.cpu = True
        host = importlib.import_module("comfy.sd1_clip")

    def weighed(text):
        parts = host.token_weights(host.escape_important(text), 1.0)
        return [(word, weight) for part, weight in parts for word in re.findall(r"\w+", part)]

    return weighed


def without_articles(text):
    return re.sub(r"\b([Aa])n\b", r"\1", text)


@settings(max_examples=400)
@given(pieces, weights)
def test_syntax_stays_whole(prompt, weight):
    result = insert_words(read(prompt), **NEW, weight=weight)
    for atom in ATOMS:
        assert result.text.count(atom) == prompt.count(atom)
    assert re.findall(r"(?:#|//) .*", result.text) == re.findall(r"(?:#|//) .*", prompt)
    assert [result.text[a:b] for a, b in result.spans] == [each.text for each in result.inserted]
    assert set(NEW["phrases"]) <= {each.text.lower() for each in result.inserted}
    assert "haze" in result.text.partition("BREAK")[0]


@settings(max_examples=600)
@given(pieces | debris | st.text(max_size=30), weights)
def test_only_insertions_and_articles_differ(prompt, weight):
    remaining = iter(re.findall(r"\w+|\W", without_articles(insert_words(read(prompt), **NEW, weight=weight).text)))
    assert all(piece in remaining for piece in re.findall(r"\w+|\W", without_articles(prompt)))


@settings(max_examples=800)
@given(pieces | debris, weights)
@example("(a cat (in a room)", 1.0)
@example("(1girl (solo)", 1.0)
@example("(a cat in a room", 1.25)
@example("a cat) in a (room:1.3)", 1.25)
@example("\\cat", 1.25)
def test_the_host_gives_the_artists_words_the_same_weights(weigh, prompt, weight):
    text = insert_words(read(prompt), **NEW, weight=weight).text
    kept = [pair for pair in weigh(without_articles(text)) if pair[0].lower() not in ADDED]
    assert kept == weigh(without_articles(prompt))


def test_a_weight_multiplies_the_artists(weigh):
    text = insert_words(read("((a knight in a hall):1.5)"), ["weary"], ["dim"], ["haze"], weight=1.2).text
    found = dict(weigh(text))
    assert [found[word] for word in ("knight", "weary", "dim", "haze")] == pytest.approx([1.65, 1.98, 1.98, 1.2])


@settings(max_examples=20)
@given(st.lists(pieces, max_size=12))
def test_batches_equal_single_calls(prompts):
    assert list(enrich_many((prompt, "joy") for prompt in prompts)) == [enrich(prompt, "joy") for prompt in prompts]


@settings(max_examples=800)
@given(pieces | debris | st.text(max_size=30), st.sampled_from(["auto", "tags", "prose", "edit", "video"]))
def test_every_dialect_leaves_the_text_and_its_syntax_whole(prompt, dialect):
    result = enrich(prompt, "calm -> fear", dialect=dialect)
    remaining = iter(re.findall(r"\w+|\W", without_articles(result.enriched)))
    assert all(piece in remaining for piece in re.findall(r"\w+|\W", without_articles(prompt)))
    assert all(result.enriched.count(atom) >= prompt.count(atom) for atom in ATOMS)
    assert [result.enriched[start:end] for start, end in result.spans] == [cue.text for cue in result.cues] != []


@settings(max_examples=300)
@given(
    st.lists(pieces | st.sampled_from(["smiling", "happy", "a big smile", ":d", "and"]), max_size=5),
    st.sampled_from([" ", ", "]),
)
def test_taking_out_clashes_leaves_the_syntax_whole(parts, joint):
    prompt = joint.join(parts)
    text = enrich(prompt, "sadness", replace_clashes=True).enriched
    assert all(text.count(atom) >= prompt.count(atom) for atom in ATOMS)
    assert [text.count(a) - text.count(b) for a, b in ("()", "[]", "{}")] == [0, 0, 0]
