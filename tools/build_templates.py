"""Rebuilds workflows/ from templates.py: each template, its thumbnail and its API twin.

    python tools/build_templates.py [NAME ...]

Run it when a node's inputs or results change. ComfyUI's own page makes the files, so they are as it would save them.
Each template is run on the tests' tiny model for its thumbnail.
COMFYUI_DIR names a ComfyUI checkout, as for the tests.
"""

import json
import sys
import tempfile
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/host"))
from frontend import EMPTY, open_frontend  # noqa: E402
from server import Comfy  # noqa: E402
from templates import TEMPLATES, Template  # noqa: E402

PADDING, GROUP_GAP, COLUMN_GAP = 15, 25, 40
TOP = 90  # of a group: its title, then a node's badge and title
ROW_GAP = 65  # a node's title, and its badge or the Vue renderer's footer
THUMBNAIL = 640  # pixels

BUILD = """([nodes, groups]) => {
    const made = {};
    for (const spec of nodes) {
        const node = (made[spec.key] = LiteGraph.createNode(spec.type));
        app.graph.add(node);
        for (const [name, value] of Object.entries(spec.values)) {
            node.widgets.find((widget) => widget.name === name).value = value;
        }
        Object.assign(node.properties, spec.properties);
        if (spec.title) node.title = spec.title;
        if (spec.collapsed) node.collapse();
    }
    for (const spec of nodes) {
        for (const [input, source] of Object.entries(spec.links)) {
            const [key, output] = source.split(".");
            if (!made[key].connect(output, made[spec.key], input)) throw new Error(`${source} -> ${spec.key}.${input}`);
        }
    }
    for (const { title, colour, box } of groups) {
        const group = new LiteGraph.LGraphGroup(title);
        app.graph.add(group);
        Object.assign(group, { color: colour, pos: box.slice(0, 2), size: box.slice(2) });
    }
}"""


def lay_out(template: Template) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Groups go left to right, and so do their columns. Returns the placed nodes and groups."""
    nodes, groups, left = [], [], 0
    for group in template.groups:
        x, bottom = left + PADDING, 0
        for column in group.columns:
            y = TOP
            for node in column:
                nodes.append(asdict(node) | {"pos": [x, y]})
                y += ROW_GAP - 15 if node.collapsed else node.size[1] + ROW_GAP
            bottom = max(bottom, y - 30)
            x += max(node.size[0] for node in column) + COLUMN_GAP
        right = x - COLUMN_GAP + PADDING
        groups.append({"title": group.title, "colour": group.colour, "box": [left, 0, right - left, bottom]})
        left = right + GROUP_GAP
    return nodes, groups


def build(frontend: Any, name: str, template: Template) -> None:
    nodes, groups = lay_out(template)
    frontend.load(EMPTY)
    frontend.page.evaluate(BUILD, [nodes, groups])
    workflow = frontend.saved()
    for saved, placed in zip(sorted(workflow["nodes"], key=lambda node: node["id"]), nodes, strict=True):
        saved.update(pos=placed["pos"], size=placed["size"])
    workflow["id"] = str(uuid.uuid5(uuid.NAMESPACE_URL, f"epig:{name}"))
    workflow["extra"].pop("ds", None)  # with no stored view, the page fits the graph to the window
    write(ROOT / "workflows" / f"{name}.json", workflow)

    frontend.load(workflow)
    write(ROOT / "workflows/api" / f"{name}.json", frontend.exported())
    take_thumbnail(frontend, name, [node for node in nodes if node["key"] in template.cover.split()])


def take_thumbnail(frontend: Any, name: str, cover: list[dict[str, Any]]) -> None:
    """The smallest square around the `cover` nodes, after a run."""
    low = [min(node["pos"][axis] for node in cover) for axis in (0, 1)]
    high = [max(node["pos"][axis] + node["size"][axis] for node in cover) for axis in (0, 1)]
    side = max(high[0] - low[0], high[1] - low[1]) + 80
    box = [(low[0] + high[0] - side) / 2, (low[1] + high[1] - side) / 2 - 15, side, side]
    if name != "benchmark":  # whose card would pass a verdict on the tiny model's noise
        frontend.run()
    clip = frontend.look_at(box, scale=THUMBNAIL / side)
    frontend.page.screenshot(path=ROOT / "workflows" / f"{name}.jpg", clip=clip, quality=75)


def write(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as base, Comfy(base) as server, open_frontend(server) as frontend:
        frontend.set("LiteGraph.Canvas.MinFontSizeForLOD", 0)  # or the canvas leaves small text out
        for name in sys.argv[1:] or TEMPLATES:
            build(frontend, name, TEMPLATES[name])
            print(f"workflows/{name}.json")


if __name__ == "__main__":
    main()
