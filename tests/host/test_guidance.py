"""Emotion Guidance over HTTP, judged by the latents that the stock samplers make of it."""

import numpy as np
import pytest
from safetensors.numpy import load
from server import ComfyError, node

PLAIN = "a goat on a roof"
ENRICHED = "a sad goat on a roof, " + "weak gray light, drained colors, " * 12  # two of CLIP's chunks, to one
OTHER = "a furious goat on a roof, harsh side light"
SIDE, STEPS = 128, 4


class Studio:
    """Samples conditionings on one model, sampler and cfg. Each is a link, which `add` makes."""

    def __init__(self, comfy, model="sdxl", sampler="KSampler", cfg=1):
        self.comfy, self.sampler, self.cfg = comfy, sampler, cfg
        loader = node("TinyCheckpoint", ckpt_name="tiny") if model == "sdxl" else node("TinyQwenImage")
        self.graph = {"model": loader}
        self.plain, self.enriched, self.other, self.negative = (
            self.add("CLIPTextEncode", clip=["model", 1], text=text) for text in (PLAIN, ENRICHED, OTHER, "")
        )

    def add(self, class_type, **inputs):
        key = str(len(self.graph))
        self.graph[key] = node(class_type, **inputs)
        return [key, 0]

    def guided(self, strength, start=0, **inputs):
        inputs = {"plain": self.plain, "enriched": self.enriched} | inputs
        return self.add("EPIG_EmotionGuidance", strength=strength, start=start, **inputs)

    def half(self, side, size=SIDE):
        """A mask of the "left" or "right" half."""
        black = self.add("SolidMask", value=0, width=size, height=size)
        white = self.add("SolidMask", value=1, width=size // 2, height=size)
        x = 0 if side == "left" else size // 2
        return self.add("MaskComposite", destination=black, source=white, x=x, y=0, operation="add")

    def _sampled(self, positive):
        model, empty = ["model", 0], self.add("EmptyLatentImage", width=SIDE, height=SIDE, batch_size=1)
        guiding = {"model": model, "positive": positive, "negative": self.negative, "cfg": self.cfg}
        schedule = {"scheduler": "simple", "steps": STEPS, "denoise": 1}
        if self.sampler == "KSampler":
            return self.add("KSampler", latent_image=empty, seed=1, sampler_name="euler", **guiding, **schedule)
        return self.add(
            "SamplerCustomAdvanced",
            noise=self.add("RandomNoise", noise_seed=1),
            guider=self.add("CFGGuider", **guiding),
            sampler=self.add("KSamplerSelect", sampler_name="euler"),
            sigmas=self.add("BasicScheduler", model=model, **schedule),
            latent_image=empty,
        )

    def latents(self, *positives):
        saves = [self.add("SaveLatent", samples=self._sampled(each), filename_prefix="guided") for each in positives]
        outputs = self.comfy.run(self.graph)["outputs"]
        return [load(self.comfy.view(file))["latent_tensor"] for key, _ in saves for file in outputs[key]["latents"]]


def change(latent, other, half=None):
    columns = {"left": slice(None, SIDE // 16), "right": slice(SIDE // 16, None), None: slice(None)}[half]
    return float(np.abs(latent - other)[..., columns].mean())


@pytest.fixture(
    params=[
        (model, sampler, cfg)
        for model in ("sdxl", "language model")
        for sampler in ("KSampler", "SamplerCustomAdvanced")
        for cfg in (1, 4)
    ],
    ids=lambda setup: "-".join(map(str, setup)),
)
def every_studio(comfy, request):
    return Studio(comfy, *request.param)


def test_strength_moves_the_latent_in_order_from_plain_through_enriched(every_studio):
    studio = every_studio
    strengths = (-0.5, 0, 0.1, 0.25, 0.5, 1, 1.5)
    plain, enriched, *path = studio.latents(studio.plain, studio.enriched, *map(studio.guided, strengths))
    assert np.array_equal(path[strengths.index(0)], plain)
    assert np.array_equal(path[strengths.index(1)], enriched)

    direction = enriched - plain
    along = [float(np.vdot(latent - plain, direction) / np.vdot(direction, direction)) for latent in path]
    assert along == pytest.approx(strengths, rel=0.2)
    away = [change(latent, plain) for latent in path[1:]]
    assert away == sorted(set(away))


def test_a_mask_and_a_start_hold_the_emotion_back(every_studio):
    studio = every_studio
    masked = studio.guided(1, mask=studio.half("left"))
    plain, masked, *starts = studio.latents(studio.plain, masked, *(studio.guided(1, start) for start in (0, 0.5, 1)))
    assert change(masked, plain, "left") >= 5 * change(masked, plain, "right")
    assert change(starts[0], plain) > change(starts[1], plain) > 0
    assert np.array_equal(starts[2], plain)


@pytest.mark.parametrize("model", ["sdxl", "language model"])
def test_a_step_exactly_on_the_start_is_the_first_guided_one(comfy, model):
    studio = Studio(comfy, model)
    before, on, after = studio.latents(*(studio.guided(1, start) for start in (0.4, 0.5, 0.6)))
    assert np.array_equal(on, before) and not np.array_equal(on, after)


def test_chained_nodes_give_two_regions_their_own_emotions(comfy):
    studio = Studio(comfy)
    left = studio.guided(1, mask=studio.half("left"))
    both = studio.guided(1, plain=left, enriched=studio.other, mask=studio.half("right", size=32))
    sad, furious, both = studio.latents(studio.enriched, studio.other, both)
    assert change(both, furious, "left") >= 5 * change(both, sad, "left")
    assert change(both, sad, "right") >= 5 * change(both, furious, "right")


def test_a_combined_prompt_does_not_count_double(comfy):
    studio = Studio(comfy)
    twice = studio.add("ConditioningCombine", conditioning_1=studio.plain, conditioning_2=studio.plain)
    single, double = studio.latents(studio.guided(2), studio.guided(2, plain=twice))
    assert change(single, double) < 1e-3 * np.abs(single).mean()


def test_areas_are_kept_and_bear_exaggeration(comfy):
    studio = Studio(comfy, cfg=4)
    area = studio.add("ConditioningSetArea", conditioning=studio.other, width=64, height=SIDE, x=0, y=0, strength=1)
    plain, enriched = (
        studio.add("ConditioningCombine", conditioning_1=whole, conditioning_2=area)
        for whole in (studio.plain, studio.enriched)
    )
    faint, double = (studio.guided(strength, plain=plain, enriched=enriched) for strength in (0.01, 2))
    without, plain, enriched, faint, double = studio.latents(studio.plain, plain, enriched, faint, double)
    assert change(faint, plain) < 0.1 * change(without, plain)
    assert change(double, plain) < 4 * change(enriched, plain)


def test_reference_latents_are_kept(comfy):
    studio = Studio(comfy, "language model")
    reference = studio._sampled(studio.other)
    plain, enriched = (
        studio.add("ReferenceLatent", conditioning=text, latent=reference) for text in (studio.plain, studio.enriched)
    )
    without, first, last, middle = studio.latents(
        studio.guided(0.5), plain, enriched, studio.guided(0.5, plain=plain, enriched=enriched)
    )
    assert change(middle, (first + last) / 2) < 0.1 * change(middle, without)


def test_lists_give_a_labelled_result_for_each_prompt_and_strength(comfy):
    studio = Studio(comfy)

    def listed(*links):
        return studio.add("CreateList", **{f"inputs.input{number}": link for number, link in enumerate(links)})

    strengths = listed(*(studio.add("PrimitiveFloat", value=value) for value in (0, 0.5, 1)))
    guided = studio.guided(strengths, enriched=listed(studio.enriched, studio.other))
    labels, _ = studio.add("PreviewAny", source=[guided[0], 1])
    plain, sad, furious, *results = studio.latents(studio.plain, studio.enriched, studio.other, guided)
    assert [change(results[place], alone) for place, alone in [(0, plain), (2, sad), (3, plain), (5, furious)]] == [
        0
    ] * 4
    assert comfy.run(studio.graph)["outputs"][labels]["text"] == ["strength 0", "strength 0.5", "strength 1"] * 2

    uneven = studio.guided(0.5, plain=listed(*[studio.plain] * 3), enriched=listed(studio.enriched, studio.other))
    with pytest.raises(ComfyError, match="3 plain prompts for 2 enriched"):
        studio.latents(uneven)
