import math
import random

import pytest
from epig import enrich

ADJECTIVES = ["tall", "brisk", "dour", "wan", "grim", "glum", "keen", "meek", "numb", "rapt", "sly", "wry", "zany"]


def write_pool(path, rows):
    path.write_text(
        "word,valence,arousal,role\n" + "\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8"
    )
    return path


@pytest.mark.parametrize("seed", range(25))
def test_algorithm_1_equals_an_independent_ranking(tmp_path, seed):
    draw = random.Random(seed)
    rows = [(word, draw.random(), draw.random(), draw.choice(["subject", "context"])) for word in ADJECTIVES]
    target, k, gamma = (draw.random(), draw.random()), draw.randint(1, 8), draw.uniform(0.1, 10)
    scored = [(math.exp(-gamma * math.dist(row[1:3], target)), row[0], row[3]) for row in rows]
    top = sorted(scored, reverse=True)[:k]

    result = enrich("the child in a room", target, "paper", k, write_pool(tmp_path / "pool.csv", rows), gamma=gamma)

    assert [(each.word, each.role) for each in result.ranking] == [row[1:] for row in top]
    assert [each.relevance for each in result.ranking] == pytest.approx([row[0] for row in top])
    subject_words = ", ".join(word for _, word, role in top if role == "subject")
    assert result.enriched.split() == f"the {subject_words} child in a room".split()


def test_table_2_comes_out_of_a_three_word_lexicon(tmp_path):
    rows = [
        ("sorrowful", 0.05, 0.42, "subject"),
        ("withdrawn", 0.2, 0.3, "subject"),
        ("dejected", 0.15, 0.4, "subject"),
    ]
    result = enrich("a child in a room", "sadness", "paper", lexicon=write_pool(tmp_path / "pool.csv", rows))
    assert result.enriched == "a withdrawn, dejected, sorrowful child in a room"


def test_context_words_go_in_only_by_the_switch(tmp_path):
    pool = write_pool(tmp_path / "pool.csv", [("eerie", 0.2, 0.3, "context"), ("glad", 0.9, 0.9, "subject")])
    off = enrich("a child in a room", "sadness", "paper", 1, pool)
    assert off.enriched == off.prompt
    assert off.notes == ("Context words are switched off: eerie.", "Nothing was inserted, so the prompt is unchanged.")
    assert enrich(off.prompt, "sadness", "paper", 1, pool, context_words=True).enriched == "a child in an eerie room"


def test_without_a_subject_the_prompt_is_unchanged():
    result = enrich("8k, sharp focus", "joy", "paper")
    assert (result.enriched, result.descriptors, result.head) == ("8k, sharp focus", (), None)
    assert "No subject" in result.notes[0]


def test_a_second_pass_repeats_nothing():
    first = enrich("a child in a room", "joy", "paper").enriched
    second = enrich(first, "joy", "paper")
    assert second.enriched == first
    assert "Already in the prompt" in second.notes[0]
