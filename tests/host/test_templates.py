"""Each template's API twin, run over HTTP with the tiny model in place of the checkpoint and the real CLIP."""

import io
import json
import math
import urllib.parse

import pytest
from frontend import TEMPLATES, template
from PIL import Image, ImageChops, ImageStat
from server import CHECKPOINT, PACK_FOLDER, ROOT, ComfyError, node, tiny

PACK = urllib.parse.quote(PACK_FOLDER)


def ids(graph, class_type):
    return [key for key, node in graph.items() if node["class_type"] == class_type]


def inputs(graph, class_type):
    (key,) = ids(graph, class_type)
    return graph[key]["inputs"]


def run(comfy, graph, size=64):
    """The outputs by node type; of two nodes of a type, the later one's."""
    outputs = comfy.run(tiny(graph, size))["outputs"]
    return {node["class_type"]: outputs[key] for key, node in graph.items() if key in outputs}


def picture(comfy, output):
    (image,) = output["images"]
    return Image.open(io.BytesIO(comfy.view(image)))


def difference(one, other):
    return sum(ImageStat.Stat(ImageChops.difference(one, other)).mean)


def test_quick_start_runs_unchanged(comfy):
    graph = template("quick_start", api=True)
    outputs = run(comfy, graph, size=None)

    (card,) = outputs["EPIG_EmotionPrompt"]["epig"]
    assert card["spans"]
    assert "fisherman mending nets" in card["text"]
    image = picture(comfy, outputs["EPIG_SaveImage"])
    assert image.size == (512, 512)
    assert json.loads(image.info["epig"])["enriched"] == card["text"]
    (score,) = outputs["EPIG_CLIPAffectScorer"]["scores"]
    assert score["valence_error"] == pytest.approx(abs(score["valence"] - 0.805), abs=1e-3)
    assert score["arousal_error"] == pytest.approx(abs(score["arousal"] - 0.585), abs=1e-3)
    assert 0 < score["clip_score"] < 0.4


def test_five_nodes_carry_the_mix_to_the_picture(comfy):
    graph = template("five_nodes", api=True)
    sad = run(comfy, graph)
    words = [row[0] for row in sad["EPIG_VADDescriptorSelector"]["epig"][0]["table"]["rows"] if row[1] == "subject"]
    assert words
    assert sad["EPIG_RoleAwareAugmenter"]["epig"][0]["text"].endswith(f" {', '.join(words)} child in a room")
    (score,) = sad["EPIG_CLIPAffectScorer"]["scores"]
    assert score["valence"] == score["paper_valence"]
    assert score["valence_error"] == pytest.approx(abs(score["valence"] - 0.2), abs=1e-3)

    inputs(graph, "EPIG_EmotionMixer").update(joy=1, sadness=0)
    joyful = run(comfy, graph)
    assert picture(comfy, joyful["EPIG_SaveImage"]).tobytes() != picture(comfy, sad["EPIG_SaveImage"]).tobytes()


def test_best_of_n_saves_the_nearest_of_eight(comfy):
    graph = template("best_of_n", api=True)
    inputs(graph, "EPIG_ImagePicker")["clip_weight"] = 0
    graph["all"] = {"class_type": "PreviewImage", "inputs": {"images": [*ids(graph, "VAEDecode"), 0]}}
    outputs = run(comfy, graph)

    scores = outputs["EPIG_CLIPAffectScorer"]["scores"]
    distances = [math.hypot(score["valence_error"], score["arousal_error"]) for score in scores]
    assert len(distances) == 8
    best = outputs["PreviewImage"]["images"][distances.index(min(distances))]
    assert picture(comfy, outputs["EPIG_SaveImage"]).tobytes() == picture(comfy, {"images": [best]}).tobytes()


@pytest.mark.parametrize(("name", "rows"), [("emotion_grid", 3), ("expression_sheet", 2), ("storyboard", 2)])
def test_a_sheet_has_a_prompt_for_each_cell(comfy, name, rows):
    outputs = run(comfy, template(name, api=True))
    prompts = [card["text"] for card in outputs["EPIG_EmotionPrompt"]["epig"]]
    sheet = picture(comfy, outputs["EPIG_SaveImage"])
    assert len(set(prompts)) == 3 * rows
    assert [side // 512 for side in sheet.size] == [3, rows]
    assert json.loads(sheet.text["epig"])["prompts"] == prompts


def test_the_strength_strip_moves_steadily_away_from_its_first_picture(comfy):
    graph = template("strength_strip", api=True)
    graph["all"] = node("PreviewImage", images=[*ids(graph, "VAEDecode"), 0])
    graph["labels"] = node("PreviewAny", source=inputs(graph, "EPIG_LabelledGrid")["labels"])
    outputs = run(comfy, graph)
    assert outputs["PreviewAny"]["text"] == [f"strength {value}" for value in (0, 0.2, 0.4, 0.6, 0.8, 1, 1.5)]
    assert [side // 512 for side in picture(comfy, outputs["EPIG_SaveImage"]).size] == [7, 1]
    frames = [picture(comfy, {"images": [image]}) for image in outputs["PreviewImage"]["images"]]
    changes = [difference(frame, frames[0]) for frame in frames]
    assert changes == sorted(set(changes))


def test_change_mood_depends_on_the_picture_and_the_emotion(comfy):
    graph = template("change_mood", api=True)
    first = picture(comfy, run(comfy, graph)["EPIG_SaveImage"])
    inputs(graph, "EPIG_EmotionPrompt")["emotion"] = "joy"
    joyful = picture(comfy, run(comfy, graph)["EPIG_SaveImage"])
    graph[ids(graph, "LoadImage")[0]] = node("EmptyImage", width=64, height=64, batch_size=1, color=0)
    assert difference(first, joyful) > 0
    assert difference(joyful, picture(comfy, run(comfy, graph)["EPIG_SaveImage"])) > 0


def test_refinement_saves_a_light_second_pass_on_the_same_prompt(comfy):
    graph = template("refinement", api=True)
    first, second = (graph[key]["inputs"] for key in ids(graph, "KSampler"))
    assert second["positive"] == first["positive"]
    outputs = run(comfy, graph)
    draft, refined = (picture(comfy, outputs[name]) for name in ("PreviewImage", "EPIG_SaveImage"))
    first["seed"] = 5
    assert 0 < difference(refined, draft) < difference(refined, picture(comfy, run(comfy, graph)["PreviewImage"])) / 2


def test_reference_mood_aims_at_the_reference(comfy):
    graph = template("reference_mood", api=True)
    outputs = comfy.run(tiny(graph))["outputs"]
    (reference,), (result,) = (outputs[key]["scores"] for key in ids(graph, "EPIG_CLIPAffectScorer"))
    for axis in ("valence", "arousal"):
        assert result[f"{axis}_error"] == pytest.approx(abs(result[axis] - reference[axis]), abs=0.006)


def test_benchmark_writes_its_report(comfy):
    graph = template("benchmark", api=True)
    inputs(graph, "EPIG_Benchmark").update(run_name="twin", quick=True, prompts="a beach at sunset")
    (card,) = run(comfy, graph)["EPIG_Benchmark"]["epig"]
    assert [row[0] for row in card["table"]["rows"]][:4] == ["Standard", "Naive", "LLM expansion", "EPIG"]
    assert b"a beach at sunset" in comfy.request(card["link"]["url"])


def test_the_host_lists_every_template_and_each_has_a_twin(comfy):
    assert sorted(comfy.get("/workflow_templates")[PACK_FOLDER]) == TEMPLATES
    assert sorted(path.stem for path in (ROOT / "workflows/api").iterdir()) == TEMPLATES


@pytest.mark.parametrize("name", TEMPLATES)
def test_template_has_turbo_settings_a_download_link_and_a_thumbnail(comfy, name):
    graph = template(name, api=True)
    settings = graph[ids(graph, "EPIG_Benchmark" if name == "benchmark" else "KSampler")[0]]["inputs"]
    sampler = settings.get("sampler_name") or settings["sampler"]
    assert (sampler, settings["scheduler"], settings["steps"], settings["cfg"]) == ("euler_ancestral", "simple", 6, 1)

    nodes = {node["type"]: node for node in template(name)["nodes"]}
    (model,) = nodes["CheckpointLoaderSimple"]["properties"]["models"]
    assert model["name"] == inputs(graph, "CheckpointLoaderSimple")["ckpt_name"] == CHECKPOINT
    assert f"]({model['url']})" in nodes["MarkdownNote"]["widgets_values"][0]
    assert Image.open(io.BytesIO(comfy.request(f"/api/workflow_templates/{PACK}/{name}.jpg"))).format == "JPEG"


def test_every_node_is_documented(comfy):
    nodes = {name: node for name, node in comfy.get("/object_info").items() if name.startswith("EPIG_")}
    assert len(nodes) >= 15
    for name, schema in nodes.items():
        specs = schema["input"]["required"] | schema["input"].get("optional", {})
        assert [key for key, spec in specs.items() if not spec[1].get("tooltip")] == [], name
        assert all(schema["output_tooltips"]), name
        assert schema["description"], name
        assert len(comfy.request(f"/extensions/{PACK}/docs/{name}.md")) > 200, name


@pytest.mark.parametrize("path", ["..%2Froutes.py", "docs", "absent.js"])
def test_only_the_web_folder_is_served(comfy, path):
    with pytest.raises(ComfyError, match="HTTP 404"):
        comfy.request(f"/extensions/{PACK}/{path}")


def test_the_pad_is_told_where_an_emotion_lands(comfy):
    def ask(text):
        return comfy.get("/epig/target?" + urllib.parse.urlencode({"emotion": text}))

    answer = ask("70% joy + 30% calm")
    assert (answer["valence"], answer["arousal"], len(answer["words"])) == (0.805, 0.585, 8)
    assert "weights are zero" in ask("0 joy + 0 calm")["error"]
    assert "longer than" in ask("x" * 1001)["error"]
    assert {"name": "calm", "valence": 0.7, "arousal": 0.2} in comfy.get("/epig/emotions")
