"""The subject finder's network: its numpy form against the torch one that is trained, and what it reads."""

import numpy as np
import pytest
import torch
from epig.core.prompt import network
from epig.core.prompt.network import MAX_READ
from epig.core.prompt.pipeline import load_grammar, load_pipeline
from epig.core.prompt.reading import read
from epig.tools.subject_student import Student

WORDS = ["a", "an", "of", ",", "(", "Cat", "cats", "red", "photo", "sea-cave", "m4rbl3", "42", "猫", '"""', "runs"]
TOKENS = [(word, tag, role) for word in WORDS for tag, role in (("NN", "ROOT"), ("JJ", "amod"))]


@pytest.fixture
def student(monkeypatch):
    """A network with random weights, which also stands in for the shipped one."""
    torch.manual_seed(0)
    known = ["a", "cat", "red", "cave", *(f"word{number}" for number in range(300))]
    student = Student.new(known, torch.randn(len(known), 256), set(TOKENS)).eval()
    torch.nn.init.normal_(student.places)
    arrays = student.arrays()
    monkeypatch.setattr(network, "_weights", lambda: arrays)
    for name in ("_row_numbers", "_row", "_word_row", "_grammar_row"):
        monkeypatch.setattr(network, name, getattr(network, name).__wrapped__)
    return student


def test_numpy_computes_what_torch_trained(student):
    draw = np.random.default_rng(0)
    batch = [[TOKENS[at] for at in draw.integers(len(TOKENS), size=length)] for length in (1, 2, 7, 30, MAX_READ)]
    with torch.no_grad():
        subject, animate = student(batch)
    for row, texts in enumerate(batch):
        [found] = network.logits([texts])
        assert found[:, 0].clip(-100) == pytest.approx(subject[row, : len(found)].clip(-100).numpy(), abs=0.02)
        assert found[:, 1] == pytest.approx(animate[row, : len(found)].numpy(), abs=0.02)


def test_prompts_of_one_length_score_as_they_do_alone():
    batch = [TOKENS[start : start + 6] for start in range(5)]
    assert network.logits(batch) == pytest.approx(np.concatenate([network.logits([each]) for each in batch]), abs=1e-3)


def test_credits_and_syntax_are_not_read():
    prompt = r"<lora:ink:1> a girl (fox ears:1.2), ganyu \(genshin\). an owl, art by greg rutkowski # note"
    assert " ".join(word.text for word in read(prompt).words) == "a girl ( fox ears ) , ganyu ~ . an owl , art"


def test_the_encoder_computes_what_spacy_does():
    texts = ["a cat", "", "An old sailor mends his net. It rains, 8k", "雨", "1girl, solo, :d"]
    wanted = list(map(load_grammar(""), texts))
    for docs in (map(load_pipeline(""), texts), load_pipeline("").pipe(texts)):
        for doc, own in zip(docs, wanted, strict=True):
            assert doc.tensor.flatten() == pytest.approx(own.tensor.flatten(), abs=1e-3)
            assert [(token.tag_, token.dep_) for token in doc] == [(token.tag_, token.dep_) for token in own]
