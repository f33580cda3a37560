"""`--loader FILE` keeps what the file's model needs, and nothing of its picture."""

import json

import pytest
from epig import enrich

MODEL, CLIP = ["load", 0], ["load", 1]
CAT = [("a cat", "joy", 7)]
CUSTOM = {
    "noise": ("RandomNoise", {"noise_seed": 1}),
    "pick": ("KSamplerSelect", {"sampler_name": "heun"}),
    "sigmas": ("BetaSamplingScheduler", {"model": MODEL, "steps": 2, "alpha": 0.4, "beta": 0.4}),
    "guider": ("CFGGuider", {"model": MODEL, "positive": ["good", 0], "negative": ["bad", 0], "cfg": 1}),
    "sample": (
        "SamplerCustomAdvanced",
        {"noise": ["noise", 0], "guider": ["guider", 0], "sampler": ["pick", 0], "sigmas": ["sigmas", 0]}
        | {"latent_image": ["empty", 0]},
    ),
}
ZEROED = {"bad": ("ConditioningZeroOut", {"conditioning": ["good", 0]})}
SWITCHED = {
    "on": ("PrimitiveBoolean", {"value": True}),
    "patch": ("ModelSamplingDiscrete", {"model": MODEL, "sampling": "v_prediction", "zsnr": False}),
    "model": ("ComfySwitchNode", {"switch": ["on", 0], "on_false": MODEL, "on_true": ["patch", 0]}),
    "few": ("PrimitiveInt", {"value": 1}),
    "many": ("PrimitiveInt", {"value": 30}),
    "steps": ("ComfySwitchNode", {"switch": ["on", 0], "on_false": ["many", 0], "on_true": ["few", 0]}),
    "sample": {"model": ["model", 0], "steps": ["steps", 0], "scheduler": "karras"},
}
SDXL = {"clip": CLIP, "text_g": "a bottle", "text_l": "glass", "crop_w": 8, "crop_h": 0}
SDXL |= dict.fromkeys(("width", "height", "target_width", "target_height"), 64)
TWO_MODELS = {"model": MODEL, "model_negative": ["patch", 0], "positive": ["good", 0], "negative": ["bad", 0], "cfg": 3}


def built(epig, workflow, *options):
    """The nodes of the graph that a row would queue, by type."""
    result = epig("batch", epig.table(CAT), "--loader", workflow, *options, "--dry-run", "--json")
    assert result.status == 0, result.err
    return {each["class_type"]: each["inputs"] for each in json.loads(result.out)["graph"].values()}


@pytest.mark.parametrize(
    "nodes",
    [
        SWITCHED,
        CUSTOM,
        CUSTOM | {"pick": ("SamplerEulerAncestral", {"eta": 0.5, "s_noise": 1})},
        CUSTOM | ZEROED | {"patch": SWITCHED["patch"], "guider": ("DualModelGuider", TWO_MODELS)},
        {"good": ("CLIPTextEncodeSDXL", SDXL)},
        {"empty": ("EmptyFlux2LatentImage", {"width": 128, "height": 96, "batch_size": 1})},
    ],
    ids=["switches", "own scheduler", "own sampler", "negative model", "own encoder", "own latent"],
)
def test_a_loader_renders_what_its_whole_workflow_does(epig, comfy, nodes):
    command = ["batch", epig.table(CAT), "--server", comfy.url, "--no-score"]
    whole, cut = (epig(*command, flag, epig.workflow(**nodes)) for flag in ("--workflow", "--loader"))
    assert (whole.status, cut.status) == (0, 0), whole.err + cut.err
    assert epig.pixels(cut.folder) == epig.pixels(whole.folder)


def test_flags_overrule_the_files_sampling_wherever_it_is_given(epig):
    size = {"width": ["size", 0], "height": ["size", 1]}
    nodes = CUSTOM | {
        "size": ("ResolutionSelector", {"megapixels": 1}),
        "empty": ("EmptyFlux2LatentImage", size | {"batch_size": 4}),
        "sigmas": ("Flux2Scheduler", size | {"steps": 20}),
    }
    graph = built(epig, epig.workflow(**nodes), "--steps", "4", "--width", "640", "--cfg", "2", "--sampler", "lcm")
    assert graph["Flux2Scheduler"] == {"steps": 4, "width": 640, "height": 1024}
    assert graph["EmptyFlux2LatentImage"] == {"width": 640, "height": 1024, "batch_size": 1}
    assert (graph["CFGGuider"]["cfg"], graph["KSamplerSelect"]["sampler_name"]) == (2, "lcm")
    assert (graph["RandomNoise"], "ResolutionSelector" in graph) == ({"noise_seed": 7}, False)
    graph = built(epig, epig.workflow(**nodes), "--scheduler", "karras")
    assert (graph["KSampler"]["scheduler"], "Flux2Scheduler" in graph) == ("karras", False)


def test_patches_and_guidance_stay_and_the_rest_is_left_behind(epig):
    workflow = epig.workflow(
        lora=("LoraLoader", {"model": MODEL, "clip": CLIP, "lora_name": "ink.safetensors"}),
        writer=("CLIPLoader", {"clip_name": "llm.safetensors"}),
        write=("TextGenerate", {"clip": ["writer", 0], "prompt": "a bottle"}),
        good={"clip": ["lora", 1], "text": ["write", 0]},
        guide=("FluxGuidance", {"conditioning": ["good", 0], "guidance": 2.5}),
        photo=("LoadImage", {"image": "a.png"}),
        net=("ControlNetApplyAdvanced", {"positive": ["guide", 0], "negative": ["bad", 0], "image": ["photo", 0]}),
        empty=("VAEEncode", {"pixels": ["photo", 0], "vae": ["load", 2]}),
        sample={"model": ["lora", 0], "positive": ["net", 0], "negative": ["net", 1], "denoise": 0.4},
        vae=("VAELoader", {"vae_name": "ae.safetensors"}),
        decode={"vae": ["vae", 0]},
    )
    graph = built(epig, workflow, "--no-score")
    kept = {"TinyCheckpoint", "LoraLoader", "VAELoader", "FluxGuidance", "CLIPTextEncode"}
    assert graph.keys() == kept | {"EmptyLatentImage", "KSampler", "VAEDecode", "PreviewImage"}
    assert graph["KSampler"]["denoise"] == 1
    assert "bottle" not in json.dumps(graph) and "blurry" not in json.dumps(graph)


def test_an_encoder_that_gives_both_sides_and_the_latent(epig):
    inputs = {"clip": CLIP, "prompt": "a bottle", "negative_prompt": "blurry", "width": 64, "height": 64}
    wired = {"positive": ["good", 0], "negative": ["good", 1], "latent_image": ["good", 2]}
    graph = built(epig, epig.workflow(good=("TextEncodeMageFlowEdit", inputs), sample=wired), "--width", "96")
    filled = {"prompt": enrich("a cat", "joy").enriched, "negative_prompt": "", "width": 96, "height": 64}
    assert graph["TextEncodeMageFlowEdit"].items() >= filled.items()
    assert graph.keys().isdisjoint({"CLIPTextEncode", "EmptyLatentImage"})


@pytest.mark.parametrize(("second", "status"), [("tiny", 0), ("refiner", 1)])
def test_a_second_pass_is_left_behind_but_a_second_model_is_refused(epig, second, status):
    wired = {"model": ["other", 0], "positive": ["good", 0], "negative": ["bad", 0], "latent_image": ["sample", 0]}
    nodes = {"other": ("TinyCheckpoint", {"ckpt_name": second}), "again": ("KSampler", wired)}
    workflow = epig.workflow(**nodes, decode={"samples": ["again", 0]})
    result = epig("batch", epig.table(CAT), "--loader", workflow, "--dry-run")
    assert (result.status, "samples with 2 models" in result.err) == (status, bool(status))
