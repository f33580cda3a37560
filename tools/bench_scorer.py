"""Time the scorer beside open_clip, on batches of float tensors such as ComfyUI passes between nodes.

    python tools/bench_scorer.py [--images FOLDER] [--model ViT-B/32]

The best alternative is open_clip as its README uses it, with the pictures stacked and under autocast: bfloat16 on a
CPU. It has the same backbone and device as EPIG, and the same heads read its embeddings. Models are loaded beforehand,
and the contenders take turns. A second table times the image towers alone, on pixels that are resized already.
"""

import argparse
import copy
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import epig
import numpy as np
import open_clip
import torch
from epig.core.scoring.clip import Clip, load_clip
from epig.core.scoring.files import image_files
from epig.core.scoring.images import as_batch, as_pixels, as_rgb
from epig.core.scoring.models import DEFAULT_MODEL, MODELS
from epig.core.scoring.resize import whole_frame
from epig.core.scoring.score import stream_scores
from epig.core.scoring.scorers import DEFAULT_SCORER, SCORERS
from matplotlib import cbook
from PIL import Image, ImageOps

BATCHES = {1: 4, 8: 16, 32: 32}  # batch size: pictures timed
SIZES = ((512, 512), (1024, 1024), (1216, 832))
Contender = Callable[[Any], object]


class OpenClip:
    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        hub = f"hf-hub:timm/{clip.model.repository}"
        self.model, _, self.preprocess = open_clip.create_model_and_transforms(hub, device=clip.device)
        self.model.eval()

    def embed(self, batch: torch.Tensor, autocast: bool = True) -> Any:
        images = [Image.fromarray((image * 255).clamp(0, 255).byte().numpy()) for image in batch]
        pixels = torch.stack([self.preprocess(image) for image in images]).to(self.clip.device)
        with torch.autocast(self.clip.device.type, enabled=autocast):
            return torch.nn.functional.normalize(self.model.encode_image(pixels).float()).cpu().numpy()

    def score(self, batch: torch.Tensor) -> Any:
        return SCORERS[DEFAULT_SCORER].read(self.clip, self.embed(batch), [])


def ours(scorer: str, model: str, batch: torch.Tensor) -> Any:
    return np.array([(each.valence, each.arousal) for each in epig.score(batch, scorer=scorer, model=model)])


def as_the_node(clip: Clip, batch: torch.Tensor) -> Any:
    return list(stream_scores(clip, batch, None, None, SCORERS[DEFAULT_SCORER], every_scorer=True))


def sample_images(folder: Path | None, size: tuple[int, int]) -> torch.Tensor:
    """Photographs from the folder, or different crops of the one that comes with matplotlib."""
    files = image_files(folder or str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))
    random, count = np.random.default_rng(0), max(BATCHES.values())
    chosen = [files[index] for index in random.choice(len(files), count, replace=len(files) < count)]
    return torch.cat([as_batch(ImageOps.fit(as_rgb(file), size, bleed=random.uniform(0, 0.2))) for file in chosen])


def race(contenders: Mapping[str, Contender], batches: Sequence[Any], args: argparse.Namespace) -> str:
    """Table cells with each contender's best rate, and its ratio to the first one's."""
    clock = time.process_time if args.cpu_time else time.perf_counter
    rates = dict.fromkeys(contenders, 0.0)
    for _ in range(args.rounds):
        for name, contender in contenders.items():
            start = clock()
            for batch in batches:
                contender(batch)
            rates[name] = max(rates[name], sum(map(len, batches)) / (clock() - start))
    first = next(iter(rates.values()))
    return " | ".join(f"{rate:.1f} ({rate / first:.2f}×)" for rate in rates.values())


def print_header(*columns: str) -> None:
    print("\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")


def time_scorers(plain: OpenClip, args: argparse.Namespace) -> None:
    contenders: dict[str, Contender] = {
        "open_clip batched": plain.score,
        f"EPIG {DEFAULT_SCORER}": partial(ours, DEFAULT_SCORER, args.model),
        "EPIG paper (float32)": partial(ours, "paper", args.model),
        "The node (every scorer)": partial(as_the_node, plain.clip),
    }
    print_header("Size", "Batch", *contenders)
    for width, height in SIZES:
        images = sample_images(args.images, (width, height))
        for contender in contenders.values():
            contender(images[:1])  # warm up
        for size, count in BATCHES.items():
            print(f"| {width}×{height} | {size} | {race(contenders, images[:count].split(size), args)} |", flush=True)


def time_towers(plain: OpenClip, images: torch.Tensor, args: argparse.Namespace) -> None:
    """open_clip gets its best case: weights that are in bfloat16 already."""
    pixels = np.stack([whole_frame(as_pixels(image)) for image in images[:16]])
    rounded = copy.deepcopy(plain.model.visual).bfloat16()

    def by_open_clip(tower: Any, dtype: torch.dtype, batch: Any) -> None:
        tower(torch.from_numpy(batch).permute(0, 3, 1, 2).to(dtype) / 255)

    print_header("Tower alone", "Batch", "open_clip", "EPIG")
    for tower, dtype in ((rounded, torch.bfloat16), (plain.model.visual, torch.float32)):
        contenders: dict[str, Contender] = {
            "open_clip": partial(by_open_clip, tower, dtype),
            "EPIG": partial(plain.clip.embed_pixels, exact=dtype == torch.float32),
        }
        for size, count in ((1, 4), (plain.clip.model.batch, plain.clip.model.batch)):
            print(f"| {dtype} | {size} | {race(contenders, np.split(pixels[:count], count // size), args)} |")


def compare_scores(plain: OpenClip, images: torch.Tensor) -> None:
    """On square pictures, whose centre is their whole frame."""
    exact, rounded = plain.embed(images, autocast=False), plain.embed(images)
    print_header("Largest difference from open_clip in float32", "open_clip batched", "EPIG")
    for name, scorer in SCORERS.items():
        wanted = scorer.read(plain.clip, exact, [])
        got = (scorer.read(plain.clip, rounded, []), ours(name, plain.clip.model.name, images))
        print(f"| {name} |", " | ".join(f"{abs(each - wanted).max():.4f}" for each in got), "|")


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--images", type=Path, help="a folder of photographs")
    parser.add_argument("--model", choices=MODELS, default=DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--towers-only", action="store_true", help="skip the first table, which takes the longest")
    args = parser.parse_args()
    plain = OpenClip(load_clip(args.model))
    print(f"{args.model} on {plain.clip.device}, {torch.get_num_threads()} threads. Pictures a second.")
    if not args.towers_only:
        time_scorers(plain, args)
    squares = sample_images(args.images, SIZES[0])
    if plain.clip.device.type == "cpu":
        time_towers(plain, squares, args)
    compare_scores(plain, squares[: 2 * plain.clip.model.batch])


if __name__ == "__main__":
    main()
