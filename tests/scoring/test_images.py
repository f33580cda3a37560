"""Reading and resizing pictures."""

import numpy as np
import open_clip
import pytest
import torch
from epig import EpigError
from epig.core.scoring.images import as_pixels, as_rgb, pictures, with_masks
from epig.core.scoring.resize import central_square, whole_frame
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

PREPROCESS = open_clip.image_transform(224, is_train=False, mean=(0, 0, 0), std=(1, 1, 1))


def seen(source):
    (picture,) = pictures(source)
    return central_square(as_pixels(picture)).astype(int)


@settings(max_examples=20)
@given(st.integers(12, 700), st.integers(12, 700))
@example(1, 1)
@example(224, 225)
@example(1024, 1024)
def test_the_centre_has_open_clips_very_pixels(height, width):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), dtype=np.uint8)
    expected = (PREPROCESS(Image.fromarray(pixels)) * 255).round().permute(1, 2, 0).numpy()
    assert np.array_equal(seen(pixels), expected)


@settings(max_examples=20)
@given(st.integers(1, 900), st.integers(1, 900))
@example(1, 100_000)
def test_the_frame_is_all_of_the_picture(height, width):
    image = Image.radial_gradient("L").convert("RGB").crop((0, 0, 200, 150)).resize((width, height))
    expected = np.array(image.resize((224, 224), Image.Resampling.BICUBIC), int)
    assert abs(whole_frame(as_pixels(image)) - expected).max() <= 2


@pytest.mark.parametrize("turn", [(0, 1, 2), (1, 0, 2)])
def test_a_strip_gives_its_middle(turn):
    """Resized whole, it would take 150 GB."""
    strip = np.zeros((1, 1_000_000, 3), np.uint8)
    strip[:, 499_990:500_010] = (200, 100, 50)
    strip = strip.transpose(turn)
    assert (seen(strip) == (200, 100, 50)).all()


def test_every_byte_survives_being_a_float():
    levels = torch.arange(256, dtype=torch.uint8).reshape(16, 16, 1).expand(-1, -1, 3)
    assert np.array_equal(as_pixels(levels / 255), levels)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", "png"), ("LA", "png"), ("1", "png"), ("P", "gif"), ("RGBA", "png"), ("CMYK", "tif"), ("RGB", "bmp")],
)
def test_a_file_in_any_mode_reads_as_its_rgb_twin(photo, tmp_path, mode, suffix):
    image = photo.convert(mode)
    image.save(path := tmp_path / f"a.{suffix}")
    assert np.array_equal(seen(path), seen(image.convert("RGB")))


@pytest.mark.parametrize(
    ("kind", "peak", "suffix"), [("<u2", 65535, "png"), (">u2", 65535, "tif"), ("i4", 65535, "tif"), ("f4", 1, "tif")]
)
def test_deep_greys_are_scaled_and_not_clipped(photo, tmp_path, kind, peak, suffix):
    grey = np.array(photo.convert("L"))
    deep = (grey * (peak / 255)).astype(kind)
    Image.fromarray(deep).save(path := tmp_path / f"a.{suffix}")
    assert np.array_equal(seen(path), seen(grey))


@pytest.mark.parametrize("peak", [1, 255])
@pytest.mark.parametrize("overshoot", [1.01, 40, np.inf])
def test_one_float_pixel_past_white_does_not_darken_a_tiff(photo, tmp_path, peak, overshoot):
    grey = np.array(photo.convert("L"))
    grey[0, 0] = 255
    deep = (grey * (peak / 255)).astype("f4")
    deep[0, 0] *= overshoot
    Image.fromarray(deep).save(path := tmp_path / "a.tif")
    assert np.array_equal(as_pixels(path)[..., 0], grey)


def test_a_mask_turns_its_area_white_whatever_its_size():
    images, mask = torch.zeros(2, 4, 6, 3), torch.zeros(1, 4, 6)
    mask[..., :3] = 1
    for masked in with_masks(images, mask):
        assert (as_pixels(masked)[:, :3] == 255).all() and (as_pixels(masked)[:, 3:] == 0).all()
    assert all((as_pixels(each) == 0).all() for each in with_masks(images, torch.zeros(1, 64, 64)))
    with pytest.raises(EpigError, match="2 images but 3 masks"):
        list(with_masks(images, torch.zeros(3, 4, 6)))


def test_arrays_of_any_kind_read_alike(photo):
    grey = np.array(photo.convert("L"))
    for twin in (grey[..., None], grey[None, ..., None], grey.astype(np.uint16) * 257, grey.astype(int)):
        assert np.array_equal(seen(twin), seen(grey))
    assert np.array_equal(seen(grey[::-1]), seen(grey[::-1].copy()))


def test_hidden_pixels_do_not_count(photo, tmp_path):
    hidden = photo.copy()
    hidden.putalpha(0)
    Image.new("P", (9, 9)).save(path := tmp_path / "a.png", transparency=0)
    for source in (hidden, np.array(hidden), path):
        assert (seen(source) == 255).all()


@pytest.mark.parametrize(("orientation", "stored"), [(3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")])
@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_exif_rotation_is_honoured(photo, tmp_path, orientation, stored, suffix):
    photo, exif = photo.reduce(4), Image.Exif()
    exif[0x0112] = orientation
    photo.transpose(Image.Transpose[stored]).save(path := tmp_path / f"a.{suffix}", exif=exif, lossless=True)
    assert np.array_equal(seen(path), seen(photo))


def test_a_folder_gives_its_visible_images_in_natural_order(tmp_path):
    for name in ("a10.png", "a9.JPG", "notes.txt", "._a9.png", ".trash/b.png", "sub/c.webp"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in pictures(tmp_path)] == ["a9.JPG", "a10.png", "c.webp"]


def test_linked_folders_are_searched_once_and_loops_end(tmp_path):
    for name in ("renders/own/a.png", "elsewhere/b.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    links = {"renders/far": "elsewhere", "renders/far again": "elsewhere", "renders/near": "renders/own"}
    for link, target in (links | {"elsewhere/back": "renders", "renders/up": "."}).items():
        (tmp_path / link).symlink_to(tmp_path / target, target_is_directory=True)
    found = [path.relative_to(tmp_path).as_posix() for path in pictures(tmp_path / "renders")]
    assert found == ["renders/far/b.png", "renders/own/a.png"]


@pytest.mark.parametrize("name", ["a.HEIC", "a.jxl", "a.nef"])
def test_a_picture_in_a_folder_is_never_passed_over(tmp_path, name):
    Image.new("RGB", (8, 8)).save(tmp_path / "b.tga")
    (tmp_path / name).write_bytes(b"\0\0\0\x18ftypheic")
    if name == "a.nef":
        Image.new("RGB", (8, 8)).save(tmp_path / name, "TIFF")
    unread, read = pictures(tmp_path)
    assert as_rgb(read).size == (8, 8)
    with pytest.raises(EpigError, match=f"{name}: .*Save it as PNG or JPEG"):
        as_rgb(unread)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (torch.zeros(3, 64, 64), "channels last"),
        (np.zeros((0, 5, 3)), "shape"),
        (np.full((4, 4, 3), 200.0), "from 0 to 1"),
        (Image.new("RGB", (0, 0)), "no pixels"),
        (None, "Cannot score NoneType"),
        (b"\x89PNG", "Cannot score bytes"),
        ("", "no such file"),
        (__file__, "not in an image format that EPIG reads"),
    ],
)
def test_what_is_no_image_is_named(source, message):
    with pytest.raises(EpigError, match=message):
        seen(source)


def test_too_many_pixels_are_refused(photo, tmp_path, monkeypatch):
    photo.save(path := tmp_path / "a.jpg")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(EpigError, match="more than 2,000 pixels"):
        as_rgb(path)
