"""How a new user finds the nodes."""

from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError, expect


def open_search(page):
    """A page that has only just started can miss a double click, so click again as a user would."""
    box = page.get_by_role("dialog").get_by_role("combobox")
    for seconds in (1, 1, 2, 4, 8, 16, 32, 64):
        page.mouse.dblclick(200, 500)
        with suppress(TimeoutError):
            box.wait_for(timeout=seconds * 1000)
            return box
    pytest.fail("A double click on the canvas does not open the node search.")


@pytest.mark.parametrize("word", ["emotion", "mood"])
def test_searching_finds_every_node(frontend, word):
    page = frontend.page
    nodes = frontend.server.get("/object_info")
    frontend.use("canvas")
    frontend.load_prompt_node()
    open_search(page).fill(word)
    own = [node for name, node in nodes.items() if name.startswith("EPIG_")]
    for node in sorted(own, key=lambda node: node["dev_only"]):  # a search's inner step is for no one to add
        found = page.get_by_role("option").filter(has_text=node["display_name"])
        expect(found).to_have_count(0 if node["dev_only"] else 1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)
