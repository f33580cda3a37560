"""The backbones on offer, by name: the image and text models whose embeddings every scorer reads."""

from dataclasses import dataclass

from ...errors import EpigError

SIDE = 224  # of the square of pixels that each of them takes


@dataclass(frozen=True)
class HubFile:
    name: str
    size: int  # in bytes
    sha256: str


@dataclass(frozen=True)
class Model:
    """A model of open_clip's, as timm publishes it on Hugging Face."""

    name: str
    help: str
    architecture: str  # its configuration's name in open_clip
    repository: str  # under huggingface.co/timm
    revision: str  # the repository's commit that holds these files
    weights: HubFile
    checksum: tuple[str, float]  # a small parameter and its sum, which tell look-alike weights apart at no cost
    width: int  # of an embedding
    batch: int  # pictures encoded at once
    tokenizer: HubFile | None = None  # None for CLIP's, which comes with open_clip
    mean: tuple[float, ...] = (0.48145466, 0.4578275, 0.40821073)  # of red, green and blue, to normalise them by
    deviation: tuple[float, ...] = (0.26862954, 0.26130258, 0.27577711)

    def url(self, file: HubFile) -> str:
        return f"https://huggingface.co/timm/{self.repository}/resolve/main/{file.name}"


def _weights(size: int, sha256: str) -> HubFile:
    return HubFile("open_clip_model.safetensors", size, sha256)


_MODELS = (
    Model(
        name="ViT-B/32",
        help="is the paper's CLIP, and the fastest",
        architecture="ViT-B-32-quickgelu",
        repository="vit_base_patch32_clip_224.openai",
        revision="a6f597a30f7b82c51704746581f9a4e41421e878",
        weights=_weights(605_143_284, "e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31"),
        checksum=("visual.class_embedding", -4.5997),
        width=512,
        batch=16,
    ),
    Model(
        name="ViT-L/14",
        help="agrees best with people on scenes, for 20 times the work",
        architecture="ViT-L-14-quickgelu",
        repository="vit_large_patch14_clip_224.openai",
        revision="18d0535469bb561bf468d76c1d73aa35156c922b",
        weights=_weights(1_710_517_724, "9ce2e8a8ebfff3793d7d375ad6d3c35cb9aebf3de7ace0fc7308accab7cd207e"),
        checksum=("visual.class_embedding", -5.0499),
        width=768,
        batch=4,
    ),
    Model(
        name="SigLIP-B/16",
        help="reads faces best, for 4 times the work",
        architecture="ViT-B-16-SigLIP",
        repository="ViT-B-16-SigLIP",
        revision="41f575766f40e752fdd1383e9565b7f02388c1c4",
        weights=_weights(812_658_408, "81942ea8c09b9e41963357cca5d2682118bf7eb7491c2ae51a28bc4f4f95b194"),
        checksum=("visual.trunk.norm.bias", -25.3763),
        width=768,
        batch=4,
        tokenizer=HubFile(
            "tokenizer.json", 2_422_934, "83051c8005acc696637fe0c62c711ecee4b59083b4cf07ff9ad5f637eb2a3d2a"
        ),
        mean=(0.5, 0.5, 0.5),
        deviation=(0.5, 0.5, 0.5),
    ),
)
MODELS = {model.name: model for model in _MODELS}
DEFAULT_MODEL = "ViT-B/32"
MODELS_HELP = " ".join(f"{model.name} ({model.weights.size / 1e6:,.0f} MB) {model.help}." for model in _MODELS)


def model_named(name: str) -> Model:
    if not isinstance(name, str) or name not in MODELS:
        raise EpigError(f"Unknown CLIP model {name!r}. Choose {' or '.join(MODELS)}.")
    return MODELS[name]
