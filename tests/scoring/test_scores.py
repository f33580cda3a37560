"""The scores, with the real ViT-B/32 weights."""

import dataclasses
import json
import weakref

import epig
import numpy as np
import pytest
import torch
from epig.core.commands.cli import main
from epig.core.scoring import models, readout, towers
from epig.core.scoring.clip import Clip, load_clip
from epig.core.scoring.score import stream_scores
from PIL import Image

PROMPT = "a portrait of a naval officer"
LONG = "a quiet harbour at dawn where old boats rock gently " * 15
B32 = models.MODELS["ViT-B/32"]


@pytest.fixture(scope="module")
def expected(plain, photos):
    embed_images, embed_texts = plain
    images = embed_images(photos)
    axes = [
        ["a very negative sad depressing scene", "a very positive happy joyful scene"],
        ["a very low energy calm sleepy scene", "a very intense high energy exciting scene"],
    ]
    return {
        "paper": np.stack([(100 * images @ embed_texts(pair).T).softmax(1)[:, 1] for pair in axes], 1),
        "calibrated": readout.load_head().pictures(images),
        "clip_score": (images @ embed_texts([PROMPT])[0]).numpy(),
    }


def plane(scores):
    return np.array([(each.valence, each.arousal) for each in scores])


def tensor(image):
    return torch.from_numpy(np.array(image)) / 255


@pytest.mark.parametrize("convert", [Image.Image.copy, tensor])
@pytest.mark.parametrize(("scorer", "tolerance"), [("paper", 0.001), ("calibrated", 0.02)])
def test_scores_equal_plain_open_clip(photos, expected, scorer, tolerance, convert):
    scores = epig.score([convert(each) for each in photos], PROMPT, "70% joy + 30% calm", scorer)
    assert plane(scores) == pytest.approx(expected[scorer], abs=tolerance)
    assert [each.clip_score for each in scores] == pytest.approx(expected["clip_score"], abs=0.005)
    errors = [(each.valence_error, each.arousal_error) for each in scores]
    assert errors == pytest.approx(abs(plane(scores) - (0.805, 0.585)), abs=1e-4)
    assert [each.image for each in scores] == list(range(len(photos)))


def test_both_readings_are_exact_whichever_scorer_is_chosen(photos, expected):
    scores = list(stream_scores(load_clip(), photos[:3], None, None, "calibrated", both=True))
    for kind in ("paper", "calibrated"):
        readings = [(getattr(each, f"{kind}_valence"), getattr(each, f"{kind}_arousal")) for each in scores]
        assert readings == pytest.approx(expected[kind][:3], abs=0.001)


def test_the_half_precision_used_on_a_gpu_agrees(photos, expected):
    clip = Clip(B32, models.find_weights(B32, []), half=True)
    assert clip.precision(exact=True) == torch.float16
    scores = stream_scores(clip, photos[:2], None, None, "paper")
    assert plane(scores) == pytest.approx(expected["paper"][:2], abs=0.01)


def test_processors_without_onednn_agree(photos, expected, monkeypatch):
    monkeypatch.setattr(towers, "_ONEDNN", False)
    assert plane(epig.score(photos[0], scorer="paper")) == pytest.approx(expected["paper"][:1], abs=0.001)


def test_texts_of_any_length_equal_plain_open_clip(plain):
    texts = ["a cat", LONG, "", "雨の中の猫 🌧", "(a tall knight:1.3),\n dusk!"]
    assert load_clip("ViT-B/32").embed_texts(texts, True) == pytest.approx(plain[1](texts).numpy(), abs=1e-4)


def test_a_long_prompt_is_truncated(photo):
    scores = [epig.score(photo, prompt)[0].clip_score for prompt in (LONG, LONG + "x" * 1_000_000)]
    assert scores[0] == scores[1] > 0


@pytest.mark.parametrize(("model", "width"), [("ViT-B/32", 512), ("ViT-L/14", 768)])
def test_each_model_has_a_small_head_with_its_credit(model, width):
    path = readout.head_path(model)
    assert path.stat().st_size < 20_000
    assert "OASIS" in json.loads(path.read_text(encoding="utf-8"))["credit"]
    assert np.isfinite(readout.load_head(model).pictures(np.eye(width))).all()


def test_arousal_bends_upward_on_both_sides_of_neutral_for_pictures_only():
    head = readout.Head(np.eye(2), np.zeros(2), 0.5, 0.4, np.zeros(2), 0.1)
    embeddings = np.array([(0.1, 0.5), (0.5, 0.5), (0.9, 0.5), (1.5, 0.9)])
    assert head.pictures(embeddings) == pytest.approx(np.array([(0.1, 0.62), (0.5, 0.46), (0.9, 0.62), (1, 1)]))
    assert head.linear(embeddings) == pytest.approx(embeddings)


def test_scores_are_frozen_and_leave_out_what_was_not_asked_for(photo):
    (score,) = epig.score(photo, prompt=" ")
    look = {"brightness", "saturation", "contrast", "warmth"}
    assert set(score.as_dict()) == {"image", "valence", "arousal", "scorer", "model", *look}
    with pytest.raises(dataclasses.FrozenInstanceError):
        score.valence = 0


def test_nan_pixels_score_as_the_black_image_that_is_saved():
    broken, black = epig.score([torch.full((8, 8, 3), torch.nan), torch.zeros(8, 8, 3)], "a cat", "joy")
    assert (broken.valence, broken.arousal) == pytest.approx((black.valence, black.arousal), abs=0.005)
    json.dumps(broken.as_dict(), allow_nan=False)


def test_a_long_stream_is_not_held_in_memory(monkeypatch):
    clip, alive, most = load_clip(), weakref.WeakSet(), []
    monkeypatch.setattr(clip, "embed_pixels", lambda pixels, exact: np.zeros((len(pixels), 512), np.float32))

    def stream():
        for _ in range(100):
            alive.add(frame := torch.zeros(16, 16, 3))
            most.append(len(alive))
            yield frame

    assert [each.image for each in epig.score(stream())] == list(range(100))
    assert max(most) <= 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scorer": "best"}, "calibrated or paper"),
        ({"model": "ViT-H"}, "ViT-B/32 or ViT-L/14"),
        ({"emotion": "sadnes"}, "Did you mean 'sadness'"),
        ({"prompt": ["a", "b"]}, "Give one text"),
        ({"device": "abacus"}, "abacus"),
    ],
)
def test_bad_arguments_are_named(photo, arguments, message):
    with pytest.raises(epig.EpigError, match=message):
        epig.score(photo, **arguments)


def test_damaged_and_foreign_weights_are_refused(tmp_path):
    (tmp_path / "cut").write_bytes(b"<html>")
    with pytest.raises(epig.EpigError, match=r"cut is damaged.*605 MB"):
        Clip(B32, tmp_path / "cut")
    with pytest.raises(epig.EpigError, match="other weights"):
        Clip(dataclasses.replace(B32, checksum=1), models.find_weights(B32, []))


def test_cached_weights_need_no_network_and_a_download_is_announced(monkeypatch, caplog):
    cached, calls = models.find_weights(B32, []), []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *names: calls.append(names) or cached)
    assert (models.find_weights(B32, []), calls) == (cached, [])
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *names: None)
    assert models.find_weights(B32, []) == cached
    assert "605 MB" in caplog.text


def test_the_command_names_unreadable_images_and_scores_the_rest(photo, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    for name in ("10 ō.png", "2.JPG"):
        photo.save(tmp_path / name)
    (tmp_path / "3.png").write_bytes((tmp_path / "10 ō.png").read_bytes()[:5000])
    paths = [str(tmp_path / name) for name in ("gone.png", "", "empty")]
    assert main(["score", *paths, "--prompt", PROMPT, "--emotion", "joy", "--json"]) == 1
    out, err = capsys.readouterr()
    rows = [json.loads(line) for line in out.splitlines()]
    assert [row["image"] for row in rows] == [str(tmp_path / name) for name in ("2.JPG", "10 ō.png")]
    assert {"valence", "arousal", "clip_score", "valence_error", "arousal_error"} <= set(rows[0])
    assert all(cause in err for cause in ("gone.png: there is no such", "3.png: it is damaged", "holds no images"))


def test_the_command_prints_a_table(photo, tmp_path, capsys):
    photo.save(path := tmp_path / "a.png")
    assert main(["score", str(path), "--scorer", "paper"]) == 0
    (score,) = epig.score(path, scorer="paper")
    table = f"valence arousal image {score.valence:.3f} {score.arousal:.3f} {path}"
    assert capsys.readouterr().out.split() == table.split()
