"""Train the shipped spaCy tagger and parser on prompts labelled by en_core_web_trf.

python tools/train_parser.py PROMPTS_FOLDER --teacher en_core_web_trf --cache labels.jsonl

The folder holds .jsonl files with a `prompt` key. The teacher needs spacy-curated-transformers<1.
Prompts in the "report" half of tools/data/subjects.jsonl are left out.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import spacy
from epig.core.prompt.content import is_content
from epig.core.prompt.parser import SHIPPED
from epig.core.prompt.phrases import widest_phrase
from epig.core.prompt.reading import read_opening
from epig.core.prompt.segments import Tokens, read_segments
from epig.core.prompt.syntax import read_syntax
from measure_roles import digest, read_labels, read_prompts
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

WINDOWS = 2  # of a clause, whose first nouns are the likeliest subjects
WIDTH = 64
ENCODER = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": WIDTH,
        "attrs": ["NORM", "SUFFIX", "SHAPE"],
        "rows": [8000, 1500, 200],
        "include_static_vectors": False,
    },
    "encode": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": WIDTH,
        "depth": 2,
        "window_size": 1,
        "maxout_pieces": 2,
    },
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH, "upstream": "*"}
TAGGER = {"@architectures": "spacy.Tagger.v2", "tok2vec": LISTENER}
PARSER = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "parser",
    "extra_state_tokens": False,
    "hidden_width": 48,
    "maxout_pieces": 2,
    "use_upper": True,
    "tok2vec": LISTENER,
}
# The teacher's tokens, each as (character offset, tag, index of its head, dependency label).
Labels = list[tuple[int, str, int, str]]


def text_of(words: list[str]) -> tuple[str, list[int]]:
    """The words as the teacher reads them, and the offset of each."""
    text, offsets = "", []
    for word in words:
        text += " " if text and word not in (",", "'s", "'") else ""
        offsets.append(len(text))
        text += "it" if word[0] == '"' else word.replace("_", "-")
    return text, offsets


def read_clauses(folder: Path) -> dict[str, tuple[Tokens, set[tuple[int, int]]]]:
    """Each distinct clause, with the windows of it that the subject search may parse."""
    held_out = {label["sha256"] for label in read_labels() if label["half"] == "report" and "sha256" in label}
    clauses: dict[str, tuple[Tokens, set[tuple[int, int]]]] = {}
    for _, prompt in read_prompts(folder):
        if digest(prompt) not in held_out:
            for clause, at in read_opening(read_segments(prompt, read_syntax(prompt).mask)).places.values():
                if 1 < len(clause.words) <= 60 and is_content(clause.words[at]):
                    _, windows = clauses.setdefault(text_of(clause.texts)[0], (clause, set()))
                    if len(windows) < WINDOWS:
                        window = widest_phrase(clause, at).window()
                        windows.add((window[0], window[-1] + 1))
    return clauses


def label(texts: list[str], teacher: str, cache: Path) -> dict[str, Labels]:
    """Run the teacher on the texts that the cache lacks."""
    known = dict(map(json.loads, cache.read_text(encoding="utf-8").splitlines())) if cache.exists() else {}
    missing = sorted((text for text in texts if text not in known), key=len)
    print(f"{len(missing)} of {len(texts)} clauses to label", flush=True)
    if missing:
        nlp = spacy.load(teacher, exclude=["ner", "lemmatizer", "attribute_ruler"])
        with cache.open("a", encoding="utf-8") as file:
            for doc in nlp.pipe(missing, batch_size=64):
                known[doc.text] = [(token.idx, token.tag_, token.head.i, token.dep_) for token in doc]
                file.write(json.dumps([doc.text, known[doc.text]]) + "\n")
    return known


def project(clause: Tokens, labels: Labels) -> list[tuple[str, int, str]]:
    """The tag, head and label of each of our tokens, which keep "close-up" in one piece."""
    offsets = text_of(clause.texts)[1]
    owners = [sum(start <= offset for start in offsets) - 1 for offset, *_ in labels]

    def depth(at: int) -> int:
        return 0 if labels[at][2] == at else 1 + depth(labels[at][2])

    projected = []
    for word in range(len(offsets)):
        parts = [at for at, owner in enumerate(owners) if owner == word]
        _, tag, head, dependency = (
            labels[min(parts, key=depth)] if parts else (0, "POS", owners.index(word - 1), "case")
        )
        projected.append((tag, owners[head], dependency))
    return projected


def examples(nlp: Language, folder: Path, teacher: str, cache: Path) -> Iterator[Example]:
    clauses = read_clauses(folder)
    known = label(list(clauses), teacher, cache)
    counts = Counter(word for clause, _ in clauses.values() for word in set(clause.words))
    chance = random.Random(0)
    for text, (clause, windows) in clauses.items():
        rows = project(clause, known[text])
        # Whole clauses teach the words; windows teach the input that the parser will see.
        for start, stop in sorted(windows | ({(0, len(rows))} if chance.random() < 0.3 else set())):
            words = [word.replace("_", "-") for word in clause.texts[start:stop]]
            for at, word in enumerate(words):  # Some rare words stand in for those never seen.
                if counts[word.lower()] <= 2 and len(word) > 4 and chance.random() < 0.3:
                    words[at] = word[0] + "".join(chance.choices("aeioulnrst", k=3)) + word[-3:]
            cut = [(tag, head - start, dep) for tag, head, dep in rows[start:stop]]
            heads = [head if 0 <= head < len(cut) else at for at, (_, head, _) in enumerate(cut)]
            deps = ["ROOT" if head == at else cut[at][2] for at, head in enumerate(heads)]
            gold = Doc(nlp.vocab, words, tags=[row[0] for row in cut], heads=heads, deps=deps)
            yield Example(Doc(nlp.vocab, words), gold)


def train(folder: Path, teacher: str, cache: Path, output: Path, epochs: int) -> None:
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": ENCODER})
    nlp.add_pipe("tagger", config={"model": TAGGER})
    nlp.add_pipe("parser", config={"model": PARSER, "min_action_freq": 60})
    data = list(examples(nlp, folder, teacher, cache))
    random.shuffle(data)
    check, data = data[:800], data[800:]
    print(f"{len(data)} examples, {sum(map(len, data))} words", flush=True)
    nlp.initialize(lambda: data)
    optimizer = Adam(0.003, L2=0.01)
    for epoch in range(epochs):
        random.shuffle(data)
        optimizer.learn_rate = 0.004 * (1 - epoch / epochs)
        for start in range(0, len(data), 128):
            nlp.update(data[start : start + 128], drop=0.15, sgd=optimizer)
        scores = nlp.evaluate(check)
        print(epoch + 1, {key: round(scores[key], 3) for key in ("tag_acc", "dep_uas", "dep_las")}, flush=True)
    nlp.meta.update(
        name="epig_prompts",
        version="1.0.0",
        license="MIT",
        description="A tagger and parser for image prompts, trained on labels from en_core_web_trf.",
    )
    shutil.rmtree(output, ignore_errors=True)
    nlp.to_disk(output)
    keep_only_labels(nlp, output)


def keep_only_labels(nlp: Language, output: Path) -> None:
    """Drop the training words from the saved vocabulary: they are embedded by hash."""
    labels = sorted(label for labels in nlp.pipe_labels.values() for label in labels)
    (output / "vocab" / "strings.json").write_text(json.dumps(labels) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--teacher", default="en_core_web_trf", help="the teacher's name or folder")
    parser.add_argument("--cache", type=Path, required=True, help="a file that keeps the teacher's labels")
    parser.add_argument("--epochs", type=int, default=8)
    args = parser.parse_args()
    train(args.prompts, args.teacher, args.cache, SHIPPED, args.epochs)
