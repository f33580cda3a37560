"""The paper's benchmark as a plan. The node and the command line both start here.

A row is one prompt, emotion, method and seed. Rows with the same text and seed share one render.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

from ...errors import EpigError
from ..comfy.graph import Json, Workflow
from ..comfy.shipped import Loader, Sampling, checkpoint_name, text_to_image
from ..emotion import PROTOTYPES
from ..enrich import enrich
from ..prompt.reading import Reading, read_many
from ..runs.plan import Plan, group_jobs
from ..runs.prompt_file import read_prompt_rows
from ..writing.keywords import insert_words
from .expansions import MissingExpansionsError, Pair, escape_parentheses, load_expansions

K = 3  # descriptors that the paper's method chooses
NAIVE_WORDS = {"joy": "joyful", "calm": "calm", "sadness": "sad", "anxiety": "anxious"}
STRATEGIES = {"epig": "paper", "visual": "visual"}  # of the methods that enrich
QUICK_PROMPTS, QUICK_SEEDS = 2, 1
ABLATION_PROMPTS, ABLATION_SEEDS, ABLATION_KS = 3, 2, (1, 2, 3, 4, 5)
MAX_ROWS = 1_000_000
BUILT_IN = "built-in"
LLM_SKIPPED = (
    "The LLM baseline is skipped: the built-in expansions cover only the paper's ten scenes. "
    "To include it, choose an expansions file for these prompts."
)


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
    expansions = _expansions(design, prompts)
    included = {"standard": True, "naive": True, "llm": bool(expansions), "epig": True, "visual": design.visual}
    methods = [method for method, wanted in included.items() if wanted]
    count = len(prompts) * len(PROTOTYPES) * len(methods) * len(seeds)
    if not 0 < count <= MAX_ROWS:
        raise EpigError(f"This benchmark would have {count} rows. Choose prompts and seeds for 1 to {MAX_ROWS}.")

    scenes = read_many(prompts)
    writer = _Writer(design.lexicon, expansions)
    variants = [(method, K if method == "epig" else None) for method in methods]
    rows = list(writer.rows("main", scenes, variants, seeds))
    if design.ablation:
        variants = [("epig", k) for k in ABLATION_KS]
        rows += writer.rows("ablation", scenes[:ABLATION_PROMPTS], variants, seeds[:ABLATION_SEEDS])
    jobs = group_jobs((_graph_values(row), {"id": number, **row}) for number, row in enumerate(rows, start=1))

    workflow = text_to_image(loader, sampling, design.clip_model)
    settings = {"checkpoint": checkpoint_name(loader), **asdict(sampling), **_settings(design, prompts, methods, seeds)}
    return Plan("benchmark", settings, asdict(workflow), jobs), workflow


def _distinct(prompts: Iterable[str]) -> list[str]:
    stripped = (prompt.strip() for prompt in prompts)
    return list(dict.fromkeys(prompt for prompt in stripped if prompt))


def _expansions(design: Design, prompts: Sequence[str]) -> dict[Pair, str]:
    """The LLM baseline's prompts: all of them or none, since its mean must cover what the others' do."""
    if not design.llm:
        return {}
    try:
        return load_expansions(design.expansions, prompts, PROTOTYPES)
    except MissingExpansionsError:
        if design.expansions:  # Whoever chose a file wants this baseline, and hears which rows it lacks.
            raise
        return {}


@dataclass(frozen=True)
class _Writer:
    """Writes each method's text for a scene and an emotion."""

    lexicon: Path | None
    expansions: Mapping[Pair, str]

    def rows(
        self, part: str, scenes: Sequence[Reading], variants: Sequence[tuple[str, int | None]], seeds: range
    ) -> Iterator[Json]:
        """The rows of the main run or of the ablation. A variant is a method and its k, such as ("epig", 3)."""
        for scene, (emotion, target), (method, k) in product(scenes, PROTOTYPES.items(), variants):
            labels = {
                "part": part,
                "prompt": scene.prompt,
                "emotion": emotion,
                "target_valence": target.valence,
                "target_arousal": target.arousal,
                "method": method,
                "k": k,
                "text": self.text(scene, emotion, method, k),
                "animate": bool(scene.subject and scene.subject.animate),
            }
            for seed in seeds:
                yield {**labels, "seed": seed}

    def text(self, scene: Reading, emotion: str, method: str, k: int | None) -> str:
        if method == "standard":
            return scene.prompt
        if method == "naive":
            return _with_one_word(scene, NAIVE_WORDS[emotion])
        if method == "llm":
            return escape_parentheses(self.expansions[scene.prompt, emotion])
        return enrich(scene.prompt, emotion, strategy=STRATEGIES[method], k=k, lexicon=self.lexicon).enriched


def _with_one_word(scene: Reading, word: str) -> str:
    """Before the subject, as in "a sad child in a park", or as a phrase of its own if there is no subject."""
    insertion = insert_words(scene, adjectives=[word]) if scene.subject else insert_words(scene, phrases=[word])
    return insertion.text


def _graph_values(row: Json) -> Json:
    """What a row sets in the graph: the sampler gets `text` and `seed`, and CLIPScore is taken against `prompt`."""
    return {name: row[name] for name in ("text", "seed", "prompt")}


def _settings(design: Design, prompts: list[str], methods: list[str], seeds: range) -> Json:
    """The design as run.json records it, and as the report reads it back."""
    settings = {
        "lexicon": _file_name(design.lexicon),
        "lexicon_sha256": hashlib.sha256(design.lexicon.read_bytes()).hexdigest() if design.lexicon else None,
        "expansions": _file_name(design.expansions) if "llm" in methods else None,
        "clip_model": design.clip_model,
        "prompts": prompts,
        "emotions": list(PROTOTYPES),
        "methods": methods,
        "seeds": list(seeds),
        "k": K,
        "ablation": design.ablation,
        "quick": design.quick,
    }
    if design.llm and "llm" not in methods:
        return {**settings, "llm_skipped": True}
    return settings


def _file_name(path: Path | None) -> str:
    return path.name if path else BUILT_IN
