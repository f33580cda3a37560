"""Fit the weights with which core/prompt picks a subject, on the "tune" labels in tools/data.

python tools/fit_subjects.py PROMPTS_FOLDER
"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from epig.core.prompt.evidence import candidates
from epig.core.prompt.segments import read_segments
from epig.core.prompt.subject import count_tag
from epig.core.prompt.syntax import read_syntax
from epig.core.prompt.weights import WEIGHTS
from measure_roles import Label, digest, is_right, read_labels, read_prompts
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

PENALTY = 0.5
FEWEST_USES = 3


class Choice(NamedTuple):
    """The features of each candidate, and the indices of the right ones."""

    options: list[list[str]]
    right: list[int]


def phrase_choice(prompt: str, label: Label) -> Choice | None:
    """The first option is to have no subject. None if no phrase holds a labelled noun."""
    segments = read_segments(prompt, read_syntax(prompt).mask)
    found = [] if count_tag(segments) else list(candidates(segments))
    holding = [
        (at, phrase.clause_index)
        for at, (phrase, _) in enumerate(found, 1)
        if any(is_right(phrase.clause.words[word], label) for word in phrase.content)
    ]
    right = [at for at, clause in holding if clause == holding[0][1]] if label["heads"] else [0]
    return Choice([[], *(features for _, features in found)], right) if found and right else None


def fit(choices: list[Choice]) -> dict[str, float]:
    """A conditional logit with a ridge penalty."""
    uses = Counter(name for choice in choices for name in {name for option in choice.options for name in option})
    columns = {name: at for at, name in enumerate(sorted(name for name in uses if uses[name] >= FEWEST_USES))}
    options = [option for choice in choices for option in choice.options]
    cells = [(row, columns[name]) for row, option in enumerate(options) for name in option if name in columns]
    matrix = csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True))), (len(options), len(columns)))
    owner = np.repeat(np.arange(len(choices)), [len(choice.options) for choice in choices])
    right = np.array([at in choice.right for choice in choices for at in range(len(choice.options))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        total, wanted = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = matrix.T @ (odds / total[owner] - odds * right / wanted[owner])
        return np.log(total / wanted).sum() + PENALTY * weights @ weights, slope + 2 * PENALTY * weights

    fitted = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(columns, fitted, strict=True) if abs(weight) >= 0.05}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    by_hash = {digest(prompt): prompt for _, prompt in read_prompts(parser.parse_args().prompts)}
    labels = read_labels()
    tune = [(label.get("prompt") or by_hash[label["sha256"]], label) for label in labels if label["half"] == "tune"]
    weights = fit([choice for prompt, label in tune if (choice := phrase_choice(prompt, label))])
    WEIGHTS.write_text("".join(f"{name}\t{weight}\n" for name, weight in weights.items()), encoding="utf-8")
    print(f"{len(weights)} weights from {len(tune)} prompts")


if __name__ == "__main__":
    main()
