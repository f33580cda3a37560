"""Measures what each descriptor does in CLIP's text space, and stores it in lexicon/pool.csv.

Each descriptor is inserted alone into the probe prompts that suit it. Its shifts are the mean change in the calibrated
head's read-out, and its cost is one minus the mean cosine with the bare prompt. All are averaged over the CLIP models,
so that no single model's quirks choose the words. Run it again after changing the pool or a head.
"""

import argparse
import csv
import hashlib
from pathlib import Path

import numpy as np
from epig.core.prompt.insertion import insert
from epig.core.prompt.roles import Roles, decompose
from epig.core.scoring.clip import Matrix
from epig.core.scoring.models import MODELS
from epig.core.scoring.proxy import embed_texts, read_out
from epig.core.selection.visual import ADJECTIVES
from epig.lexicon import shipped
from epig.lexicon.pool import Descriptor, pack_pool
from epig.lexicon.table import read_table
from tqdm import tqdm

PROBES = Path(__file__).parent / "data" / "probes.csv"
COLUMNS = ("valence_shift", "arousal_shift", "cost")


def probe_texts(descriptor: Descriptor, probes: list[tuple[str, Roles]]) -> dict[int, str]:
    """The descriptor inside each probe that it suits. A phrase suits them all, and takes every second one."""
    if descriptor.is_phrase:
        return {i: insert(roles, phrases=[descriptor.word]).text for i, (_, roles) in list(enumerate(probes))[::2]}
    suited = (i for i, (kind, _) in enumerate(probes) if descriptor.kind in ADJECTIVES[kind])
    return {i: insert(probes[i][1], [descriptor.word]).text for i in suited}


def embed(texts: list[str], model: str, cache: Path | None) -> Matrix:
    if cache is None:
        return embed_texts(texts, model)
    path = cache / f"{hashlib.sha256(repr((model, texts)).encode()).hexdigest()}.npy"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(path, embed_texts(texts, model))
    embeddings: Matrix = np.load(path)
    return embeddings


def measure(model: str, probes: list[tuple[str, Roles]], cache: Path | None) -> list[list[float]]:
    bare = embed([roles.prompt for _, roles in probes], model, cache)
    effects = []
    for descriptor in tqdm(pack_pool().descriptors, desc=model, mininterval=10):
        texts = probe_texts(descriptor, probes)
        before, after = bare[list(texts)], embed(list(texts.values()), model, cache)
        shifts = (read_out(after, model) - read_out(before, model)).mean(axis=0)
        effects.append([*shifts, 1 - (before * after).sum(axis=1).mean()])
    return effects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    args = parser.parse_args()
    probes = [(row["kind"], decompose(row["prompt"])) for row in read_table(PROBES, ["kind", "prompt"])]
    effects = np.mean([measure(model, probes, args.cache) for model in args.models], axis=0)
    rows = shipped.records("pool.csv")
    for row, effect in zip(rows, effects, strict=True):
        row.update({column: f"{value:.4f}" for column, value in zip(COLUMNS, effect, strict=True)})
    with (shipped.FOLDER / "pool.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
