"""What the paper published, and how a run departs from what it did."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..design import BUILT_IN, paper_prompts
from ..expansions import escape_parentheses

PUBLISHED: dict[str, Any] = json.loads(Path(__file__).with_name("published.json").read_text(encoding="utf-8"))

# True of any run, whatever its settings.
STANDING = (
    "The pictures come from ComfyUI, and the paper's settings are those of diffusers. The same seed gives "
    "other pixels there, so only means over many pictures can be compared.",
    "The paper's guidance scale of 0.0 means no guidance, which in ComfyUI is cfg 1.0. "
    "Its sampling is taken to be euler_ancestral with the simple scheduler.",
    "diffusers cuts a prompt at 75 tokens, and ComfyUI reads it whole. That matters for the LLM baseline: "
    "13 of the 44 expansions in the authors' file are longer, though none of this pack's is.",
    "The paper does not give the scale of its scorer's softmax. CLIP's own scale of 100 is used, "
    "which fits the published standard deviations.",
    "The paper shows the naive baseline's word for two emotions only, “joyful” and “sad”. "
    "“Calm” and “anxious” are this pack's choices.",
    "This pack's parser finds each prompt's subject and decides whether it is animate, and a "
    "blocklist keeps sexual words, slurs and words for self-harm out of the descriptors.",
    "The calibrated scorer, the constant line, the correlations and the intervals are additions.",
)

_SETTING_NAMES = {
    "sampler": "The sampler",
    "scheduler": "The scheduler",
    "steps": "The number of steps",
    "cfg": "cfg",
    "width": "The width",
    "height": "The height",
    "clip_model": "The CLIP model",
    "k": "The number of descriptors, k,",
}
# In any folder, as "SDXL/sd_xl_turbo_1.0.safetensors", but alone: further files, such as a LoRA, follow commas.
_TURBO = re.compile(r"([^,]*[\\/])?sd_xl_turbo_1\.0(_fp16)?\.safetensors")
_LISTED = 10  # items that a sentence spells out


def differences(settings: Mapping[str, Any], methods: Sequence[str]) -> list[str]:
    """The departures that come from a run's settings, given the methods that it has rows of."""
    return [*_setup(settings), *_design(settings), *_words(settings, methods)]


def weighted_expansions(frame: pd.DataFrame) -> list[str]:
    """The departure of a run that EPIG 0.1.0 rendered, which did not escape the expansions' parentheses."""
    texts = frame.loc[frame["method"] == "llm", "text"].unique()
    weighted = sum(text != escape_parentheses(text) for text in texts)
    if not weighted:
        return []
    return [
        f"ComfyUI read the parentheses in {weighted} of the {len(texts)} LLM expansions as weights, where diffusers "
        "reads them as text. Run the benchmark again, and they are escaped."
    ]


def _setup(settings: Mapping[str, Any]) -> Iterator[str]:
    paper = PUBLISHED["settings"]
    checkpoint = settings.get("checkpoint", "not recorded")
    if not _TURBO.fullmatch(checkpoint):
        yield f"The checkpoint is {checkpoint}; the paper used SDXL-Turbo ({paper['checkpoint']})."
    for name, subject in _SETTING_NAMES.items():
        value = settings.get(name, "not recorded")
        if value != paper[name]:
            yield f"{subject} is {value}; the paper's is {paper[name]}."


def _design(settings: Mapping[str, Any]) -> Iterator[str]:
    design = {**PUBLISHED["settings"], "prompts": paper_prompts()}
    for name in ("prompts", "emotions", "methods", "seeds"):
        ours, paper = settings.get(name, ()), design[name]
        added = [item for item in ours if item not in paper]
        absent = [item for item in paper if item not in ours]
        if len(absent) == len(paper):
            yield f"None of the paper's {len(paper)} {name} is used."
        elif absent:
            yield f"Left out of the paper's {len(paper)} {name}: {_some(absent)}."
        if added:
            yield f"{name.capitalize()} that the paper does not have: {_some(added)}."
    if settings.get("ablation"):
        yield "The paper does not name its ablation's three prompts, so these may be others."


def _words(settings: Mapping[str, Any], methods: Sequence[str]) -> Iterator[str]:
    lexicon, expansions = (settings.get(name) or BUILT_IN for name in ("lexicon", "expansions"))
    if {"epig", "visual"} & set(methods):
        source = "this pack's model-labelled pool" if lexicon == BUILT_IN else f"the file {lexicon}"
        yield (
            f"Descriptors are chosen with {source}. The paper used NRC VAD with the authors' role "
            "flags; on the file that they released, its algorithm inserts no word for any of the "
            "four emotions."
        )
        if lexicon != BUILT_IN:
            yield (
                "A file that has no column of roles, such as NRC VAD itself, only re-rates those of this pack's "
                "words that it lists. The descriptors are then still this pack's, and no nearer the paper's."
            )
    if "llm" in methods:
        source = (
            "were written by a model for this pack, in the manner of the paper's Table 2"
            if expansions == BUILT_IN
            else f"come from the file {expansions}"
        )
        yield (
            f"The LLM expansions {source}. The paper's came from a BeautifulPrompt-style model, "
            "and its released file lacks one of the ten scenes."
        )


def _some(items: Sequence[object]) -> str:
    named = ", ".join(f"“{item}”" if isinstance(item, str) else str(item) for item in items[:_LISTED])
    return f"{named} and {len(items) - _LISTED} more" if len(items) > _LISTED else named
