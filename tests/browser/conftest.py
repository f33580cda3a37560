import contextlib
import os
import re
from pathlib import Path

import pytest
from frontend import open_frontend
from playwright.sync_api import expect
from server import Comfy

expect.set_options(timeout=60_000)

# What the page logs with no pack at all: absent user files, and the requests to other sites that its server forbids.
HOSTS_OWN_ERRORS = re.compile(
    r"404.*/(api/userdata|api/default_workflow|user\.css)"
    r"|graph accessed before initialization"
    r"|(z_image_turbo|cloud\.comfy\.org|sentry\.io).*Content Security Policy"
)


@pytest.fixture(scope="package", params=["pinned", "newer"])
def opened(request, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        if request.param == "pinned":
            server = request.getfixturevalue("comfy")
            server.post("/history", {"clear": True})  # the page cannot list the bad requests of other tests
        else:
            root = os.environ.get("COMFYUI_NEWER_FRONTEND", "")
            if not root or not Path(root, "index.html").is_file():
                pytest.fail("Set COMFYUI_NEWER_FRONTEND to a frontend's static folder, or use tests/run.sh.")
            server = stack.enter_context(Comfy(tmp_path_factory.mktemp("newer"), args=["--front-end-root", root]))
        yield stack.enter_context(open_frontend(server, 1400, 950))


@pytest.fixture
def frontend(opened):
    """The page; a test fails if it logs an error, as does the first test if the page logged one as it started."""
    yield opened
    errors = [error for error in opened.errors if not HOSTS_OWN_ERRORS.search(error)]
    opened.errors.clear()
    assert errors == []


@pytest.fixture(scope="module", params=["canvas", "vue"])
def way_of_drawing(request):
    """Its scope makes a file's tests run together for each way, since a switch redraws the page."""
    return request.param


@pytest.fixture
def renderer(frontend, way_of_drawing):
    """The page, with each of its ways to draw nodes."""
    frontend.use(way_of_drawing)
    return frontend


@pytest.fixture
def studio(renderer):
    """An Emotion Prompt node in the middle of the window, feeding a text preview."""
    renderer.load_prompt_node()
    return renderer
