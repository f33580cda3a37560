"""Time the scorer beside open_clip, on batches of float tensors such as ComfyUI passes between nodes.

    python tools/bench_scorer.py [--images FOLDER]

The loop is open_clip as its README uses it, an image at a time, with the anchors embedded beforehand. "Batched" is
the same with the images stacked and under autocast. Every contender runs on the same device, with its model loaded.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import epig
import numpy as np
import open_clip
import torch
from epig.core.scoring.clip import ANCHORS, load_clip
from epig.core.scoring.files import image_files
from epig.core.scoring.images import as_batch, as_rgb
from epig.core.scoring.models import DEFAULT_MODEL, MODELS
from epig.core.scoring.readout import load_head, paper_read_out
from matplotlib import cbook
from PIL import Image, ImageOps

BATCHES = {1: 4, 8: 16, 64: 64}  # batch size: images timed
Readings = dict[str, Any]  # scorer: array of (valence, arousal)


class Plain:
    def __init__(self, model: str, device: torch.device) -> None:
        self.name, self.device = model, device
        hub = f"hf-hub:timm/{MODELS[model].repository}"
        self.model, _, self.preprocess = open_clip.create_model_and_transforms(hub, device=device)
        self.model.eval()
        self.anchors = self.model.encode_text(open_clip.tokenize(ANCHORS).to(device), normalize=True).cpu()

    def loop(self, batch: torch.Tensor) -> Readings:
        return self._read(torch.cat([self._embed(self._pixels(image)[None]) for image in batch]))

    def batched(self, batch: torch.Tensor) -> Readings:
        with torch.autocast(self.device.type):
            return self._read(self._embed(torch.stack([self._pixels(image) for image in batch])))

    def _pixels(self, image: torch.Tensor) -> Any:
        return self.preprocess(Image.fromarray((image * 255).clamp(0, 255).byte().numpy()))

    def _embed(self, pixels: torch.Tensor) -> Any:
        return torch.nn.functional.normalize(self.model.encode_image(pixels.to(self.device)).float()).cpu()

    def _read(self, embeddings: torch.Tensor) -> Readings:
        rows = embeddings.numpy()
        return {"calibrated": load_head(self.name).pictures(rows), "paper": paper_read_out(rows, self.anchors.numpy())}


def ours(scorer: str, model: str, batch: torch.Tensor) -> Readings:
    return {scorer: np.array([(each.valence, each.arousal) for each in epig.score(batch, scorer=scorer, model=model)])}


def sample_images(folder: Path | None, side: int) -> torch.Tensor:
    """64 photographs from the folder, or 64 different crops of the one that comes with matplotlib."""
    files = image_files(folder or str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))
    random = np.random.default_rng(0)
    chosen = [files[index] for index in random.choice(len(files), 64, replace=len(files) < 64)]
    crops = (ImageOps.fit(as_rgb(file), (side, side), bleed=random.uniform(0, 0.2)) for file in chosen)
    return torch.cat([as_batch(crop) for crop in crops])


def race(
    contenders: dict[str, Callable[[torch.Tensor], Readings]],
    batches: Sequence[torch.Tensor],
    rounds: int,
    clock: Callable[[], float],
) -> tuple[dict[str, float], dict[tuple[str, str], float]]:
    """Each contender's best rate, taking turns, and its largest differences from the first contender's scores."""
    rates = dict.fromkeys(contenders, 0.0)
    results = {}
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = clock()
            results[name] = [contender(batch) for batch in batches]
            rates[name] = max(rates[name], sum(map(len, batches)) / (clock() - start))
    reference, *others = contenders
    return rates, {
        (name, scorer): max(
            abs(got[scorer] - want[scorer]).max() for got, want in zip(results[name], results[reference], strict=True)
        )
        for name in others
        for scorer in results[name][0]
    }


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--images", type=Path, help="a folder of photographs")
    parser.add_argument("--model", choices=MODELS, default=DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    args = parser.parse_args()
    device = load_clip(args.model).device
    plain = Plain(args.model, device)
    contenders: dict[str, Callable[[torch.Tensor], Readings]] = {
        "open_clip loop": plain.loop,
        "open_clip batched": plain.batched,
        "EPIG calibrated": partial(ours, "calibrated", args.model),
        "EPIG paper": partial(ours, "paper", args.model),
    }
    clock = time.process_time if args.cpu_time else time.perf_counter
    print(f"{args.model} on {device}, {torch.get_num_threads()} threads. Images a second, and the ratio to the loop.\n")
    print("| Side | Batch |", " | ".join(contenders), "|\n" + "|---" * (2 + len(contenders)) + "|")
    worst: dict[tuple[str, str], float] = {}
    for side in (512, 1024):
        images = sample_images(args.images, side)
        race(contenders, [images[:1]], 1, clock)  # warm up
        for size, count in BATCHES.items():
            rates, differences = race(contenders, images[:count].split(size), args.rounds, clock)
            worst = {key: max(value, worst.get(key, 0)) for key, value in differences.items()}
            cells = (f"{rate:.1f} ({rate / rates['open_clip loop']:.1f}×)" for rate in rates.values())
            print(f"| {side} | {size} |", " | ".join(cells), "|", flush=True)
    print("\nLargest difference from the loop's scores:")
    for (name, scorer), value in worst.items():
        print(f"- {name}, {scorer} scores: {value:.4f}")


if __name__ == "__main__":
    main()
