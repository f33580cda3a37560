"""The scores, with the real ViT-B/32 weights."""

import dataclasses
import json
import threading
import weakref

import epig
import numpy as np
import pytest
import torch
from epig.core.commands.cli import main
from epig.core.scoring import models, products
from epig.core.scoring.clip import Clip, load_clip
from epig.core.scoring.heads import Calibrated, Linear, heads_path, shipped_heads
from epig.core.scoring.score import stream_scores
from epig.core.scoring.scorers import SCORERS
from PIL import Image, ImageDraw

PROMPT = "a portrait of a naval officer"
LONG = "a quiet harbour at dawn where old boats rock gently " * 15
B32 = models.MODELS["ViT-B/32"]


@pytest.fixture(scope="module")
def expected(plain, photos):
    embed_images, embed_texts = plain
    images = embed_images(photos)
    frames = embed_images([each.resize((224, 224), Image.Resampling.BICUBIC) for each in photos]).numpy()
    text, heads = embed_texts([PROMPT])[0].numpy(), shipped_heads("ViT-B/32")
    axes = [
        ["a very negative sad depressing scene", "a very positive happy joyful scene"],
        ["a very low energy calm sleepy scene", "a very intense high energy exciting scene"],
    ]
    return {
        "paper": np.stack([(100 * images @ embed_texts(pair).T).softmax(1)[:, 1] for pair in axes], 1),
        "calibrated": heads.calibrated((frames + images.numpy()) / 2),
        "expressed": heads.expressed(frames),
        "clip_score": {"paper": images.numpy() @ text, "calibrated": frames @ text, "expressed": frames @ text},
    }


def plane(scores):
    return np.array([(each.valence, each.arousal) for each in scores])


def tensor(image):
    return torch.from_numpy(np.array(image)) / 255


@pytest.mark.parametrize("convert", [Image.Image.copy, tensor])
@pytest.mark.parametrize(("scorer", "tolerance"), [("paper", 0.001), ("calibrated", 0.02), ("expressed", 0.02)])
def test_scores_equal_plain_open_clip(photos, expected, scorer, tolerance, convert):
    scores = epig.score([convert(each) for each in photos], PROMPT, "70% joy + 30% calm", scorer)
    assert plane(scores) == pytest.approx(expected[scorer], abs=tolerance)
    assert [each.clip_score for each in scores] == pytest.approx(expected["clip_score"][scorer], abs=0.005)
    errors = [(each.valence_error, each.arousal_error) for each in scores]
    assert errors == pytest.approx(abs(plane(scores) - (0.805, 0.585)), abs=1e-4)
    assert [each.image for each in scores] == list(range(len(photos)))


def test_every_scorer_reads_alike_whichever_is_chosen(photos, expected):
    scores = list(stream_scores(load_clip(), photos[:3], None, None, SCORERS["calibrated"], every_scorer=True))
    for name, tolerance in (("paper", 0.001), ("calibrated", 0.02), ("expressed", 0.02)):
        readings = [[each.as_dict()[f"{name}_{axis}"] for axis in ("valence", "arousal")] for each in scores]
        assert np.array(readings) == pytest.approx(expected[name][:3], abs=tolerance)


def test_every_scorer_but_the_papers_sees_the_ends_of_a_wide_picture():
    lake = Image.new("RGB", (896, 512), "skyblue")
    ImageDraw.Draw(lake).rectangle((0, 280, 896, 512), "steelblue")
    burning, random = lake.copy(), np.random.default_rng(0)
    for x, y in random.integers(0, (150, 512), (400, 2)):
        for left in (x, 866 - x):
            flame = [(left, y), (left + 30, y), (left + 15, y - 90)]
            ImageDraw.Draw(burning).polygon(flame, (255, int(random.integers(200)), 0))
    before, after = ({name: plane(epig.score(each, scorer=name))[0] for name in SCORERS} for each in (lake, burning))
    assert after["paper"] == pytest.approx(before["paper"])
    assert all(np.linalg.norm(after[name] - before[name]) > 0.03 for name in ("expressed", "calibrated"))


def test_only_the_calling_thread_touches_the_device(photo):
    threads = set()

    class OnDevice(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            threads.add(threading.current_thread())
            result = super().__torch_function__(function, types, args, kwargs)
            return result.as_subclass(torch.Tensor) if function is torch.Tensor.cpu else result

    assert len(epig.score(tensor(photo.reduce(8)).expand(3, -1, -1, -1).as_subclass(OnDevice))) == 3
    assert threads == {threading.current_thread()}


def test_the_half_precision_used_on_a_gpu_agrees(photos, expected):
    clip = Clip(B32, [], half=True)
    assert clip.network.visual.transformer.resblocks[0].mlp.c_fc.weight.dtype == torch.float16
    scores = stream_scores(clip, photos[:2], None, None, SCORERS["paper"])
    assert plane(scores) == pytest.approx(expected["paper"][:2], abs=0.01)


def test_processors_without_onednn_agree(photos, expected, monkeypatch):
    monkeypatch.setattr(products, "_ONEDNN", False)
    assert plane(epig.score(photos[0], scorer="paper")) == pytest.approx(expected["paper"][:1], abs=0.001)


def test_texts_of_any_length_equal_plain_open_clip(plain):
    texts = ["a cat", LONG, "", "雨の中の猫 🌧", "(a tall knight:1.3),\n dusk!"]
    assert load_clip().embed_texts(texts) == pytest.approx(plain[1](texts).numpy(), abs=1e-4)


def test_a_long_prompt_is_truncated(photo):
    scores = [epig.score(photo, prompt)[0].clip_score for prompt in (LONG, LONG + "x" * 1_000_000)]
    assert scores[0] == scores[1] > 0


@pytest.mark.parametrize("model", models.MODELS)
def test_each_model_has_small_heads_with_their_credit(model):
    path, heads = heads_path(model), shipped_heads(model)
    assert path.stat().st_size < 200_000
    assert "OASIS" in json.loads(path.read_text(encoding="utf-8"))["credit"]
    for head in (heads.expressed, heads.calibrated):
        scores = head(np.eye(models.MODELS[model].width))
        assert scores.shape[1] == 2 and 0 <= scores.min() < scores.max() <= 1


def test_arousal_bends_upward_on_both_sides_of_neutral():
    off_neutral, expected = Linear(np.array([[0.4, 0]]), np.array([-0.2])), Linear(np.zeros((1, 2)), np.array([0.04]))
    head = Calibrated(Linear(np.eye(2), np.zeros(2)), off_neutral, expected)
    embeddings = np.array([(0.1, 0.5), (0.5, 0.5), (0.9, 0.5), (1.5, 0.9)])
    assert head(embeddings) == pytest.approx(np.array([(0.1, 0.62), (0.5, 0.46), (0.9, 0.62), (1, 1)]))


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
        ({"scorer": "best"}, "expressed or calibrated or paper, or a scorer file"),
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
    (tmp_path / B32.repository).mkdir()
    (tmp_path / B32.repository / B32.weights.name).write_bytes(b"<html>")
    with pytest.raises(epig.EpigError, match=r"safetensors is damaged.*605 MB"):
        Clip(B32, [tmp_path])
    with pytest.raises(epig.EpigError, match="other weights"):
        Clip(dataclasses.replace(B32, checksum=(B32.checksum[0], 1)), [])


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
