"""The pytest plugin that gives every test the same ComfyUI server."""

import pytest
from server import Comfy


@pytest.fixture(scope="session")
def comfy(tmp_path_factory):
    with Comfy(tmp_path_factory.mktemp("comfy")) as server:
        yield server
