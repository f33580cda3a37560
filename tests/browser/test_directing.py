"""The preview of the final prompt, and the menus that swap, keep and ban its cues."""

from epig import enrich
from frontend import PREVIEWED, RAN
from playwright.sync_api import expect
from server import node

PROMPT, SELECTOR = "EPIG_EmotionPrompt", "EPIG_VADDescriptorSelector"
CHILD = "a child in a room"


def cue(page, channel):
    return page.locator(f".epig-cues dt:text-is('{channel}') + dd button")


def choose(page, channel, item):
    cue(page, channel).click()
    page.get_by_role("menuitem", name=item, exact=True).click()


def lists(frontend, node_id):
    inputs = frontend.exported()[node_id]["inputs"]
    return inputs["keep"], inputs["ban"]


def test_the_prompt_follows_a_drag_and_then_the_menus_before_anything_is_queued(studio):
    page = studio.page
    shown = page.locator(f"{PREVIEWED} .epig-text")
    runs = len(studio.server.get("/history"))
    expect(shown).to_have_text(enrich(CHILD, "joy").enriched)
    field = page.locator(".epig-field").bounding_box()
    page.mouse.move(*studio.on_pad(0.5, 0.5))
    page.mouse.down()
    for point in [(0.98, 0.02), (0.2, 0.3)]:
        page.mouse.move(*studio.on_pad(*point), steps=2)
        expect(shown).to_have_text(enrich(CHILD, studio.exported()["1"]["inputs"]["emotion"]).enriched)
        assert page.locator(".epig-field").bounding_box() == field
    page.mouse.up()

    usual = {choice.channel: choice for choice in enrich(CHILD, "sadness").ranking}
    face, light = usual["face"].alternatives[0], usual["light"].word
    expect(page.locator(".epig-cues dt")).to_have_text(["feeling", "face", "light", "colour"])
    choose(page, "face", face)
    expect(shown).to_have_text(enrich(CHILD, "sadness", keep=face).enriched)
    expect(page.locator(".epig-kept")).to_have_text(face)
    choose(page, "light", "Ban it")
    directed = enrich(CHILD, "sadness", keep=face, ban=light).enriched
    expect(shown).to_have_text(directed)
    assert face in directed and light not in directed
    assert len(studio.server.get("/history")) == runs

    assert studio.run(settle=False)["outputs"]["2"]["text"] == [directed]
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(directed)
    cue(page, "banned").click()
    assert lists(studio, "1") == (face, "")
    studio.settle()
    page.keyboard.press("Control+z")
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(directed)
    assert lists(studio, "1") == (face, light)


def test_a_late_preview_is_never_shown_and_holds_back_further_requests(frontend):
    page = frontend.page
    frontend.use("canvas")
    frontend.load_prompt_node()
    shown = page.locator(f"{PREVIEWED} .epig-text")
    expect(shown).to_have_text(enrich(CHILD, "joy").enriched)
    held = []
    page.route(f"{frontend.server.url}/api/epig/preview", lambda route: held.append(route))
    try:
        for emotion in ("anger", "fear", "calm"):
            frontend.enter(PROMPT, emotion=emotion)
            frontend.settle()
        assert [route.request.post_data_json["emotion"] for route in held] == ["anger"]
        with page.expect_request("**/epig/preview"):
            held[0].continue_()
        frontend.settle()
        assert held[1].request.post_data_json["emotion"] == "calm"
        expect(page.locator(".epig-result[aria-busy=true] .epig-text")).to_have_text(enrich(CHILD, "joy").enriched)
        held[1].continue_()
        expect(shown).to_have_text(enrich(CHILD, "calm").enriched)
    finally:
        page.unroute_all()

    frontend.enter(PROMPT, prompt="<img src=x onerror=window.ran=1> a {goat|goat} // a pony", keep="<b>")
    expect(page.locator(f"{PREVIEWED} .epig-stopped")).to_contain_text("Cannot keep '<b>'")
    frontend.enter(PROMPT, keep="", ban="<b>")
    expect(cue(page, "banned")).to_have_text("<b>")
    previewed = shown.text_content()
    assert frontend.run(settle=False)["outputs"]["2"]["text"] == [previewed]
    assert "<img" in previewed and page.locator(".epig-result :is(img, b)").count() == 0


def test_linked_values_are_previewed_and_a_selector_is_directed_from_its_run(frontend):
    page = frontend.page
    frontend.use("canvas")
    frontend.load_api(
        {
            "1": node("PrimitiveStringMultiline", value="a goat"),
            "2": node("EPIG_EmotionMixer", joy=0, calm=0, sadness=30, anxiety=10),
            "3": node(PROMPT, prompt=["1", 0], target=["2", 0]),
            "4": node("EPIG_PromptDecomposer", prompt=["1", 0]),
            "5": node(SELECTOR, target=["2", 0], roles=["4", 0], ban="Rain;  fog"),
            "6": node(PROMPT, prompt=["4", 4]),
            "7": node("PreviewAny", source=["5", 1]),
        }
    )
    frontend.look_at_node(PROMPT)
    expect(page.locator(f"{PREVIEWED} .epig-text")).to_have_text([enrich("a goat", "3 sadness + 1 anxiety").enriched])

    frontend.set_mode(PROMPT, "muted")
    frontend.run(settle=False)
    frontend.look_at_node(SELECTOR)
    light = cue(page, "light").text_content()
    cue(page, "light").press("Enter")
    for key in ("ArrowUp", "Enter"):  # round to the last item
        page.keyboard.press(key)
    assert lists(frontend, "5") == ("", f"Rain, fog, {light}")
    expect(page.locator(".epig-status:visible")).to_have_text("Changed since this run. Press Run to see the result.")
    assert light not in frontend.run(settle=False)["outputs"]["7"]["text"][0]
    expect(page.locator(".epig-status:visible")).to_have_count(0)
