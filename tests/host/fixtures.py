"""The one ComfyUI server that all tests share."""

import pytest
from server import Comfy


@pytest.fixture(scope="session")
def comfy(tmp_path_factory):
    with Comfy(tmp_path_factory.mktemp("comfy")) as server:
        yield server
