import json
import os
import subprocess
import sys

from server import ROOT


def test_the_pack_loads_light_and_whole_even_when_spacy_is_broken(tmp_path):
    for name in ("spacy", "open_clip", "pandas"):
        source = (
            f"open({str(tmp_path / 'imports')!r}, 'a').write({name!r})\nraise ValueError('numpy.dtype size changed')"
        )
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, ROOT / "tests/host/in_host.py"], env=environment, cwd=tmp_path)
    loaded = json.loads(output.splitlines()[-1])

    assert set(loaded["nodes"]) == {page.stem for page in (ROOT / "nodes/web/docs").glob("*.md")}
    assert not {"bs4", "matplotlib", "scipy", "distributed"} & set(loaded["imported"])
    assert (tmp_path / "imports").read_text(encoding="utf-8") == "spacy"  # once, when the decomposer ran
    assert "numpy.dtype size changed" in loaded["error"] and "pip install --upgrade spacy" in loaded["error"]
