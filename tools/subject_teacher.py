"""A pretrained language model, fine-tuned to point at a prompt's subject. It teaches the small shipped network."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence

import torch
from epig.core.prompt.network import NEVER
from subject_examples import Example, batches
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-mpnet-base-v2"
Logits = tuple[Tensor, Tensor]
"""For each option of each reading: that it is the subject, and that it would be animate."""


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.encoder = AutoModel.from_pretrained(MODEL, attention_probs_dropout_prob=0.0)
        self.encoder.embeddings.requires_grad_(False)
        self.output = nn.Linear(self.encoder.config.hidden_size, 2)

    def states(self, readings: list[list[str]]) -> tuple[Tensor, Tensor]:
        """The state of each option's first word piece, and whether there is such an option."""
        words = [[text[:1] if text[0] == '"' else text.replace("_", "-") for text in texts] for texts in readings]
        pieces = self.tokenizer(
            words, is_split_into_words=True, padding=True, pad_to_multiple_of=4, truncation=True, return_tensors="pt"
        )
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(**pieces).last_hidden_state.float()
        firsts = [{word: at for at, word in reversed([*enumerate(pieces.word_ids(row))])} for row in range(len(words))]
        places = torch.tensor([[0, *(row.get(at, -1) for at in range(max(map(len, words))))] for row in firsts])
        return states.take_along_dim(places.clamp(min=0)[..., None], 1), places >= 0

    def forward(self, readings: list[list[str]]) -> tuple[Tensor, Tensor]:
        states, present = self.states(readings)
        subject, animate = self.output(states).unbind(-1)
        return subject.masked_fill(~present, NEVER), animate

    @torch.no_grad()
    def describe(self, words: list[str]) -> Tensor:
        """What the model knows of each word: its pieces' mean embedding, and its state in a short prompt."""
        table = self.encoder.embeddings.word_embeddings.weight
        plain = torch.stack([table[ids].mean(0) for ids in self.tokenizer(words, add_special_tokens=False).input_ids])
        prompts = [["photo", "of", word] for word in words]
        read = torch.cat([self.states(prompts[at : at + 256])[0][:, 3] for at in range(0, len(words), 256)])
        known = torch.cat([plain.nan_to_num(), read], 1)
        return (known - known.mean(0)) / known.std(0)


def label_losses(logits: Logits, examples: list[Example]) -> Tensor:
    """For each example: any right option is good, and the best is better."""
    subject, animate = logits
    right = torch.zeros_like(subject, dtype=torch.bool)
    for row, example in enumerate(examples):
        right[row, list(example.right)] = True
    chances = subject.log_softmax(1)
    best = chances[range(len(examples)), [example.right[0] for example in examples]]
    wanted = torch.tensor([float(example.animate) for example in examples])[:, None].expand_as(animate)
    animacy = nn.functional.binary_cross_entropy_with_logits(animate, wanted, reduction="none")
    losses = -0.7 * chances.masked_fill(~right, NEVER).logsumexp(1) - 0.3 * best
    return losses + 0.5 * (animacy * right).sum(1) / right.sum(1)


@torch.no_grad()
def answers(finder: nn.Module, examples: list[Example], inputs: Sequence[object] = ()) -> list[Tensor]:
    """For each example, the two logits of each option. The finder reads `inputs`, or else the examples' words."""
    inputs = inputs or [example.texts for example in examples]
    found: dict[int, Tensor] = {}
    for batch in batches(examples, 96, random.Random(0)):
        logits = torch.stack(finder([inputs[at] for at in batch]), -1)
        found |= {at: rows[: len(examples[at].texts) + 1].clone() for at, rows in zip(batch, logits, strict=True)}
    return [found[at] for at in range(len(examples))]


def accuracy(finder: nn.Module, examples: list[Example], inputs: Sequence[object] = ()) -> str:
    nouns = kinds = 0
    for example, logits in zip(examples, answers(finder, examples, inputs), strict=True):
        option = int(logits[:, 0].argmax())
        words = ["", *map(str.lower, example.texts)]
        nouns += words[option] in {words[right] for right in example.right}
        kinds += bool(option and logits[option, 1] > 0) == example.animate
    return f"noun {nouns / len(examples):.1%}, animacy {kinds / len(examples):.1%}"


def optimiser(model: nn.Module, rate: float, steps: int) -> Callable[[Tensor], None]:
    """A function that takes one step down a loss, with a warm-up and a linear decay."""
    weights = [each for each in model.parameters() if each.requires_grad]
    adam = torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        adam, lambda step: min(1, (step + 1) / steps * 15) * (1 - step / steps)
    )

    def step(loss: Tensor) -> None:
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1)
        adam.step()
        schedule.step()
        adam.zero_grad()

    return step


def train_teacher(tune: list[Example], validation: list[Example], epochs: int = 3, size: int = 24) -> Teacher:
    chance, teacher = random.Random(0), Teacher()
    step = optimiser(teacher, 6e-5, epochs * (len(tune) // size + 1))
    for epoch in range(epochs):
        teacher.train()
        # Most of a long prompt is style tags, which take time and teach little.
        cut = [each._replace(texts=each.texts[: max(each.right) + chance.choice((12, 20, 40))]) for each in tune]
        for batch in batches(cut, size, chance):
            examples = [cut[at] for at in batch]
            step(label_losses(teacher([example.texts for example in examples]), examples).mean())
        print(f"teacher, epoch {epoch + 1}: {accuracy(teacher.eval(), validation)}", flush=True)
    return teacher
