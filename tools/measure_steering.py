"""Measures steering on the text-side proxy, beside the two fixed baselines and the paper strategy.

Swing is the mean read-out for an axis's two high prototypes minus that for its two low ones. Content is the cosine
between the enriched and the bare prompt. Nothing here says what a generated picture would show.
"""

import argparse
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from epig import enrich
from epig.core import sweep
from epig.core.benchmark.design import NAIVE_WORDS
from epig.core.emotion import PROTOTYPES, Target
from epig.core.prompt.insertion import insert
from epig.core.prompt.roles import decompose
from epig.core.scoring.models import MODELS
from epig.core.scoring.proxy import embed_texts, read_out
from epig.tables.reading import read_table
from numpy.typing import NDArray
from scipy.stats import spearmanr

Method = Callable[[str, Target], str]

# The nearest three among the adjectives that the paper's released lexicon flags as subject-centric.
AUTHORS = {
    "joy": ["comical", "ecstatic", "fascinated"],
    "calm": ["sober", "musing", "tolerant"],
    "sadness": ["weary", "discouraged", "down"],
    "anxiety": ["flabbergasted", "shocked", "raving"],
}
METHODS: dict[str, Method] = {
    "Naive insertion": lambda prompt, target: insert(decompose(prompt), [NAIVE_WORDS[target.label]]).text,
    "Algorithm 1, authors' lexicon": lambda prompt, target: insert(decompose(prompt), AUTHORS[target.label]).text,
    "`paper`, pack's pool": lambda prompt, target: enrich(prompt, target, "paper").enriched,
    "`visual`": lambda prompt, target: enrich(prompt, target).enriched,
}
INTENSITIES = [thirds / 3 for thirds in range(7)]


def draw_prompts(files: Sequence[Path], half: str, count: int) -> list[str]:
    """Equal numbers from each file, half with an animate subject and half without. A hash splits the two halves."""
    prompts: list[str] = []
    for file in files:
        hashed = {
            hashlib.sha256(row["prompt"].encode()).digest(): row["prompt"] for row in read_table(file, ["prompt"])
        }
        wanted = {True: count // len(files) // 2, False: count // len(files) // 2}
        for digest, prompt in sorted(hashed.items(), reverse=half == "report"):
            if digest[-1] % 2 == (half == "report") and (roles := decompose(prompt)).head and wanted[roles.animate]:
                wanted[roles.animate] -= 1
                prompts.append(prompt)
            if not any(wanted.values()):
                break
    return prompts


def measure(method: Method, prompts: Sequence[str], targets: Sequence[Target], model: str) -> NDArray[np.float64]:
    """For each prompt and target: the change in valence, the change in arousal, and the content."""
    bare = embed_texts(prompts, model)[:, None]
    texts = [method(prompt, target) for prompt in prompts for target in targets]
    enriched = embed_texts(texts, model).reshape(len(prompts), len(targets), -1)
    return np.dstack([read_out(enriched, model) - read_out(bare, model), (enriched * bare).sum(axis=2)])


def swing(measured: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each prompt's swing on both axes, from measurements at the four prototypes."""
    signs = np.sign([(target.valence - 0.5, target.arousal - 0.5) for target in PROTOTYPES.values()])
    return np.array((measured[..., :2] * signs).sum(axis=1) / 2)


def report_swing(prompts: Sequence[str], model: str) -> None:
    print("| Method | Valence swing | Arousal swing | Content |\n|---|---|---|---|")
    swings = []
    for name, method in METHODS.items():
        measured = measure(method, prompts, list(PROTOTYPES.values()), model)
        swings.append(swing(measured).mean(axis=0))
        print(f"| {name} | {swings[-1][0]:.3f} | {swings[-1][1]:.3f} | {measured[..., 2].mean():.3f} |")
    ratios = swings[-1] / np.maximum(swings[0], swings[1])
    print(f"| `visual` ÷ better fixed baseline | {ratios[0]:.2f}× | {ratios[1]:.2f}× | |")


def report_grid(prompts: Sequence[str], model: str) -> None:
    targets = sweep.grid(5)
    measured = measure(METHODS["`visual`"], prompts, targets, model)
    for axis, name in enumerate(("valence", "arousal")):
        wanted = [getattr(target, name) for target in targets]
        mean = np.mean([spearmanr(wanted, row[:, axis]).statistic for row in measured])
        print(f"5×5 grid, mean rank correlation per prompt, {name}: {mean:.3f}")


def report_intensity(prompts: Sequence[str], model: str) -> None:
    print("| Intensity | Valence swing | Arousal swing | Content |\n|---|---|---|---|")
    for intensity in INTENSITIES:

        def method(prompt: str, target: Target, intensity: float = intensity) -> str:
            return enrich(prompt, target, intensity=intensity).enriched

        measured = measure(method, prompts, list(PROTOTYPES.values()), model)
        valence, arousal = swing(measured).mean(axis=0)
        print(f"| {intensity:.2f} | {valence:.3f} | {arousal:.3f} | {measured[..., 2].mean():.3f} |")


def main() -> None:
    reports = {"swing": report_swing, "grid": report_grid, "intensity": report_intensity}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="tables with a prompt column")
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--only", nargs="+", default=list(reports), choices=list(reports))
    args = parser.parse_args()
    prompts = draw_prompts(args.files, args.half, args.count)
    for model in args.models:
        for name in args.only:
            print(f"\n{model}, {len(prompts)} prompts")
            reports[name](prompts, model)


if __name__ == "__main__":
    main()
