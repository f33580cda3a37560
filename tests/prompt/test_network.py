"""The subject finder's network: its numpy form against the torch one that is trained, and what it reads."""

import numpy as np
import pytest
import torch
from epig.core.prompt import network
from epig.core.prompt.insertion import insert
from epig.core.prompt.reading import MAX_READ, read_opening
from epig.core.prompt.roles import decompose
from epig.core.prompt.traits import may_be_subject
from epig.lexicon.pool import pack_pool
from epig.tools.subject_student import Student
from hypothesis import given
from hypothesis import strategies as st

WORDS = ["a", "an", "of", ",", "(", "Cat", "cats", "red", "photo", "sea-cave", "m4rbl3", "42", "猫", '"""', "runs"]
readings = st.lists(st.lists(st.sampled_from(WORDS), max_size=MAX_READ), min_size=1, max_size=6)


@pytest.fixture
def student(monkeypatch):
    """A network with random weights, which also stands in for the shipped one."""
    torch.manual_seed(0)
    known = ["a", "cat", "red", "cave", *(f"word{number}" for number in range(300))]
    student = Student(known, torch.randn(len(known), 256), set(WORDS)).eval()
    torch.nn.init.normal_(student.places)
    arrays = student.arrays()
    monkeypatch.setattr(network, "_weights", lambda: arrays)
    for name in ("_rows", "_vector"):
        monkeypatch.setattr(network, name, getattr(network, name).__wrapped__)
    return student


def test_numpy_computes_what_torch_trained(student):
    draw = np.random.default_rng(0)
    batch = [draw.choice(WORDS, length).tolist() for length in (1, 2, 7, 30, MAX_READ)]
    with torch.no_grad():
        subject, animate = student(batch)
    for row, texts in enumerate(batch):
        [found] = network.logits([texts])
        assert found[:, 0].clip(-100) == pytest.approx(subject[row, : len(found)].clip(-100).numpy(), abs=0.02)
        assert found[:, 1] == pytest.approx(animate[row, : len(found)].numpy(), abs=0.02)


@given(readings)
def test_a_batch_points_as_single_readings_do_and_only_at_words(batch):
    pointers = network.point(batch)
    assert pointers == [network.point([texts])[0] for texts in batch]
    assert all(may_be_subject(texts[pointer.at]) for texts, pointer in zip(batch, pointers, strict=True) if pointer)


def reading(prompt):
    return ["a" if text == "an" else text for text in read_opening(decompose(prompt).layout.segments).texts]


def test_credits_and_syntax_are_not_read():
    prompt = r"<lora:ink:1> a girl (fox ears:1.2), ganyu \(genshin\). a sad owl, art by greg rutkowski # note"
    assert reading(prompt) == ["a", "girl", "(", "fox", "ears", ",", "ganyu", "~", ".", "a", "owl", ",", "art"]


@given(
    st.sampled_from(["an owl on a branch", "Two sailors talk. It rains.", "best quality, fox, snow", "(a knight:1.3)"]),
    st.lists(st.sampled_from([each.word for each in pack_pool().descriptors if not each.is_phrase]), max_size=3),
    st.lists(st.sampled_from([each.word for each in pack_pool().descriptors if each.is_phrase]), max_size=3),
)
def test_an_enriched_prompt_reads_as_the_artists_own(prompt, adjectives, phrases):
    assert reading(insert(decompose(prompt), adjectives, phrases=phrases).text) == reading(prompt)
