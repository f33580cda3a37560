"""Measures steering by retrieval, a proxy: it shows that a prompt points the right way, and nothing about pictures.

python tools/measure_steering.py PROMPTS_FOLDER oasis/ratings.csv --cache FOLDER

Each prompt is embedded with SigLIP, and people's ratings of its ten nearest OASIS photographs are averaged. Swing is
the mean for an axis's two high prototypes minus that for its two low ones.
"""

import argparse
import random
import shelve
from collections.abc import Callable
from pathlib import Path

import numpy as np
from epig import enrich
from epig.core.benchmark.design import NAIVE_WORDS
from epig.core.prompt.reading import read
from epig.core.scoring.scorers import DEFAULT_SCORER
from epig.core.writing.keywords import insert_words
from labelled_prompts import read_jsonl
from simulate_search import StandIn

NEAREST = 10
SETS = ("parti", "coco-captions", "diffusiondb")
# The nearest three among the adjectives that the paper's released lexicon flags as subject-centric.
AUTHORS = {
    "joy": ["comical", "ecstatic", "fascinated"],
    "calm": ["sober", "musing", "tolerant"],
    "sadness": ["weary", "discouraged", "down"],
    "anxiety": ["flabbergasted", "shocked", "raving"],
}
METHODS: dict[str, Callable[[str, str], str]] = {
    "Naive insertion": lambda prompt, emotion: insert_words(read(prompt), [NAIVE_WORDS[emotion]]).text,
    "Algorithm 1, authors' lexicon": lambda prompt, emotion: insert_words(read(prompt), AUTHORS[emotion]).text,
    "`visual`": lambda prompt, emotion: enrich(prompt, emotion).enriched,
}


def draw_prompts(folder: Path, count: int) -> list[str]:
    """Equal numbers from each set. SigLIP reads 64 tokens, so none has more than 20 words."""
    chance, drawn = random.Random(0), []
    for name in SETS:
        prompts = sorted({row["prompt"] for row in read_jsonl(folder / f"{name}.jsonl")})
        drawn += chance.sample([prompt for prompt in prompts if len(prompt.split()) <= 20], count // len(SETS))
    return drawn


def swing(method: Callable[[str, str], str], prompts: list[str], stand_in: StandIn) -> tuple[float, float]:
    means = {}
    for emotion in AUTHORS:
        cosines = stand_in.cosines([method(prompt, emotion) for prompt in prompts])
        means[emotion] = stand_in.ratings[np.argsort(-cosines, axis=1)[:, :NEAREST]].mean(axis=(0, 1))
    joy, calm, sadness, anxiety = (means[emotion] for emotion in ("joy", "calm", "sadness", "anxiety"))
    return (joy + calm - sadness - anxiety)[0] / 2, (joy + anxiety - calm - sadness)[1] / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a folder that keeps the embeddings")
    parser.add_argument("--count", type=int, default=60)
    args = parser.parse_args()
    prompts = draw_prompts(args.prompts, args.count)
    with shelve.open(str(args.cache / "embeddings")) as cache:
        stand_in = StandIn(args.ratings, DEFAULT_SCORER, cache)
        swings = {name: swing(method, prompts, stand_in) for name, method in METHODS.items()}
    *baselines, ours = swings.values()
    for name, (valence, arousal) in swings.items():
        print(f"| {name} | {valence:.3f} | {arousal:.3f} |")
    valence, arousal = np.array(ours) / np.max(baselines, axis=0)
    print(f"| `visual` ÷ the better of the first two | {valence:.2f}× | {arousal:.2f}× |")


if __name__ == "__main__":
    main()
