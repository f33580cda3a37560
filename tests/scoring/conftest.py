import numpy as np
import open_clip
import pytest
import torch
from epig.core.scoring.heads import Linear, shipped_heads
from epig.core.scoring.personal import EMBEDDING, Personal, write_scorer
from matplotlib import cbook
from PIL import Image, ImageEnhance, ImageFilter

HUB = "hf-hub:timm/vit_base_patch32_clip_224.openai"


@pytest.fixture(scope="session")
def photo():
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        return Image.open(file).convert("RGB")


@pytest.fixture(scope="session")
def photos(photo):
    """Pictures that need enlarging and shrinking, upright and wide, smooth and noisy."""
    noise = np.random.default_rng(0).integers(0, 256, (333, 777, 3), dtype=np.uint8)
    return [
        photo,
        photo.resize((1024, 1024)),
        photo.crop((0, 100, 512, 301)),
        photo.resize((61, 64)),
        ImageEnhance.Brightness(photo).enhance(0.3),
        photo.filter(ImageFilter.GaussianBlur(6)),
        Image.fromarray(noise),
        Image.new("RGB", (224, 224), "orange"),
    ]


@pytest.fixture(scope="session")
def write_constant_scorer():
    """Writes a scorer file for ViT-B/32 that puts every picture at one place."""

    def write(path, place):
        taste = Linear(np.zeros((2, EMBEDDING.start + 512)), np.array(place))
        write_scorer(path, Personal(shipped_heads("ViT-B/32"), taste), "ViT-B/32")
        return path

    return write


@pytest.fixture(scope="session")
def plain():
    """open_clip used as its README shows: functions that embed images and texts."""
    model, _, preprocess = open_clip.create_model_and_transforms(HUB)
    model.eval().requires_grad_(False)
    return (
        lambda images: model.encode_image(torch.stack([preprocess(each) for each in images]), normalize=True),
        lambda texts: model.encode_text(open_clip.tokenize(texts), normalize=True),
    )
