"""The paper's benchmark as a plan. The node and the command line both start here."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

from ...errors import EpigError
from ..comfy.graph import Json, Loader, Sampling, Workflow, checkpoint_name, text_to_image
from ..emotion import PROTOTYPES
from ..enrich import enrich
from ..prompt.insertion import insert
from ..prompt.roles import Roles, decompose_many
from ..runs.plan import Plan, group_jobs
from ..runs.prompt_file import read_prompt_rows
from .expansions import load_expansions

K = 3
NAIVE_WORDS = {"joy": "joyful", "calm": "calm", "sadness": "sad", "anxiety": "anxious"}
QUICK_PROMPTS, QUICK_SEEDS = 2, 1
ABLATION_PROMPTS, ABLATION_SEEDS, ABLATION_KS = 3, 2, (1, 2, 3, 4, 5)
MAX_ROWS = 1_000_000


@dataclass(frozen=True)
class Design:
    """What is compared. The defaults are the paper's design, on the pack's pool and expansions."""

    prompts: Sequence[str] = ()
    seeds: int = 5
    llm: bool = True
    visual: bool = False
    ablation: bool = False
    quick: bool = False
    lexicon: Path | None = None
    expansions: Path | None = None
    clip_model: str = "ViT-B/32"


def paper_prompts() -> list[str]:
    return Path(__file__).with_name("paper_prompts.txt").read_text(encoding="utf-8").splitlines()


def read_prompts(path: Path) -> list[str]:
    """A text file with a prompt on each line, or a table with a `prompt` column."""
    prompts = _distinct(row["prompt"] for row in read_prompt_rows(path, ["prompt|prompts|base_prompt"]))
    if not prompts:
        raise EpigError(f"{path.name} holds no prompts. Write one on each line.")
    return prompts


def plan_benchmark(design: Design, loader: Loader, sampling: Sampling) -> tuple[Plan, Workflow]:
    prompts = _distinct(design.prompts) or paper_prompts()
    seeds = range(design.seeds)
    if design.quick:
        prompts, seeds = prompts[:QUICK_PROMPTS], seeds[:QUICK_SEEDS]
    methods = ["standard", "naive", *["llm"] * design.llm, "epig", *["visual"] * design.visual]
    count = len(prompts) * len(PROTOTYPES) * len(methods) * len(seeds)
    if not 0 < count <= MAX_ROWS:
        raise EpigError(f"This benchmark would have {count} rows. Choose prompts and seeds for 1 to {MAX_ROWS}.")

    workflow = text_to_image(loader, sampling, design.clip_model)
    rows = _rows(design, decompose_many(prompts), methods, seeds)
    jobs = group_jobs(
        ({name: row[name] for name in ("text", "seed", "prompt")}, {"id": number, **row})
        for number, row in enumerate(rows, start=1)
    )
    settings = {
        "checkpoint": checkpoint_name(loader),
        **asdict(sampling),
        "lexicon": design.lexicon.name if design.lexicon else "built-in",
        "lexicon_sha256": hashlib.sha256(design.lexicon.read_bytes()).hexdigest() if design.lexicon else None,
        "expansions": (design.expansions.name if design.expansions else "built-in") if design.llm else None,
        "clip_model": design.clip_model,
        "prompts": prompts,
        "emotions": list(PROTOTYPES),
        "methods": methods,
        "seeds": list(seeds),
        "k": K,
        "ablation": design.ablation,
        "quick": design.quick,
    }
    return Plan("benchmark", settings, asdict(workflow), jobs), workflow


def _distinct(prompts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, prompts))))


def _rows(design: Design, scenes: Sequence[Roles], methods: Sequence[str], seeds: range) -> Iterator[Json]:
    prompts = [scene.prompt for scene in scenes]
    expansions = load_expansions(design.expansions, prompts, PROTOTYPES) if design.llm else {}

    def text(scene: Roles, emotion: str, method: str, k: int | None) -> str:
        if method == "standard":
            return scene.prompt
        if method == "llm":
            return expansions[scene.prompt, emotion]
        if method == "naive":
            word = (NAIVE_WORDS[emotion],)
            return (insert(scene, subject_words=word) if scene.head else insert(scene, phrases=word)).text
        strategy = "paper" if method == "epig" else "visual"
        return enrich(scene.prompt, emotion, strategy=strategy, k=k, lexicon=design.lexicon).enriched

    parts = [("main", scenes, [(method, K if method == "epig" else None) for method in methods], seeds)]
    if design.ablation:
        parts.append(
            ("ablation", scenes[:ABLATION_PROMPTS], [("epig", k) for k in ABLATION_KS], seeds[:ABLATION_SEEDS])
        )
    for part, part_scenes, variants, part_seeds in parts:
        for scene, (emotion, target), (method, k) in product(part_scenes, PROTOTYPES.items(), variants):
            labels = {
                "part": part,
                "prompt": scene.prompt,
                "emotion": emotion,
                "target_valence": target.valence,
                "target_arousal": target.arousal,
                "method": method,
                "k": k,
                "text": text(scene, emotion, method, k),
                "animate": scene.animate,
            }
            yield from ({**labels, "seed": seed} for seed in part_seeds)
