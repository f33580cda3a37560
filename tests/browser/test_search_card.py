import pytest
from frontend import template
from playwright.sync_api import expect


def test_the_card_shows_each_try_and_a_bypass_saves_the_first_picture(frontend):
    frontend.use("canvas")
    frontend.load(template("search"))
    frontend.enter("EPIG_EmotionPrompt", prompt="a <b>bold</b> fox")
    frontend.enter("EPIG_EmotionSearch", tries=3, within=0)
    frontend.look_at_node("EPIG_EmotionSearch")
    outputs = frontend.run()["outputs"].values()
    [tries] = [card["search"]["tries"] for output in outputs for card in output.get("epig", []) if "search" in card]

    card = frontend.page.locator(".epig-search")
    expect(card.locator(".epig-tried")).to_have_text([", ".join(each["words"]) for each in tries])
    expect(card.locator(".epig-score")).to_contain_text([f"{each['distance']:.3f} away" for each in tries])
    expect(card.locator("li.epig-kept b")).to_have_text([f"Try {each['try']}" for each in tries if each["kept"]])
    drawn = card.locator("polyline").evaluate("(line) => [...line.points].flatMap(({ x, y }) => [x, y])")
    path = [value for each in tries for value in (100 * each["valence"], 100 - 100 * each["arousal"])]
    assert drawn == pytest.approx(path, abs=0.01)
    expect(card.locator("img").first).to_have_js_property("naturalWidth", 128)

    frontend.set_mode("EPIG_EmotionSearch", "bypassed")
    assert sum(len(output.get("images", [])) for output in frontend.run()["outputs"].values()) == 1
    expect(card).to_have_count(0)
