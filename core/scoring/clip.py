"""Loading a backbone, and embedding pixels and texts with it."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...errors import EpigError, needs
from .models import DEFAULT_MODEL, Model, model_named

with needs("open_clip_torch"):
    import numpy as np
    import open_clip
    import torch
    from numpy.typing import NDArray
    from safetensors import SafetensorError
    from safetensors.torch import load_file

from .products import fastest_product, float32_product
from .towers import Tower, image_tower, text_tower
from .weights import Watcher, find_file

Matrix = NDArray[np.float32]
Tokenizer = Callable[[list[str]], torch.Tensor]  # to ids of shape (text, token), cut or padded to the model's length

_TEXT_CHARACTERS = 4000  # more than a model's tokens can span
_TEXT_BATCH = 64
_REMEMBERED_TEXTS = 256


class Clip:
    """A backbone. It computes on whichever device `network` has been moved to.

    On a CPU it runs towers.py, which is faster than open_clip there. Elsewhere it runs open_clip's own code.
    """

    def __init__(
        self, model: Model, folders: Sequence[Path], half: bool = False, watcher: Watcher | None = None
    ) -> None:
        """Find the files, in `folders` first, and map the weights into memory. `half` is float16, for a GPU."""
        self.model = model
        self.half = half
        self.network = _read_network(model, find_file(model, model.weights, folders, watcher))
        self._tokenize: Tokenizer = open_clip.tokenize
        if model.tokenizer:
            self._tokenize = _read_tokenizer(model, find_file(model, model.tokenizer, folders, watcher))
        if half:
            for name, parameter in self.network.named_parameters():
                if "blocks." in name and parameter.ndim == 2:
                    parameter.data = parameter.data.half()
        self._towers: dict[tuple[str, bool], Tower] = {}
        # Batch after batch shares a prompt, and the paper's anchors. This takes a tuple of texts.
        self.embed_remembered = lru_cache(_REMEMBERED_TEXTS)(self.embed_texts)

    @property
    def device(self) -> torch.device:
        return torch.device(next(self.network.parameters()).device)

    @torch.inference_mode()
    def embed_pixels(self, pixels: NDArray[np.uint8], exact: bool = True) -> Matrix:
        """Unit embeddings of RGB bytes of shape (picture, 224, 224, 3). Unless `exact`, a CPU may round more."""
        mean, deviation = (255 * torch.tensor(each).to(self.device) for each in (self.model.mean, self.model.deviation))
        normalised = torch.from_numpy(pixels).to(self.device).float().sub_(mean).div_(deviation)
        return self._encode("image", normalised, exact)

    @torch.inference_mode()
    def embed_texts(self, texts: Sequence[str], exact: bool = True) -> Matrix:
        """Unit embeddings of texts, each cut to the tokens that the model reads."""
        cleaned = [" ".join(text.split())[:_TEXT_CHARACTERS] for text in texts]
        order = np.argsort([len(text) for text in cleaned])  # a batch of like lengths has little padding
        batches = []
        for start in range(0, len(texts), _TEXT_BATCH):
            tokens = self._tokenize([cleaned[row] for row in order[start : start + _TEXT_BATCH]])
            batches.append(self._encode("text", tokens.to(self.device), exact))
        return np.concatenate(batches)[np.argsort(order)]

    def _encode(self, kind: str, inputs: torch.Tensor, exact: bool) -> Matrix:
        if self.half or self.device.type != "cpu":
            encoded = self._by_open_clip(kind, inputs)
        else:
            encoded = self._tower(kind, exact)(inputs)
        embeddings = torch.nn.functional.normalize(encoded.float().cpu())
        if not embeddings.isfinite().all():
            raise EpigError(
                f"CLIP {self.model.name} gave NaN on {self.device}. Use full precision (--fp32-text-enc for "
                "ComfyUI, --device cpu for epig score). If that fails too, download the weights again."
            )
        return embeddings.numpy()

    def _by_open_clip(self, kind: str, inputs: torch.Tensor) -> Any:
        with torch.autocast(self.device.type, torch.float16) if self.half else nullcontext():
            if kind == "text":
                return self.network.encode_text(inputs)
            return self.network.encode_image(inputs.permute(0, 3, 1, 2))

    def _tower(self, kind: str, exact: bool) -> Tower:
        if (kind, exact) not in self._towers:
            product = float32_product if exact else fastest_product()
            tower = text_tower(self.network, product) if kind == "text" else image_tower(self.network.visual, product)
            self._towers[kind, exact] = tower
        return self._towers[kind, exact]


def load_clip(model: str = DEFAULT_MODEL, folder: str | Path | None = None, device: str | None = None) -> Clip:
    """Return the model, loaded once a process, on `device` (default: CUDA if there is one)."""
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    return _load(model_named(model), Path(folder or "~/.cache/epig").expanduser(), device)


@lru_cache(maxsize=2)
def _load(model: Model, folder: Path, device: str) -> Clip:
    try:
        kind = torch.zeros(1, device=device).device.type
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EpigError(f"Cannot compute on the device {device!r}. Use cpu, or a GPU.") from error
    clip = Clip(model, [folder], half=kind != "cpu")
    clip.network.to(device)
    return clip


def _read_network(model: Model, weights: Path) -> Any:
    configuration = open_clip.get_model_config(model.architecture)
    kind = open_clip.CustomTextCLIP if configuration.pop("custom_text", False) else open_clip.CLIP
    with torch.device("meta"):  # no memory, and no random initialisation
        network = kind(**configuration)
    if (mask := getattr(network, "attn_mask", None)) is not None:  # the causal one, which is not in the file
        network.attn_mask = torch.full(mask.shape, -torch.inf).triu(1)
    advice = f"Replace it with the {model.weights.size / 1e6:,.0f} MB file at {model.url(model.weights)}"
    try:
        network.load_state_dict(load_file(weights), assign=True)
    except (SafetensorError, OSError, RuntimeError) as error:
        raise EpigError(f"{weights} is damaged or is not CLIP {model.name}. {advice}") from error
    network.float().requires_grad_(False).eval()
    parameter, total = model.checksum
    if not abs(float(network.get_parameter(parameter).sum()) - total) < 0.01:
        raise EpigError(f"{weights} holds other weights than those of {model.name}. {advice}")
    return network


def _read_tokenizer(model: Model, path: Path) -> Tokenizer:
    """SigLIP's, as open_clip sets it up, but without the seconds that importing transformers takes."""
    with needs("tokenizers"):
        import tokenizers
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # it raises nothing narrower
        raise EpigError(
            f"{path} is damaged. Delete it, or get it again from the repository {model.repository}."
        ) from error
    length = open_clip.get_model_config(model.architecture)["text_cfg"]["context_length"]
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id("</s>"))
    clean = open_clip.tokenizer.get_clean_fn("canonicalize")
    return lambda texts: torch.tensor([tokenizer.encode(clean(text)).ids for text in texts])
