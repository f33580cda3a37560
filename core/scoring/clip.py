"""Loading a CLIP model, and embedding pixels and texts with it."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from ...errors import EpigError, needs
from .models import DEFAULT_MODEL, Model, find_weights, model_named

with needs("open_clip_torch"):
    import numpy as np
    import open_clip
    import torch
    from numpy.typing import NDArray
    from safetensors import SafetensorError
    from safetensors.torch import load_file

from .towers import encode_pixels, encode_tokens

Matrix = NDArray[np.float32]

# The paper's anchors: low and high valence, then low and high arousal.
ANCHORS = (
    "a very negative sad depressing scene",
    "a very positive happy joyful scene",
    "a very low energy calm sleepy scene",
    "a very intense high energy exciting scene",
)
_TEXT_CHARACTERS = 4000  # more than CLIP's 75 tokens can span
_TEXT_WINDOW = 4096  # texts tokenised and sorted by length at once
_BATCH_TOKENS = 2048


class Clip:
    """A CLIP model. It computes on whichever device `network` has been moved to."""

    def __init__(self, model: Model, weights: Path, half: bool = False) -> None:
        """Map the weights into memory; `half` keeps the large matrices in float16, for a GPU.

        That loses nothing, since OpenAI trained and released those matrices in float16.
        """
        self.model = model
        self.half = half
        self.network = _read_network(model, weights)
        self._last_prompt: tuple[str, Matrix] | None = None
        if half:
            for name, parameter in self.network.named_parameters():
                if "resblocks" in name and ".ln_" not in name:
                    parameter.data = parameter.data.half()

    @property
    def device(self) -> torch.device:
        return torch.device(self.network.visual.proj.device)

    def precision(self, exact: bool) -> torch.dtype:
        """The type of the matrix products: bfloat16 is too coarse for the paper's scorer."""
        if self.half:
            return torch.float16
        if not exact and self.device.type == "cpu" and _native_bfloat16():
            return torch.bfloat16
        return torch.float32

    @torch.inference_mode()
    def embed_pixels(self, pixels: torch.Tensor, exact: bool = True) -> Matrix:
        """Unit embeddings of 8-bit pixels of shape (n, 224, 224, 3)."""
        mean = torch.tensor(open_clip.OPENAI_DATASET_MEAN, device=self.device) * 255
        deviation = torch.tensor(open_clip.OPENAI_DATASET_STD, device=self.device) * 255
        normalised = pixels.to(self.device).float().sub_(mean).div_(deviation)
        embeddings = encode_pixels(self.network, normalised, self.precision(exact)).cpu()
        if not embeddings.isfinite().all():
            raise EpigError(
                f"CLIP {self.model.name} gave NaN on {self.device}. Use full precision (--fp32-text-enc for "
                "ComfyUI, --device cpu for epig score). If that fails too, download the weights again."
            )
        return embeddings.numpy()

    @torch.inference_mode()
    def embed_texts(self, texts: Sequence[str], exact: bool = True) -> Matrix:
        """Unit embeddings of texts, each cut to CLIP's 75 tokens."""
        result = np.empty((len(texts), self.network.text_projection.shape[1]), np.float32)
        for start in range(0, len(texts), _TEXT_WINDOW):
            window = texts[start : start + _TEXT_WINDOW]
            tokens = open_clip.tokenize([" ".join(t.split())[:_TEXT_CHARACTERS] for t in window])
            lengths, order = (tokens.argmax(dim=1) + 1).sort(descending=True, stable=True)
            done = 0
            while done < len(window):
                rows = order[done : done + _BATCH_TOKENS // int(lengths[done])]
                batch = tokens[rows].to(self.device)
                embedded = encode_tokens(self.network, batch, self.precision(exact))
                result[start + rows.numpy()] = embedded.cpu().numpy()
                done += len(rows)
        return result

    def embed_prompt(self, prompt: str) -> Matrix:
        """One text's embedding. The last is remembered, since batch after batch shares a prompt."""
        last = self._last_prompt
        if last is None or last[0] != prompt:
            last = self._last_prompt = (prompt, self.embed_texts([prompt])[0])
        return last[1]

    @cached_property
    def anchors(self) -> Matrix:
        return self.embed_texts(ANCHORS)


def load_clip(model: str = DEFAULT_MODEL, folder: str | Path | None = None, device: str | None = None) -> Clip:
    """Return the model, loaded once a process, on `device` (default: CUDA if there is one)."""
    chosen = model_named(model)
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    return _load(chosen, find_weights(chosen, [Path(folder or "~/.cache/epig").expanduser()]), device)


@lru_cache(maxsize=2)
def _load(model: Model, weights: Path, device: str) -> Clip:
    try:
        kind = torch.zeros(1, device=device).device.type
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EpigError(f"Cannot compute on the device {device!r}. Use cpu, or a GPU.") from error
    clip = Clip(model, weights, half=kind != "cpu")
    clip.network.to(device)
    return clip


def _read_network(model: Model, weights: Path) -> Any:
    with torch.device("meta"):  # no memory, and no random initialisation
        network = open_clip.CLIP(**open_clip.get_model_config(model.architecture))
    network.attn_mask = None  # not in the file, and the towers do not use it
    advice = f"Replace it with the {model.size / 1e6:,.0f} MB file at {model.url}"
    try:
        network.load_state_dict(load_file(weights), assign=True)
    except (SafetensorError, OSError, RuntimeError) as error:
        raise EpigError(f"{weights} is damaged or is not CLIP {model.name}. {advice}") from error
    network.float().requires_grad_(False).eval()
    if not abs(float(network.visual.class_embedding.sum()) - model.checksum) < 0.01:
        raise EpigError(f"{weights} holds other weights than OpenAI's {model.name}. {advice}")
    return network


@cache
def _native_bfloat16() -> bool:
    # Older releases of torch cannot say, and then float32 is the safe choice.
    found: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))
