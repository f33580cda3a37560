"""The scorers and CLIP models on offer, and where a model's weights are found."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import EpigError, needs

SCORERS = ("calibrated", "paper")
WEIGHTS_FILE = "open_clip_model.safetensors"


@dataclass(frozen=True)
class Model:
    """One of OpenAI's CLIP models, as timm publishes it."""

    name: str
    repository: str
    size: int  # of the weights file, in bytes
    checksum: float  # the sum of the class embedding, which tells look-alike weights apart
    batch: int  # images encoded at once

    @property
    def architecture(self) -> str:
        """The name of the model's configuration in open_clip."""
        return self.name.replace("/", "-") + "-quickgelu"

    @property
    def url(self) -> str:
        return f"https://huggingface.co/timm/{self.repository}/resolve/main/{WEIGHTS_FILE}"


MODELS = {
    model.name: model
    for model in (
        Model("ViT-B/32", "vit_base_patch32_clip_224.openai", 605_143_284, -4.5997, 32),
        Model("ViT-L/14", "vit_large_patch14_clip_224.openai", 1_710_517_724, -5.0499, 8),
    )
}
DEFAULT_MODEL = "ViT-B/32"


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise EpigError(f"Unknown CLIP model {name!r}. Choose {' or '.join(MODELS)}.")
    return MODELS[name]


def check_scorer(name: str) -> None:
    if name not in SCORERS:
        raise EpigError(f"Unknown scorer {name!r}. Choose {' or '.join(SCORERS)}.")


def find_weights(model: Model, folders: Sequence[Path]) -> Path:
    """The weights from one of `folders`, else from the hub's cache, else downloaded into that cache."""
    for folder in folders:
        if (own := folder / model.repository / WEIGHTS_FILE).is_file():
            return own
        loose = folder / WEIGHTS_FILE
        if loose.is_file() and loose.stat().st_size == model.size:  # both models use this file name
            return loose

    with needs("huggingface_hub"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository = f"timm/{model.repository}"
    cached = try_to_load_from_cache(repository, WEIGHTS_FILE)
    if isinstance(cached, str):
        return Path(cached)
    what = f"{WEIGHTS_FILE} ({model.size / 1e6:,.0f} MB)"
    logging.getLogger(__name__).warning("EPIG: downloading CLIP %s from Hugging Face, once: %s", model.name, what)
    try:
        return Path(hf_hub_download(repository, WEIGHTS_FILE))
    except Exception as error:  # the hub's failures share no narrower base class
        raise EpigError(
            f"CLIP {model.name} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Get {what} from {model.url} and put it in {folders[0] / model.repository}"
        ) from error
