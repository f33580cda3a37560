"""The network of core/prompt/network.py in torch, to be trained and then written out as arrays."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
import torch
from epig.core.prompt.network import MAX_READ, NEVER, START, Token, known_form, may_be_subject, traits_of
from torch import Tensor, nn
from torch.nn import functional

WIDTH, DEPTH = 64, 4
KNOWN = 192  # principal components kept of the teacher's description of a word
FORGETTING = 0.06  # the share of words that are read by their traits alone, as unknown words will be
DROPOUT = 0.1


class Student(nn.Module):
    def __init__(self, words: list[str], known: Tensor, word_rows: nn.Module, tokens: set[Token]) -> None:
        super().__init__()
        self.words = {word: row for row, word in enumerate(words)}
        self.traits = {name: row for row, name in enumerate(sorted(set().union(*map(traits_of, {START, *tokens}))))}
        self.known, self.word_rows = known, word_rows
        self.trait_rows = nn.Parameter(0.1 * torch.randn(len(self.traits), WIDTH))
        self.places = nn.Parameter(torch.zeros(MAX_READ + 1, WIDTH))
        self.near = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH * 3 // 2) for _ in range(DEPTH))
        self.mix = nn.ModuleList(nn.Linear(WIDTH * 3 // 2, WIDTH, bias=False) for _ in range(DEPTH))
        self.output = nn.Linear(WIDTH, 2, bias=False)
        self.look_up = cache(self._look_up)

    @classmethod
    def new(cls, words: list[str], described: Tensor, tokens: set[Token]) -> Student:
        """A word's row is a map of the teacher's description, so that a word which no example holds gets one too."""
        components, strengths, _ = torch.pca_lowrank(described, KNOWN, niter=4)
        known = components * strengths.sqrt()
        word_rows = nn.Sequential(nn.Linear(KNOWN, 2 * KNOWN), nn.ReLU(), nn.Linear(2 * KNOWN, WIDTH))
        return cls(words, known / known.std(), word_rows, tokens)

    @classmethod
    @torch.no_grad()
    def loaded(cls, path: Path, tokens: set[Token]) -> Student:
        """The network in a file. Its words' rows stay as they are, and a trait that it lacks starts at zero."""
        arrays = dict(np.load(path))
        names = arrays.pop("names").tobytes().decode("utf-8").split("\n")
        stored = {name: torch.from_numpy(array) for name, array in arrays.items()}
        rows = dict(zip(names, stored["table"] * stored["scales"][:, None], strict=True))
        words = [name for name in names if " " not in name or name == START[0]]
        student = cls(words, torch.stack([rows[word] for word in words]), nn.Identity(), tokens)
        student.trait_rows.copy_(torch.stack([rows.get(name, torch.zeros(WIDTH)) for name in student.traits]))
        student.places.copy_(stored["places"])
        student.output.weight.copy_(stored["output"].T)
        for at, (near, mix) in enumerate(zip(student.near, student.mix, strict=True)):
            near.load_state_dict({"weight": stored["near"][at].T, "bias": stored["near_bias"][at]})
            mix.load_state_dict({"weight": stored["mix"][at].T})
        return student

    def _look_up(self, token: Token) -> np.ndarray:
        """Whether the text may be chosen, its word's row, and its traits' rows. -1 stands for none."""
        text = token[0]
        rows = [self.traits[name] for name in traits_of(token) if name in self.traits]
        word = self.words.get(known_form(text, self.words), -1)
        return np.array([may_be_subject(text), word, *rows, *[-1] * (20 - len(rows))])

    def forward(self, readings: list[list[Token]]) -> tuple[Tensor, Tensor]:
        texts = {text: at for at, text in enumerate(dict.fromkeys([START, *(t for each in readings for t in each)]))}
        length = max(map(len, readings))
        tokens = torch.tensor([[0, *map(texts.get, each), *[-1] * (length - len(each))] for each in readings])
        facts = torch.from_numpy(np.array([self.look_up(text) for text in texts]))
        allowed, words, traits = facts[:, 0] > 0, facts[:, 1], facts[:, 2:]
        remembered = (words >= 0) & ~(allowed & (torch.rand(len(words)) < FORGETTING * self.training))
        trait_vectors = functional.embedding(traits.clamp(min=0), self.trait_rows) * (traits >= 0)[..., None]
        vectors = self.word_rows(self.known[words]) * remembered[:, None] + trait_vectors.sum(1)
        present = (tokens >= 0)[..., None]
        state = functional.dropout(functional.embedding(tokens.clamp(min=0), vectors), DROPOUT, self.training)
        state = (state + self.places[: length + 1]) * present
        for near, mix in zip(self.near, self.mix, strict=True):
            padded = functional.pad(state, (0, 0, 1, 1))
            seen = near(torch.cat([padded[:, :-2], state, padded[:, 2:]], 2)).relu() * present
            own, before, after = seen.split([WIDTH, WIDTH // 4, WIDTH // 4], 2)
            state = state + mix(torch.cat([own, before.cummax(1)[0], after.flip(1).cummax(1)[0].flip(1)], 2)) * present
        subject, animate = self.output(state).unbind(-1)
        return subject.masked_fill(~allowed[tokens] | (tokens < 0), NEVER), animate

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """What core/prompt/network.py loads. The rows take a byte a number."""
        table = torch.cat([self.word_rows(self.known), self.trait_rows])
        scales = table.abs().amax(1) / 127
        near, mix = (cast(list[nn.Linear], list(layers)) for layers in (self.near, self.mix))
        tensors = {
            "table": (table / scales[:, None]).round().to(torch.int8),
            "scales": scales,
            "places": self.places,
            "near": torch.stack([layer.weight.T for layer in near]),
            "near_bias": torch.stack([layer.bias for layer in near]),
            "mix": torch.stack([layer.weight.T for layer in mix]),
            "output": self.output.weight.T,
        }
        names = np.frombuffer("\n".join([*self.words, *self.traits]).encode("utf-8"), np.uint8)
        return {"names": names} | {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}
