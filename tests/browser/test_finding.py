"""How a new user finds the nodes."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("word", ["emotion", "mood"])
def test_searching_finds_every_node(frontend, word):
    page = frontend.page
    nodes = frontend.server.get("/object_info")
    frontend.use("canvas")
    frontend.load_prompt_node()
    page.mouse.dblclick(200, 500)
    page.get_by_role("dialog").get_by_role("combobox").fill(word)
    for name, node in nodes.items():
        if name.startswith("EPIG_"):
            expect(page.get_by_role("option").filter(has_text=node["display_name"])).to_have_count(1, timeout=60_000)
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0, timeout=60_000)
