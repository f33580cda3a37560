"""Bypassing a prompt node, to compare with and without, saves the plain prompt's picture."""

import io
import json

import pytest
from frontend import RAN, template
from PIL import Image
from playwright.sync_api import expect
from server import ROOT, node, tiny

PROMPT, AUGMENTER = "EPIG_EmotionPrompt", "EPIG_RoleAwareAugmenter"
DECOMPOSER, SELECTOR = "EPIG_PromptDecomposer", "EPIG_VADDescriptorSelector"


def saved_picture(server, outputs):
    (image,) = (image for output in outputs.values() for image in output.get("images", []) if image["type"] == "output")
    return Image.open(io.BytesIO(server.view(image)))


def plain_picture(server, text):
    """What quick_start's sampler makes of this text at cfg 4, with no EPIG node before it."""
    graph = template("quick_start", api=True)
    graph = {key: each for key, each in graph.items() if not each["class_type"].startswith("EPIG_")}
    by_title = {each["_meta"]["title"]: key for key, each in graph.items()}
    graph[by_title["Encode enriched"]]["inputs"]["text"] = text
    graph[by_title["Encode negative"]]["inputs"]["text"] = ""
    graph[by_title["KSampler"]]["inputs"]["cfg"] = 4
    graph["save"] = node("SaveImage", images=[by_title["VAE Decode"], 0], filename_prefix="plain")
    return saved_picture(server, server.run(tiny(graph))["outputs"])


def first_release():
    return json.loads(Image.open(ROOT / "tests/released/0.1.0/saved_by_node.png").text["workflow"])


@pytest.mark.parametrize(
    ("workflow", "bypassed", "typed_in"),
    [(first_release(), PROMPT, PROMPT), (template("five_nodes"), AUGMENTER, DECOMPOSER)],
    ids=["emotion prompt", "augmenter"],
)
def test_the_plain_prompts_picture_is_saved(frontend, workflow, bypassed, typed_in):
    frontend.use("canvas")
    frontend.load(workflow)
    frontend.enter(typed_in, prompt="a {goat|goat} on a roof")
    frontend.enter("KSampler", cfg=4)  # so that a wrong negative would show
    frontend.set_mode(bypassed, "bypassed")
    picture = saved_picture(frontend.server, frontend.run(settle=False)["outputs"])

    assert picture.tobytes() == plain_picture(frontend.server, "a goat on a roof").tobytes()
    assert json.loads(picture.text["epig"])["enriched"] == "a goat on a roof"
    for kept in (json.loads(picture.text["workflow"]), frontend.saved()):
        assert [each["type"] for each in kept["nodes"] if each["mode"] == 4] == [bypassed]
    expect(frontend.page.locator(f"{RAN} .epig-card", has_text="Bypassed")).to_contain_text("a goat on a roof")


def test_lists_still_line_up_and_other_branches_keep_their_words(frontend):
    frontend.use("canvas")
    frontend.load_api(
        {
            "1": node("EPIG_EmotionSweep", steps=2),
            "2": node(DECOMPOSER, prompt="a goat"),
            "3": node(SELECTOR, target=["1", 0], roles=["2", 0]),
            "4": node(AUGMENTER, descriptors=["3", 0]),
            "5": node(AUGMENTER, descriptors=["3", 0]),
            "6": node(PROMPT, prompt=["2", 4], target=["1", 0], subject="not in the prompt"),
            "augmenter": node("PreviewAny", source=["4", 0]),
            "other": node("PreviewAny", source=["5", 0]),
            "prompt": node("PreviewAny", source=["6", 0]),
            "negative": node("PreviewAny", source=["6", 1]),
        }
    )

    def texts(*bypassed):
        for node_type in bypassed:
            frontend.set_mode(node_type, "bypassed")
        outputs = frontend.server.run(frontend.exported())["outputs"]
        return {key: output["text"] for key, output in outputs.items() if "text" in output}

    shown = texts(AUGMENTER, PROMPT)
    assert shown["augmenter"] == shown["prompt"] == ["a goat", "a goat"]
    assert shown["negative"] == ["", ""]
    assert len({"a goat", *shown["other"]}) == 3
    assert texts("EPIG_EmotionSweep", DECOMPOSER, SELECTOR)["other"] == ["a goat"]


def test_guidance_passes_plain_on_and_a_list_settles_its_choices(frontend):
    frontend.use("canvas")
    frontend.load_api(
        {
            "1": node("EPIG_EmotionList", lines="a {goat|pony} in a barn | calm"),
            "2": node("CLIPTextEncode"),
            "3": node("CLIPTextEncode"),
            "4": node("EPIG_EmotionGuidance", enriched=["2", 0], plain=["3", 0]),
            "5": node("KSampler", positive=["4", 0]),
        }
    )
    frontend.set_mode("EPIG_EmotionGuidance", "bypassed")
    exported = frontend.exported()
    assert exported["5"]["inputs"]["positive"] == ["3", 0]
    assert exported["1"]["inputs"]["lines"] in ("a goat in a barn | calm", "a pony in a barn | calm")
