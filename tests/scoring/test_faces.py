"""What `expressed` reads in faces that it was not fitted on, and the SigLIP backbone, with their real weights."""

import epig
import numpy as np
import open_clip
import pytest
import torch
from epig.core.scoring.clip import load_clip
from PIL import Image, ImageDraw

SIGLIP = "SigLIP-B/16"


def face(expression):
    image = Image.new("RGB", (400, 400), "white")
    draw, pen = ImageDraw.Draw(image), {"fill": "black", "width": 10}
    draw.ellipse((30, 30, 370, 370), "peachpuff", "black", 8)
    for x, inward in ((140, 1), (260, -1)):
        if expression == "asleep":
            draw.arc((x - 35, 140, x + 35, 190), 0, 180, **pen)
        elif expression == "laughing":
            draw.arc((x - 35, 130, x + 35, 190), 180, 360, **pen)
        else:
            draw.ellipse((x - 16, 150, x + 16, 186), "black")
            slant = 24 if expression == "raging" else -16
            draw.line((x - 40 * inward, 125 - slant, x + 40 * inward, 125 + slant), **pen)
    if expression == "asleep":
        draw.arc((160, 240, 240, 280), 20, 160, **pen)
    elif expression == "laughing":
        draw.chord((100, 120, 300, 335), 0, 180, "darkred", "black", 8)
        draw.rectangle((115, 235, 285, 255), "white")
    elif expression == "sad":
        draw.arc((140, 260, 260, 340), 200, 340, **pen)
    else:
        draw.chord((115, 215, 285, 435), 180, 360, "darkred", "black", 8)
        draw.rectangle((128, 300, 272, 318), "white")
    return image


@pytest.mark.parametrize("model", ["ViT-B/32", SIGLIP])
def test_four_drawn_faces_lie_well_apart_in_the_right_directions(model):
    laughing, asleep, sad, raging = epig.score(map(face, ("laughing", "asleep", "sad", "raging")), model=model)
    assert min(laughing.valence, asleep.valence) > max(sad.valence, raging.valence) + 0.2
    assert min(laughing.arousal, raging.arousal) > max(asleep.arousal, sad.arousal) + 0.2
    assert raging.valence < 0.3 and raging.arousal > 0.65


@torch.inference_mode()
def test_siglips_towers_equal_open_clips(photo):
    clip, square = load_clip(SIGLIP), photo.resize((224, 224))
    normalise = open_clip.image_transform(224, is_train=False, mean=(0.5,) * 3, std=(0.5,) * 3)
    image = clip.network.encode_image(normalise(square)[None], normalize=True).numpy()
    assert clip.embed_pixels(np.array(square)[None]) == pytest.approx(image, abs=1e-4)
    assert clip.embed_pixels(np.array(square)[None], exact=False) == pytest.approx(image, abs=0.005)

    tokens = torch.tensor([[262, 266, 22057, 3738, *[1] * 60]])  # "a naval officer", padded with the end mark
    text = clip.network.encode_text(tokens, normalize=True).numpy()
    assert clip.embed_texts(["A naval officer!"]) == pytest.approx(text, abs=1e-4)
