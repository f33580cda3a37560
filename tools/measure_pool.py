"""Measures what each descriptor does in CLIP's text space, and stores it in lexicon/pool.csv.

An effect is a descriptor's share of the change in the calibrated head's read-out (two shifts) and of the content lost
(one minus the cosine with the bare prompt), when it is one of three. It is measured in two steps:

1. Each descriptor goes alone into the probe prompts that suit it. Beside two others it does about half as much.
2. Some hold up better in company than others. So the probes are enriched for many targets with the effects so far,
   and a ridge regression on what those prompts really do corrects the effects of the words that were used.

Everything is averaged over the CLIP models, so that no single model's quirks choose the words. Run this again after
changing the pool or a head.
"""

import argparse
import csv
import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from epig import enrich
from epig.core.emotion import Target, named_emotions
from epig.core.prompt.insertion import insert
from epig.core.prompt.roles import decompose
from epig.core.scoring.clip import Matrix
from epig.core.scoring.models import MODELS
from epig.core.scoring.proxy import embed_texts, read_out
from epig.core.selection.catalogue import Floats
from epig.core.selection.visual import ADJECTIVES
from epig.lexicon import shipped
from epig.lexicon.pool import Descriptor, Lexicon, pack_pool
from epig.tables.reading import read_table
from tqdm import tqdm

COLUMNS = ("valence_shift", "arousal_shift", "cost")
SHARE_IN_COMPANY = (0.5, 0.5, 0.7)
ROUNDS = 4
PROMPTS_A_ROUND = 1500
RIDGE = 4.0  # a lone measurement counts as much as this many prompts in company


@dataclass(frozen=True)
class Probes:
    kinds: list[str]
    prompts: list[str]
    cache: Path | None

    def embed(self, texts: list[str], model: str) -> Matrix:
        if self.cache is None:
            return embed_texts(texts, model)
        path = self.cache / f"{hashlib.sha256(repr((model, texts)).encode()).hexdigest()}.npy"
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            np.save(path, embed_texts(texts, model))
        embeddings: Matrix = np.load(path)
        return embeddings

    def changes(self, probes: list[int], texts: list[str], bare: dict[str, Matrix]) -> Floats:
        """For each text, against the probe that it was made from: the two shifts and the content lost."""
        measured = []
        for model, embeddings in bare.items():
            before, after = embeddings[probes], self.embed(texts, model)
            shifts = read_out(after, model) - read_out(before, model)
            measured.append(np.column_stack([shifts, 1 - (before * after).sum(axis=1)]))
        return np.array(np.mean(measured, axis=0))


def alone(descriptor: Descriptor, probes: Probes, bare: dict[str, Matrix]) -> Floats:
    """A phrase suits every probe, and takes each second one."""
    if descriptor.is_phrase:
        suited = list(range(0, len(probes.prompts), 2))
        texts = [insert(decompose(probes.prompts[i]), phrases=[descriptor.word]).text for i in suited]
    else:
        suited = [i for i, kind in enumerate(probes.kinds) if descriptor.kind in ADJECTIVES[kind]]
        texts = [insert(decompose(probes.prompts[i]), [descriptor.word]).text for i in suited]
    return np.array(probes.changes(suited, texts, bare).mean(axis=0) * SHARE_IN_COMPANY)


def in_company(pool: Sequence[Descriptor], first: Floats, probes: Probes, bare: dict[str, Matrix]) -> Floats:
    draw, effects = random.Random(0), first
    named = list(named_emotions().values())
    uses, changes = np.empty((0, len(pool))), np.empty((0, len(COLUMNS)))
    for _ in tqdm(range(ROUNDS), desc="in company"):
        lexicon = Lexicon(tuple(replace(each, effect=(v, a, c)) for each, (v, a, c) in zip(pool, effects, strict=True)))
        drawn = draw.choices(range(len(probes.prompts)), k=PROMPTS_A_ROUND)
        results = [
            enrich(
                probes.prompts[probe],
                draw.choice([draw.choice(named), Target(draw.random(), draw.random())]),
                lexicon=lexicon,
                variation=draw.choice([0, draw.randrange(1000)]),
            )
            for probe in drawn
        ]
        uses = np.vstack([uses, [[each.word in result.descriptors for each in pool] for result in results]])
        changes = np.vstack([changes, probes.changes(drawn, [result.enriched for result in results], bare)])
        effects = first + np.linalg.solve(uses.T @ uses + RIDGE * np.eye(len(pool)), uses.T @ (changes - uses @ first))
    return effects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    listed = list(read_table(Path(__file__).parent / "data" / "probes.csv", ["kind", "prompt"]))
    probes = Probes([row["kind"] for row in listed], [row["prompt"] for row in listed], parser.parse_args().cache)
    bare = {model: probes.embed(probes.prompts, model) for model in MODELS}
    pool = pack_pool().descriptors
    first = np.array([alone(descriptor, probes, bare) for descriptor in tqdm(pool, desc="alone")])
    rows = shipped.records("pool.csv")
    for row, effect in zip(rows, in_company(pool, first, probes, bare), strict=True):
        row.update({column: f"{value:.4f}" for column, value in zip(COLUMNS, effect, strict=True)})
    with (shipped.FOLDER / "pool.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
