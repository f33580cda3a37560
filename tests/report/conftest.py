"""Synthetic benchmarks, saved through the real store."""

import io
from itertools import product

import numpy as np
import pytest
from epig.core.benchmark.design import paper_prompts
from epig.core.emotion import PROTOTYPES
from epig.core.runs import plan, store
from PIL import Image

SCENES = paper_prompts()
TARGETS = {name: (target.valence, target.arousal) for name, target in PROTOTYPES.items()}
# The planted effect: how far each method pulls a picture towards its target, in valence and in arousal.
PULL = {"standard": (0, 0), "naive": (0.5, 0.1), "llm": (0.5, 0.1), "epig": (0.3, 0.6), "visual": (0.8, 0.9)}
PAPER_METHODS = ("standard", "naive", "llm", "epig")


def synthetic_rows(prompts=SCENES, targets=TARGETS, methods=PAPER_METHODS, seeds=range(5), ks=()):
    random = np.random.default_rng(7)
    bias = {prompt: random.uniform(0.3, 0.7, 2) for prompt in prompts}
    variants = [("main", method, 3 if method == "epig" else None) for method in methods]
    variants += [("ablation", "epig", k) for k in ks]
    rows = []
    for prompt, (emotion, target), (part, method, k), seed in product(prompts, targets.items(), variants, seeds):
        pull = np.array(PULL[method]) * (k or 3) / 3
        centre = bias[prompt] + pull * (np.array(target) - bias[prompt])
        paper, calibrated = (np.clip(centre + random.normal(0, noise, 2), 0, 1).tolist() for noise in (0.12, 0.05))
        rows.append(
            {
                "id": len(rows) + 1,
                "part": part,
                "prompt": prompt,
                "emotion": emotion,
                "target_valence": target[0],
                "target_arousal": target[1],
                "method": method,
                "k": k,
                "seed": seed,
                "text": prompt if method == "standard" else f"{prompt}, {method} {emotion} {k}",
                "animate": any(word in prompt.split() for word in ("person", "child", "cat")),
                "clip_score": random.normal(0.3 - 0.02 * pull.mean(), 0.01),
                "paper_valence": paper[0],
                "paper_arousal": paper[1],
                "calibrated_valence": calibrated[0],
                "calibrated_arousal": calibrated[1],
            }
        )
    return rows


def flat_picture(row):
    """A picture whose colour tells which row it belongs to."""
    file = io.BytesIO()
    colour = (round(255 * row["target_valence"]), round(255 * row["target_arousal"]), 50 * [*PULL].index(row["method"]))
    Image.new("RGB", (16, 16), colour).save(file, "PNG")
    return file.getvalue()


def save_run(parent, rows, finished=None, kind="benchmark", picture=flat_picture, **changes):
    settings = {
        "checkpoint": "sd_xl_turbo_1.0_fp16.safetensors",
        "sampler": "euler_ancestral",
        "scheduler": "simple",
        "steps": 6,
        "cfg": 1.0,
        "width": 512,
        "height": 512,
        "lexicon": "built-in",
        "expansions": "built-in",
        "clip_model": "ViT-B/32",
        **{f"{name}s": [*dict.fromkeys(row[name] for row in rows)] for name in ("prompt", "emotion", "method", "seed")},
        "k": 3,
        **changes,
    }
    jobs = plan.group_jobs(({"row": row["id"]}, row) for row in rows)
    with store.open_store(parent, "run", plan.Plan(kind, settings, {}, jobs), {"comfyui": "0.30.0"}) as saving:
        for job in jobs[:finished]:
            saving.save(job, [store.Picture(picture(job.labels[0]), {})])
    return saving.folder


@pytest.fixture(scope="session")
def make_rows():
    return synthetic_rows


@pytest.fixture(scope="session")
def make_run(tmp_path_factory):
    return lambda rows, **options: save_run(tmp_path_factory.mktemp("report"), rows, **options)
