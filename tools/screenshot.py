"""Takes docs/screenshot.png: Emotion Prompt nodes after a real run, in ComfyUI's own page.

    python tools/screenshot.py

COMFYUI_DIR names a ComfyUI checkout, as for the tests. No picture is sampled.
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/host"))
from frontend import EMPTY, open_frontend  # noqa: E402
from server import Comfy  # noqa: E402

EXAMPLES = [
    ("an old fisherman mending nets on a pier", "sadness"),
    ("1girl, solo, red scarf, train station", "70% joy + 30% calm"),
    ("A lighthouse stands on a rocky coast.", "fear"),
]
WIDTH, HEIGHT, GAP, TITLE = 400, 750, 20, 30

# A node runs only if an output needs it, so each gets a preview, which is removed before the picture.
BUILD = """([examples, width, height, gap]) => examples.forEach(([prompt, emotion], index) => {
    const [node, preview] = ["EPIG_EmotionPrompt", "PreviewAny"].map((type) => LiteGraph.createNode(type));
    app.graph.add(node);
    app.graph.add(preview);
    Object.assign(node, { pos: [index * (width + gap), 0], size: [width, height] });
    node.widgets.find(({ name }) => name === "prompt").value = prompt;
    node.widgets.find(({ name }) => name === "emotion").value = emotion;
    node.connect("enriched", preview, "source");
})"""
TIDY = "app.graph.findNodesByType('PreviewAny').forEach((node) => app.graph.remove(node))"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as base,
        Comfy(base) as server,
        open_frontend(server, 1600, 1100, pixel_ratio=1.25) as frontend,
    ):
        frontend.load(EMPTY)
        frontend.page.evaluate(BUILD, [EXAMPLES, WIDTH, HEIGHT, GAP])
        box = [-GAP, -TITLE - GAP, len(EXAMPLES) * (WIDTH + GAP) + GAP, HEIGHT + TITLE + 2 * GAP]
        clip = frontend.look_at(box)
        frontend.run()
        frontend.page.evaluate(TIDY)
        frontend.settle()
        frontend.page.screenshot(path=ROOT / "docs/screenshot.png", clip=clip)


if __name__ == "__main__":
    main()
