import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import epig
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from PIL import Image
from server import NOT_THE_PACK, ROOT

MAIN_JOB = """
import json, epig
result = epig.enrich("a child in a room", "joy")
print(json.dumps([epig.__file__, result.enriched, epig.score(["image.png"], result.prompt, "joy")[0].valence]))
"""
# What gets a release flagged by the Registry. torch's `network.eval()` is another function than Python's `eval`.
FLAGGED = re.compile(r"(builtins\.)?(eval|exec)|(subprocess|pip|ensurepip)(\..*)?|os\.(system|popen|spawn.*|exec.*)")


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


@pytest.fixture(scope="module")
def requirements():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    parsed = [Requirement(line) for line in lines if not line.startswith("#")]
    return {each.name: each.specifier for each in parsed}


def test_requirements_admit_the_oldest_torch_and_numpy_that_comfyui_does_and_any_later_package(requirements):
    assert {bound.operator for bounds in requirements.values() for bound in bounds} == {">="}
    assert "2.5.0" in requirements["torch"] and "1.25.0" in requirements["numpy"]
    assert "transformers" not in requirements


@pytest.mark.parametrize(
    ("package", "version"),
    [
        ("pillow", "10.1.0"),  # fails to draw a labelled sheet, and before it no transparent picture is read
        ("scipy", "1.14.1"),  # gives other p-values where differences tie
        ("spacy", "3.8.11"),  # imports click, which nothing installs for it
        ("timm", "0.9.7"),  # has no SigLIP, and open_clip 2.32 admits it
    ],
)
def test_requirements_refuse_versions_that_fail(requirements, package, version):
    assert version not in requirements[package]


def test_the_shipped_pipeline_takes_the_oldest_spacy_that_is_admitted(requirements):
    [meta] = ROOT.glob("core/prompt/**/meta.json")
    [oldest] = requirements["spacy"]
    assert oldest.version in SpecifierSet(json.loads(meta.read_bytes())["spacy_version"])


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """The files that `comfy node publish` sends: those of the repository that .comfyignore lets through."""
    empty = tmp_path_factory.mktemp("git")
    run("git", "init", "-q", "--bare", empty)
    git = ("git", "--git-dir", empty, "--work-tree", ROOT)
    names = run(*git, "ls-files", "--others", "--exclude-from=.gitignore", "--exclude-from=.comfyignore", cwd=ROOT)
    return [Path(name) for name in names.splitlines()]


def names_used(source):
    """What Python code imports and names: `from os import system` and `os.system(...)` both give "os.system"."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Name | ast.Attribute):
            yield ast.unparse(node)


def test_the_registrys_archive_holds_the_whole_pack_and_nothing_for_developers(archive, source):
    pack = run("git", "-C", source, "ls-files", ":!docs").splitlines()
    assert {Path(name) for name in pack} <= set(archive)
    assert [path for path in archive if path.parts[0] in ("tests", "tools") or path.parts[0].startswith(".")] == []


def test_the_registrys_archive_runs_no_text_as_code_and_starts_no_program(archive):
    assert sum(path.suffix == ".py" for path in archive) > 50
    for path in archive:
        if path.suffix == ".py":
            assert [name for name in names_used((ROOT / path).read_bytes()) if FLAGGED.fullmatch(name)] == [], path
        elif path.suffix == ".js":
            assert not re.search(rb"\b(eval|Function)\(", (ROOT / path).read_bytes()), path


@pytest.mark.parametrize(
    "code", ["eval(x)", "run = exec", "import subprocess as s", "from pip._internal import main", "os.system('pip')"]
)
def test_flagged_code_is_recognised(code):
    assert any(FLAGGED.fullmatch(name) for name in names_used(code))
