import json
import os
import re
import shutil
import subprocess
import sys

import epig
import pytest
from PIL import Image
from server import NOT_THE_PACK, ROOT

MAIN_JOB = """
import json, epig
result = epig.enrich("a child in a room", "joy")
print(json.dumps([epig.__file__, result.enriched, epig.score(["image.png"], result.prompt, "joy")[0].valence]))
"""


def run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a repository of its own, under the name that a clone might have."""
    folder = shutil.copytree(ROOT, tmp_path_factory.mktemp("source") / "ComfyUI-EPIG", ignore=NOT_THE_PACK)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org")
    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Test")):
        run(*git, *step)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_runs_the_main_job(source, tmp_path, route):
    pip, site = (sys.executable, "-m", "pip", "--quiet"), tmp_path / "site"
    package = f"git+{source.as_uri()}"
    if route == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--target", site, package)
    shipped = run("git", "-C", source, "ls-files", "core", "lexicon", "nodes", "tables", "workflows").splitlines()
    assert [name for name in shipped if not (site / "epig" / name).is_file()] == []

    image = Image.new("RGB", (64, 64), "orange")
    image.save(tmp_path / "image.png")
    output = run(sys.executable, "-c", MAIN_JOB, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    expected = epig.enrich("a child in a room", "joy").enriched, pytest.approx(epig.score([image])[0].valence, abs=0.01)
    assert json.loads(output) == [str(site / "epig/__init__.py"), *expected]


def test_the_two_version_numbers_agree():
    assert f'\nversion = "{epig.__version__}"\n' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_requirements_cannot_move_the_hosts_packages():
    lines = [line for line in (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    assert all(re.fullmatch(r"[\w-]+(>=[\d.]+)?", line) for line in lines)
    assert {line for line in lines if re.match("torch|numpy|transformers", line)} == {"torch", "numpy>=1.25"}
