"""A workflow that 0.1.0 saved, with no widget at its default, opens with every value and link."""

import json

from server import ROOT

RELEASE = ROOT / "tests/released/0.1.0"


def test_every_value_and_link_is_where_it_was(frontend):
    saved, expected = (
        json.loads((RELEASE / name).read_text(encoding="utf-8"))
        for name in ("every_widget.json", "every_widget.api.json")
    )
    frontend.use("canvas")
    frontend.load(saved)
    exported = frontend.exported()
    schemas = frontend.server.get("/object_info")
    for node_id, node in expected.items():
        inputs = exported[node_id]["inputs"]
        assert {name: inputs[name] for name in node["inputs"]} == node["inputs"]
        for name in inputs.keys() - node["inputs"].keys():
            assert inputs[name] == schemas[node["class_type"]]["input"]["optional"][name][1]["default"]
