"""The pad and the result card, worked with the mouse and keyboard in both node renderers."""

import re

import pytest
from frontend import RAN, template
from playwright.sync_api import expect

PROMPT = "EPIG_EmotionPrompt"
IS_LOCKED = """(node) => LiteGraph.vueNodesMode
    ? !!document.querySelector(`[data-node-id="${node.id}"] input[aria-label=emotion]:is([readonly], :disabled)`)
    : node.widgets.find(({ name }) => name === "emotion").disabled"""


def emotion(frontend):
    return frontend.on_node(PROMPT, "(node) => node.widgets.find(({ name }) => name === 'emotion').value")


def enriched(frontend):
    return frontend.run()["outputs"]["2"]["text"][0]


def handle(frontend):
    """Where the point is drawn, as (valence, arousal)."""
    expect(frontend.page.locator(".epig-handle").first).to_be_visible()
    # Both boxes come from one frame, since a result that appears moves the whole pad.
    field, point = frontend.page.evaluate(
        "['.epig-field', '.epig-handle'].map((name) => document.querySelector(name).getBoundingClientRect().toJSON())"
    )
    across = (point["x"] + point["width"] / 2 - field["x"]) / field["width"]
    down = (point["y"] + point["height"] / 2 - field["y"]) / field["height"]
    return pytest.approx((across, 1 - down), abs=0.01)


def test_dragging_changes_the_prompt_and_undo_takes_it_back(studio):
    page = studio.page
    joyful = enriched(studio)
    place = studio.on_node(PROMPT, "(node) => [...node.pos]")

    studio.drag_pad((0.85, 0.75), (0.2, 0.3))
    assert emotion(studio) == "sadness"

    studio.drag_pad((0.2, 0.3), (0.95, 0.05))
    assert emotion(studio) == "0.95, 0.05"
    expect(page.locator(".epig-where")).to_contain_text("valence 0.95 · arousal 0.05")
    assert studio.on_node(PROMPT, "(node) => [...node.pos]") == place

    page.keyboard.press("Control+z")
    expect(page.locator(".epig-where b")).to_have_text("sadness")
    assert emotion(studio) == "sadness"
    assert handle(studio) == (0.2, 0.3)

    sad = enriched(studio)
    assert sad != joyful
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(sad)


def test_the_pad_follows_text_keys_and_labels(studio):
    page = studio.page
    studio.enter(PROMPT, emotion="70% joy + 30% calm")
    expect(page.locator(".epig-where b")).to_have_text("70% joy + 30% calm")
    assert handle(studio) == (0.805, 0.585)

    studio.enter(PROMPT, emotion="sadnes")
    expect(page.locator(".epig-error")).to_contain_text(re.compile("Did you mean .sadness"))
    expect(page.locator(".epig-handle")).to_be_hidden()

    page.locator(".epig-mark[data-name=calm] span").click()
    assert emotion(studio) == "calm"
    for key in ("ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    assert emotion(studio) == "0.71, 0.30"
    page.keyboard.press("Shift+ArrowDown")
    page.keyboard.press("Enter")
    assert emotion(studio) == "calm"


def test_a_linked_mixer_overrules_the_pad_unless_it_is_bypassed_or_muted(studio):
    page = studio.page
    studio.on_node(
        PROMPT,
        """(node) => {
            const mixer = LiteGraph.createNode("EPIG_EmotionMixer");
            mixer.pos = [node.pos[0] - 380, node.pos[1]];
            app.graph.add(mixer);
            mixer.connect("target", node, "target");
        }""",
    )
    studio.enter("EPIG_EmotionMixer", joy=0, calm=0, sadness=50, anxiety=50)
    expect(page.locator(".epig-banner:visible")).to_have_text("The linked target input sets the emotion.")
    expect(page.locator(".epig-where:visible")).to_contain_text("valence 0.25 · arousal 0.55")
    expect(page.locator(".epig-field:visible")).to_have_count(1)
    words = studio.server.get("/epig/target?emotion=sadness%2Banxiety")["words"]
    expect(page.locator(".epig-words span")).to_have_text(words)

    for mode, is_overruled in [("bypassed", False), ("active", True), ("muted", False), ("active", True)]:
        studio.set_mode("EPIG_EmotionMixer", mode)
        expect(page.locator(".epig-field:visible")).to_have_count(1 if is_overruled else 2)
        expect(page.locator(".epig-banner:visible")).to_have_count(1 if is_overruled else 0)
        assert studio.on_node(PROMPT, IS_LOCKED) == is_overruled

    studio.on_node(PROMPT, "(node) => node.disconnectInput('target')")
    expect(page.locator(".epig-field:visible")).to_have_count(2)


def test_markup_stays_text_and_a_cached_run_shows_its_card(studio):
    page = studio.page
    markup = "🎨🎨 <script>window.ran = 1</script> <img src=x onerror=window.ran=1> a child in a room"
    studio.enter(PROMPT, prompt=markup)
    card = studio.run()["outputs"]["1"]["epig"][0]
    assert "<script>window.ran = 1</script>" in card["text"]

    studio.load(studio.saved() | {"id": "00000000-0000-4000-8000-000000000001"})
    expect(page.locator(f"{RAN} .epig-card")).to_have_count(0)
    messages = dict(studio.run()["status"]["messages"])
    assert "1" in messages["execution_cached"]["nodes"]
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(card["text"])
    assert (
        page.locator(f"{RAN} .epig-text mark").all_text_contents()
        == [card["text"][a:b] for a, b in card["spans"]]
        != []
    )
    assert page.locator(".epig-panel script, .epig-panel img").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_wheel_zooms_over_the_pad(studio):
    studio.page.locator(".epig-field").hover()
    studio.page.mouse.wheel(0, 120)
    studio.page.wait_for_function("app.canvas.ds.scale < 1")


def test_rare_inputs_are_folded_away_and_the_fold_names_those_that_are_set(studio):
    drawn = """(node) => LiteGraph.vueNodesMode
        ? document.querySelector(`.lg-node[data-node-id="${node.id}"]`).innerText.includes("replace_clashes")
        : node.getLayoutWidgets().some((widget) => widget.name === "replace_clashes" && node.isWidgetVisible(widget))"""
    assert not studio.on_node(PROMPT, drawn)
    summary = studio.page.locator(".epig-folded")
    expect(summary).to_be_hidden()
    studio.enter(PROMPT, ban="gloomy", phrases=False, intensity=2)
    expect(summary).to_be_visible()
    expect(summary).to_have_text(re.compile("2 (advanced )?set · ban: gloomy · phrases: off"))
    studio.page.get_by_role("button", name="Show advanced inputs").click()
    studio.settle()
    assert studio.on_node(PROMPT, drawn)
    expect(summary).to_be_hidden()


def test_values_survive_saving_and_reloading(frontend):
    page = frontend.page
    frontend.use("canvas")
    frontend.load(template("quick_start"))
    frontend.look_at_node(PROMPT)
    frontend.enter(PROMPT, prompt="a heron in a marsh", ban="gloomy")
    frontend.drag_pad((0.5, 0.5), (0.05, 0.05))
    exported = frontend.exported()
    page.evaluate("void app.extensionManager.command.execute('Comfy.SaveWorkflowAs')")
    name = page.get_by_role("dialog").get_by_role("textbox")
    name.fill("heron")
    with page.expect_response(lambda it: "heron.json" in it.url and it.request.method == "POST"):
        name.press("Enter")

    saved = frontend.server.get("/userdata/workflows%2Fheron.json")
    node = next(node for node in saved["nodes"] if node["type"] == PROMPT)
    schema = frontend.server.get(f"/object_info/{PROMPT}")[PROMPT]["input_order"]
    widgets = [name for name in schema["required"] + schema["optional"] if name != "target"]
    assert dict(zip(widgets, node["widgets_values"], strict=True)) == exported[str(node["id"])]["inputs"]

    page.reload()
    frontend.wait_until_ready()
    frontend.load(saved)
    frontend.look_at_node(PROMPT)
    assert frontend.exported() == exported
    assert emotion(frontend) == "0.05, 0.05"
    assert handle(frontend) == (0.05, 0.05)
