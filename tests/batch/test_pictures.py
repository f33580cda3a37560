import io
import json

import pytest
from epig import EpigError
from epig.core.runs.pictures import picture
from epig.core.runs.plan import Job
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo

JOB = Job("key", {}, ({"id": 1, "seed": 3, "text": "planned"},))


def png(**texts):
    metadata, file = PngInfo(), io.BytesIO()
    for key, text in texts.items():
        metadata.add_text(key, text)
    Image.linear_gradient("L").save(file, "PNG", pnginfo=metadata)
    return file.getvalue()


@given(st.text())
def test_a_png_gains_its_prompt_in_strict_json_and_loses_nothing(text):
    data = png(prompt='{"1": {"is_changed": [NaN]}}', parameters="Steps: 6, café", epig='{"enriched": "old"}')
    saved = picture(data, ".png", JOB, None, text).data
    texts = Image.open(io.BytesIO(saved)).text
    assert json.loads(texts.pop("epig")) == {"format": 2, "enriched": text, "seed": 3}
    assert texts == {"prompt": '{"1": {"is_changed": [null]}}', "parameters": "Steps: 6, café"}
    assert saved.endswith(data[data.index(b"IDAT") :])


@given(st.integers(0, len(png()) - 1))
def test_a_png_cut_short_is_never_kept(length):
    with pytest.raises(EpigError, match="damaged"):
        picture(png()[:length], ".png", JOB, None)


def test_other_files_are_kept_as_they_are_under_a_safe_ending():
    assert picture(b"data", ".webp", JOB, None).data == b"data"
    assert picture(b"data", ".\\..\\up", JOB, None).suffix == ".bin"
