"""Train the network with which core/prompt finds a subject, on the "tune" labels in tools/data.

python tools/fit_subjects.py PROMPTS_FOLDER --cache lessons.pt

A pretrained language model is fine-tuned on the labels and then answers for many spliced prompts. The shipped network
learns from both. This needs `transformers`.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from epig.core.prompt.network import NEVER, WEIGHTS
from subject_examples import Example, batches, read_examples, renamed, spliced, stacked
from subject_student import Student
from subject_teacher import Logits, accuracy, answers, label_losses, optimiser, train_teacher
from torch import Tensor
from torch.nn import functional

SPLICED = 120_000
RENAMED, STACKED = 12_000, 3_000  # drawn anew for each epoch
REPEATS = 2  # of each labelled example in an epoch
EPOCHS = 8
BATCH = 128
SOFTNESS = 2.0


def lessons(examples: dict[str, list[Example]]) -> dict[str, Any]:
    """All that the teacher hands on: examples with its answers, and a description of each word."""
    teacher = train_teacher(examples["tune"], examples["validation"])
    given = examples["tune"] + examples["unlabelled"]
    counts = Counter(word for example in given for word in {text.lower() for text in example.texts})
    common = {word for word, count in counts.items() if count > 2}
    words = sorted(common | {word for word in teacher.tokenizer.vocab if word.isascii() and word.isalpha()})
    taught = given + list(spliced(examples["tune"], SPLICED, random.Random(0)))
    return {
        "words": words,
        "described": teacher.describe(words),
        "examples": [tuple(example) for example in taught],
        "answers": answers(teacher, taught),
    }


def lesson_losses(logits: Logits, taught: list[Tensor]) -> Tensor:
    """For each example, how far the student's softened answer is from the teacher's."""
    subject, animate = logits
    wanted_subject, wanted_animate = torch.nn.utils.rnn.pad_sequence(taught, True, NEVER).unbind(-1)
    wanted = (wanted_subject.masked_fill(subject == NEVER, NEVER) / SOFTNESS).softmax(1)
    animacy = functional.binary_cross_entropy_with_logits(animate, wanted_animate.sigmoid(), reduction="none")
    return SOFTNESS * functional.cross_entropy(subject / SOFTNESS, wanted, reduction="none") + (animacy * wanted).sum(1)


def train_student(examples: dict[str, list[Example]], taught: dict[str, Any]) -> Student:
    chance, tune = random.Random(0), examples["tune"]
    shown = [Example(texts) for texts, _, _ in taught["examples"]]
    student = Student(taught["words"], taught["described"], {text for example in shown for text in example.texts})
    step = optimiser(
        student, 3e-3, EPOCHS * (len(shown) + REPEATS * len(tune) + RENAMED + STACKED) // BATCH + 2 * EPOCHS
    )
    for epoch in range(EPOCHS):
        student.train()
        labelled = tune * REPEATS + [*renamed(tune, RENAMED, chance), *stacked(tune, STACKED, chance)]
        plan = [(each, batch) for each in (shown, labelled) for batch in batches(each, BATCH, chance)]
        for source, batch in chance.sample(plan, len(plan)):
            chosen = [source[at] for at in batch]
            logits = student([example.texts for example in chosen])
            if source is labelled:
                step(label_losses(logits, chosen).mean())
            else:
                step(lesson_losses(logits, [taught["answers"][at] for at in batch]).mean())
        print(f"student, epoch {epoch + 1}: {accuracy(student.eval(), examples['validation'])}", flush=True)
    return student


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a file that keeps the teacher's answers")
    args = parser.parse_args()
    examples = read_examples(args.prompts)
    if not args.cache.exists():
        torch.manual_seed(0)
        torch.save(lessons(examples), args.cache)
    torch.manual_seed(0)
    np.savez_compressed(WEIGHTS, **train_student(examples, torch.load(args.cache)).arrays())


if __name__ == "__main__":
    main()
