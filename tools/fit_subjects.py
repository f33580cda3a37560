"""Train the network with which core/prompt finds a subject, on the "tune" labels in tools/data.

python tools/fit_subjects.py PROMPTS_FOLDER [--start WEIGHTS]

A pretrained language model is fine-tuned on the labels and then answers for many spliced prompts. The shipped network
learns from both. This needs `transformers`, and about an hour on two cores. After a change to the tagger or the traits,
`--start` adapts the present weights in a few minutes.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from epig.core.prompt.network import NEVER, WEIGHTS, Token
from subject_examples import Example, batches, parsed, prefaced, read_examples, renamed, spliced, stacked
from subject_student import Student
from subject_teacher import Logits, accuracy, answers, label_losses, optimiser, train_teacher
from torch import Tensor
from torch.nn import functional

RENAMED, STACKED, PREFACED = 12_000, 4_000, 2_000  # drawn anew for each epoch
REPEATS = 2  # of each labelled example in an epoch
BATCH = 128
SOFTNESS = 2.0


class Lessons(NamedTuple):
    """Unlabelled examples, their tagged words, and the answers to learn for them."""

    examples: list[Example]
    tokens: list[list[Token]]
    answers: list[Tensor]


def lesson_losses(logits: Logits, taught: list[Tensor]) -> Tensor:
    """For each example, how far the student's softened answer is from the teacher's."""
    subject, animate = logits
    wanted_subject, wanted_animate = torch.nn.utils.rnn.pad_sequence(taught, True, NEVER).unbind(-1)
    wanted = (wanted_subject.masked_fill(subject == NEVER, NEVER) / SOFTNESS).softmax(1)
    animacy = functional.binary_cross_entropy_with_logits(animate, wanted_animate.sigmoid(), reduction="none")
    readable = subject != NEVER  # every word's animacy counts a little, since it marks the other characters
    animacy_weights = wanted + 0.2 * readable / readable.sum(1, keepdim=True)
    pointing = functional.cross_entropy(subject / SOFTNESS, wanted, reduction="none")
    losses: Tensor = SOFTNESS * pointing + (animacy * animacy_weights).sum(1)
    return losses


def train(student: Student, examples: dict[str, list[Example]], taught: Lessons, rate: float, epochs: int) -> None:
    chance, tune, validation = random.Random(0), examples["tune"], examples["validation"]
    per_epoch = len(taught.examples) + REPEATS * len(tune) + RENAMED + STACKED + PREFACED
    step = optimiser(student, rate, epochs * (per_epoch // BATCH + 2))
    for epoch in range(epochs):
        student.train()
        made = renamed(tune, RENAMED, chance), stacked(tune, STACKED, chance), prefaced(tune, PREFACED, chance)
        labelled = [*tune * REPEATS, *chain(*made)]
        labelled_tokens = parsed(labelled)
        plan = [(each, batch) for each in (taught.examples, labelled) for batch in batches(each, BATCH, chance)]
        for source, batch in chance.sample(plan, len(plan)):
            if source is labelled:
                logits = student([labelled_tokens[at] for at in batch])
                step(label_losses(logits, [labelled[at] for at in batch]).mean())
            else:
                logits = student([taught.tokens[at] for at in batch])
                step(lesson_losses(logits, [taught.answers[at] for at in batch]).mean())
        print(f"student, epoch {epoch + 1}: {accuracy(student.eval(), validation, parsed(validation))}", flush=True)


def from_the_teacher(examples: dict[str, list[Example]]) -> Student:
    tune = examples["tune"]
    teacher = train_teacher([*tune, *prefaced(tune, 300, random.Random(0))], examples["validation"])
    given = tune + examples["unlabelled"]
    counts = Counter(word for example in given for word in {text.lower() for text in example.texts})
    common = {word for word, count in counts.items() if count > 2}
    words = sorted(common | {word for word in teacher.tokenizer.vocab if word.isascii() and word.isalpha()})
    shown = given + list(spliced(tune, 200_000, random.Random(0)))
    taught = Lessons(shown, parsed(shown), answers(teacher, shown))
    student = Student.new(words, teacher.describe(words), set(chain(*taught.tokens)))
    train(student, examples, taught, rate=3e-3, epochs=8)
    return student


def from_earlier_weights(examples: dict[str, list[Example]], path: Path) -> Student:
    """The network's own answers are its lessons, so that it keeps what the teacher taught it."""
    shown = examples["unlabelled"] + list(spliced(examples["tune"], 40_000, random.Random(0)))
    tokens = parsed(shown)
    student = Student.loaded(path, set(chain(*tokens)))
    train(student, examples, Lessons(shown, tokens, answers(student.eval(), shown, tokens)), rate=1e-3, epochs=1)
    return student


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--start", type=Path, help="weights to go on from, in place of the teacher")
    args = parser.parse_args()
    examples = read_examples(args.prompts)
    torch.manual_seed(0)
    student = from_earlier_weights(examples, args.start) if args.start else from_the_teacher(examples)
    np.savez_compressed(WEIGHTS, **student.arrays())


if __name__ == "__main__":
    main()
