"""A simulation of the search beside best-of-N, on a stand-in for a diffusion model.

    python tools/simulate_search.py oasis/ratings.csv prompts.jsonl ... [--cache FOLDER]

For a prompt and a seed, the stand-in gives the OASIS photograph with the highest 100 × SigLIP cosine plus seeded
Gumbel noise. It is scored as a render would be, and people's ratings of it are known too. It can only choose among
photographs, so nothing here says how a checkpoint responds.
"""

import argparse
import hashlib
import math
import random
import shelve
import tempfile
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from epig import enrich
from epig.core.emotion import PROTOTYPES, Target, named_emotions
from epig.core.pages.wording import counted
from epig.core.scoring.clip import load_clip
from epig.core.scoring.embed import embed_pictures
from epig.core.scoring.heads import Array
from epig.core.scoring.pick import pick
from epig.core.scoring.score import Score
from epig.core.scoring.scorers import DEFAULT_SCORER, SCORERS
from epig.core.search.bias import Bias, waves
from epig.core.search.limits import Limits
from epig.core.search.search import Attempt, Candidate, Measured, Search, next_attempt
from epig.core.search.steering import GAIN, NO_LEAN
from epig.tables.reading import read_table

RENDERER = "SigLIP-B/16"
LONGEST = 20  # words; SigLIP reads 64 tokens, and the cues have to be among them
TRIES = 4


class StandIn:
    def __init__(self, ratings: Path, scorer: str, cache: MutableMapping[str, Array]) -> None:
        table = pd.read_csv(ratings, encoding="utf-8")
        self._files, self._cache = [ratings.parent / file for file in table["file"]], cache
        self._scorer = SCORERS[scorer]
        self._retrieved, self._scored = self._photographs(RENDERER), self._photographs(self._scorer.model)
        self._scores = self._scorer.read(load_clip(self._scorer.model), self._scored, [])
        self.ratings = np.column_stack([(table["valence_mean"] - 1) / 6, (table["arousal_mean"] - 1.5) / 4])

    def cosines(self, texts: Sequence[str]) -> Array:
        """[text, photograph]"""
        return self._texts(texts, RENDERER) @ self._retrieved.T

    def render(self, texts: Sequence[str], seeds: Sequence[int]) -> list[int]:
        """The number of a photograph for each text and seed."""
        logits = 100 * self.cosines(texts)
        noise = [np.random.default_rng(seed).gumbel(size=len(self._files)) for seed in seeds]
        return [int(number) for number in (logits + noise).argmax(axis=1)]

    def measure(self, photograph: int, prompt: str) -> Measured:
        clip_score = self._texts([prompt], self._scorer.model)[0] @ self._scored[photograph]
        return Measured(*(float(value) for value in (*self._scores[photograph], clip_score)))

    def _photographs(self, model: str) -> Array:
        key = f"{model} {hashlib.sha256(repr([file.name for file in self._files]).encode()).hexdigest()}"
        if key not in self._cache:
            batches = embed_pictures(load_clip(model), self._files)
            self._cache[key] = np.vstack([batch.embeddings["frame"] for batch in batches])
        return self._cache[key]

    def _texts(self, texts: Sequence[str], model: str) -> Array:
        if new := [text for text in dict.fromkeys(texts) if f"{model} {text}" not in self._cache]:
            for text, embedding in zip(new, load_clip(model).embed_texts(new, exact=False), strict=True):
                self._cache[f"{model} {text}"] = embedding
        return np.stack([self._cache[f"{model} {text}"] for text in texts])


@dataclass(frozen=True)
class Job:
    prompt: str
    seed: int
    search: Search
    photographs: tuple[int, ...] = ()  # one for each try


Rule = Callable[[Search], Attempt | None]


def same_words(search: Search) -> Attempt:
    """Best-of-N: only the seed changes."""
    return Attempt(len(search.tries) + 1, NO_LEAN, search.target, search.intensity, search.variation)


def other_cues(search: Search) -> Attempt:
    """Best-of-N over variations too, which still learns nothing from a miss."""
    return replace(same_words(search), variation=len(search.tries))


def plain_step(search: Search) -> Attempt:
    """The aim moves by a share of the miss, and the seed changes."""
    if not search.tries:
        return same_words(search)
    last, target = search.tries[-1], search.target
    moves = zip((last.attempt.aim.valence, last.attempt.aim.arousal), (target.valence, target.arousal), strict=True)
    aim = [aimed + GAIN * (wanted - got) for (aimed, wanted), got in zip(moves, last.measured, strict=True)]
    valence, arousal = (min(max(value, 0), 1) for value in aim)
    return replace(same_words(search), aim=Target(valence, arousal))


def try_again(jobs: Sequence[Job], rule: Rule, stand_in: StandIn) -> list[Job]:
    attempts = [rule(job.search) or same_words(job.search) for job in jobs]
    pairs = list(zip(jobs, attempts, strict=True))
    texts = [
        enrich(job.prompt, each.aim, intensity=each.intensity, variation=each.variation).enriched for job, each in pairs
    ]
    photographs = stand_in.render(texts, [attempt.seed(job.seed) for job, attempt in pairs])
    return [
        replace(
            job,
            search=job.search.after(attempt, [stand_in.measure(photograph, job.prompt)]),
            photographs=(*job.photographs, photograph),
        )
        for (job, attempt), photograph in zip(pairs, photographs, strict=True)
    ]


def run(jobs: Sequence[Job], rule: Rule, tries: int, stand_in: StandIn, learns: bool = False) -> list[Job]:
    """Every job with all its tries. If it `learns`, first tries go in waves, as those of `epig batch` do."""
    bias, begun = Bias(), list[Job]()
    for wave in waves(jobs) if learns else [jobs]:
        leaning = [replace(job, search=replace(job.search, lean=bias.lean_for(job.search.target))) for job in wave]
        for job in try_again(leaning, rule, stand_in):
            bias.learn(job.search)
            begun.append(job)
    for _ in range(tries - 1):
        begun = try_again(begun, rule, stand_in)
    return begun


def as_the_search_does(search: Search) -> Candidate:
    return search.best


def as_the_picker_does(search: Search) -> Candidate:
    """Image Picker trades CLIPScore against distance, and so keeps more pictures that have lost the prompt."""
    scores = [Score(0, *each.pictures[0]) for each in search.tries]
    return search.candidates[pick(scores, target=search.target)[0].index]


def outcome(job: Job, limits: Limits, choose: Callable[[Search], Candidate], stand_in: StandIn) -> tuple[float, ...]:
    """Had it run within these limits: the renders, and the kept picture's two distances and CLIPScore."""
    search = replace(job.search, limits=limits, tries=())
    while next_attempt(search):
        search = replace(search, tries=job.search.tries[: len(search.tries) + 1])
    best, target = choose(search), search.target
    by_people = math.dist(stand_in.ratings[job.photographs[best.number - 1]], (target.valence, target.arousal))
    return len(search.tries), best.distance, by_people, best.clip_score


def draw_jobs(files: Sequence[Path], count: int, targets: str, seed: int) -> list[Job]:
    """Short prompts, equally from each file, each with a target and a seed of its own."""
    chance = random.Random(seed)
    prompts: list[str] = []
    for file in files:
        short = {row["prompt"] for row in read_table(file, ["prompt"]) if 3 <= len(row["prompt"].split()) <= LONGEST}
        prompts += chance.sample(sorted(short), count // len(files))
    chance.shuffle(prompts)
    choices = {
        "prototypes": list(PROTOTYPES.values()),
        "names": list(named_emotions().values()),
        "points": [Target(valence / 10, arousal / 10) for valence in range(1, 10, 2) for arousal in range(1, 10, 2)],
    }[targets]
    return [Job(text, chance.randrange(2**32), Search(chance.choice(choices), Limits(TRIES, 0))) for text in prompts]


def report(jobs: Sequence[Job], stand_in: StandIn) -> None:
    plain, searched = run(jobs, same_words, 8, stand_in), run(jobs, next_attempt, TRIES, stand_in, learns=True)
    four, eight = Limits(TRIES, 0), Limits(8, 0)
    lines = [
        *((f"Best of {tries}", plain, Limits(tries, 0)) for tries in (8, 6, 4, 1)),
        ("Best of 4, each with other cues", run(jobs, other_cues, TRIES, stand_in), four),
        (f"A plain step of {GAIN}, 4 tries", run(jobs, plain_step, TRIES, stand_in), four),
        ("Search, 4 tries, nothing carried over", run(jobs, next_attempt, TRIES, stand_in), four),
        *((f"Search, {counted(tries, 'render')}", searched, Limits(tries, 0)) for tries in range(1, TRIES + 1)),
        (f"Search, 4 tries, within {Limits.within}", searched, Limits()),
    ]
    print_table(lines, as_the_search_does, stand_in)
    print("With the picture chosen as Image Picker chooses:")
    print_table([("Best of 8", plain, eight), ("Search, 4 renders", searched, four)], as_the_picker_does, stand_in)


def print_table(
    lines: Sequence[tuple[str, list[Job], Limits]], choose: Callable[[Search], Candidate], stand_in: StandIn
) -> None:
    """Each line is compared with the first, job by job."""
    results = {name: np.array([outcome(job, limits, choose, stand_in) for job in jobs]) for name, jobs, limits in lines}
    print("| Method | Renders | By the scorer | Less best of 8 | By people | Less best of 8 | CLIPScore |")
    print("|---|---|---|---|---|---|---|")
    for name, outcomes in results.items():
        means, gaps = outcomes.mean(axis=0), outcomes - results[lines[0][0]]
        margins = 1.96 * gaps.std(axis=0, ddof=1) / math.sqrt(len(outcomes))
        cells = [f"{means[at]:.3f} | {gaps[:, at].mean():+.3f} ± {margins[at]:.3f}" for at in (1, 2)]
        print(f"| {name} | {means[0]:.1f} | {' | '.join(cells)} | {means[3]:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oasis", type=Path, help="ratings.csv: file, valence_mean and arousal_mean")
    parser.add_argument("prompts", type=Path, nargs="+", help="tables with a prompt column")
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--targets", nargs="+", default=["prototypes"], choices=["prototypes", "names", "points"])
    parser.add_argument("--scorer", default=DEFAULT_SCORER, choices=["expressed", "calibrated"])
    parser.add_argument("--seed", type=int, default=1, help="draws the jobs")
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, shelve.open(str(Path(args.cache or folder, "embeddings"))) as cache:
        stand_in = StandIn(args.oasis, args.scorer, cache)
        for targets in args.targets:
            print(f"\nA simulation of {args.jobs} jobs aimed at {targets}: mean distance from the target, ± 95%")
            report(draw_jobs(args.prompts, args.jobs, targets, args.seed), stand_in)


if __name__ == "__main__":
    main()
