"""A continuous strength of emotion, from the conditionings of the plain and the enriched prompt.

A conditioning is a list of entries, [embedding, options]. ComfyUI's sampler runs the model once for each entry and
takes the mean of the predictions, weighted by each entry's `strength` and `mask`. So these weights mix the two
prompts for any text encoder, and no embedding is touched:

    prediction = (1 − strength · mask) · plain + strength · mask · enriched
"""

from typing import Any

import torch
from torch import Tensor

from ..errors import EpigError

Options = dict[str, Any]
Conditioning = list[list[Any]]

_EARLIER = 1e-4  # The sampler includes both ends of a range, so a step exactly on `start` would be in two.
_TRACE = 1e-20  # of a mask: no weight to speak of, yet not 0


def guide(
    plain: Conditioning, enriched: Conditioning, strength: float, start: float, mask: Tensor | None = None
) -> Conditioning:
    """`start` is the share of the denoising that is left to `plain`. `mask` is (height, width) or a batch of those."""
    if not (abs(strength) < torch.inf and 0 <= start <= 1):
        raise EpigError(
            f"strength is {strength} and start is {start}. Give a finite strength, and a start from 0 to 1."
        )
    if strength == 0 or start == 1:
        return plain
    if strength == 1 and start == 0 and mask is None:
        return enriched
    if any("default" in options for _, options in plain + enriched):
        raise EpigError(
            "The sampler ignores the strength of a default conditioning. Put Cond Set Default Combine after this node."
        )

    # Two prompts that were combined weigh 2, and must not count double against one.
    balance = _total_weight(plain) / _total_weight(enriched)
    if mask is None:
        weakened, added = _scaled(plain, 1 - strength), _scaled(enriched, strength * balance)
    else:
        share = strength * _on_finest_grid(mask, plain + enriched)  # (batch, height, width)
        weakened, added = _masked(plain, 1 - share), _masked(_scaled(enriched, balance), share)
    # The sampler copies an area's first entry, weight and all, to the negative prompt, where it must stay above 0.
    mixed = added + weakened if strength > 1 else weakened + added

    if start <= _EARLIER:
        return mixed
    return _during(plain, 0, start - _EARLIER) + _during(mixed, start - _EARLIER, 1)


def _span(options: Options) -> tuple[float, float]:
    return options.get("start_percent", 0.0), options.get("end_percent", 1.0)


def _total_weight(conditioning: Conditioning) -> float:
    """The sum of the entries' weights, as a mean over the picture and the steps. Areas lie on top and do not count."""
    total = 0.0
    for _, options in conditioning:
        if "area" not in options:
            first, last = _span(options)
            first, last = (
                max(first, options.get("clip_start_percent", 0)),
                min(last, options.get("clip_end_percent", 1)),
            )
            cover = float(options["mask"].float().mean()) * options.get("mask_strength", 1) if "mask" in options else 1
            total += options.get("strength", 1) * cover * max(last - first, 0)
    return total if total > 0 else 1


def _scaled(conditioning: Conditioning, factor: float) -> Conditioning:
    """Entries that would weigh nothing are left out, here and below, since each costs an evaluation."""
    if factor == 0:
        return []
    return [
        [embedding, options | {"strength": options.get("strength", 1.0) * factor}]
        for embedding, options in conditioning
    ]


def _masked(conditioning: Conditioning, weights: Tensor) -> Conditioning:
    entries = []
    for embedding, options in conditioning:
        mask = weights
        if "mask" in options:
            own = _resized(options["mask"], weights.shape[-2:]).to(weights)
            batch = torch.arange(max(len(own), len(weights)))
            # An entry that is cropped to its mask's bounds keeps those bounds.
            trace = _TRACE if options.get("set_area_to_bounds") else 0
            mask = own[batch % len(own)] * (weights[batch % len(weights)] + trace)
        if mask.any():
            entries.append([embedding, options | {"mask": mask}])
    return entries


def _during(conditioning: Conditioning, first: float, last: float) -> Conditioning:
    entries = []
    for embedding, options in conditioning:
        own_first, own_last = _span(options)
        span = {"start_percent": max(first, own_first), "end_percent": min(last, own_last)}
        if span["start_percent"] < span["end_percent"]:
            entries.append([embedding, options | span])
    return entries


def _on_finest_grid(mask: Tensor, conditioning: Conditioning) -> Tensor:
    """The mask at the size of the largest among the entries', so that a small mask blurs none of theirs."""
    sizes = [options["mask"].shape[-2:] for _, options in conditioning if "mask" in options]
    return _resized(mask.clamp(0, 1), max([mask.shape[-2:], *sizes], key=torch.Size.numel))


def _resized(mask: Tensor, size: torch.Size) -> Tensor:
    batch = mask.float().reshape(-1, 1, *mask.shape[-2:])  # (batch, 1, height, width)
    return torch.nn.functional.interpolate(batch, size, mode="bilinear").squeeze(1)
