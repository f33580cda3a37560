"""ComfyUI's real page in a headless Chromium, for the browser tests and the tools that need it."""

import contextlib
import json
import shutil

from playwright.sync_api import sync_playwright
from server import ROOT, ComfyError, tiny

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# The page has errands of its own on the internet; no name resolves, so a test reaches only its server.
QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
EMPTY = {"nodes": [], "links": [], "version": 0.4, "last_node_id": 0, "last_link_id": 0}
SETTINGS = {
    "Comfy.TutorialCompleted": True,
    "Comfy.VueNodes.Enabled": False,
    "Comfy.ColorPalette": "dark",
    "Comfy.NodeBadge.NodeSourceBadgeMode": "None",
    "Comfy.Minimap.Visible": False,
    "Comfy.Notification.ShowVersionUpdates": False,
}
# What a node shows of a run, and of the preview, which must never pass for a run's result
RAN, PREVIEWED = ".epig-result[data-kind=run]", ".epig-result[data-kind=preview]"
TEMPLATES = sorted(path.stem for path in (ROOT / "workflows").glob("*.json"))


def template(name, api=False):
    """A shipped template, or its API twin."""
    return json.loads((ROOT / "workflows" / ("api" if api else "") / f"{name}.json").read_text(encoding="utf-8"))


@contextlib.contextmanager
def open_frontend(server, width=1600, height=1000, pixel_ratio=1):
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not executable:
        raise ComfyError(f"No browser is on PATH. Install one of: {', '.join(BROWSERS)}.")
    server.post("/settings", SETTINGS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=pixel_ratio)
        try:
            yield Frontend(page, server)
        finally:
            browser.close()


class Frontend:
    """One page. Whatever it queues runs on the tiny model, at 64 pixels."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.errors = []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.on("console", self._console)
        page.goto(server.url)
        self.wait_until_ready()

    def _console(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def _swap_loader(self, route):
        if route.request.method != "POST":
            return route.continue_()
        body = route.request.post_data_json
        return route.continue_(post_data=json.dumps(body | {"prompt": tiny(body["prompt"])}))

    def wait_until_ready(self):
        self.page.wait_for_function(
            """() => window.app?.vueAppReady && window.LiteGraph?.registered_node_types.EPIG_EmotionMixer
                && app.extensionManager.workflow.activeWorkflow && !app.extensionManager.spinner"""
        )
        self.page.evaluate(
            """() => {
                window.ended = new Set();
                for (const event of ["execution_success", "execution_error", "execution_interrupted"]) {
                    app.api.addEventListener(event, ({ detail }) => ended.add(detail.prompt_id));
                }
            }"""
        )
        self.settle()

    def settle(self):
        """Wait until no node or panel has moved or changed across a round of the pack's timer and two frames."""
        self.page.evaluate(
            """async () => {
                const parts = () => [...document.querySelectorAll(".lg-node, .epig-panel, .epig-panel > *")];
                const layout = () => JSON.stringify([
                    app.graph.nodes.map((node) => [...node.boundingRect]),
                    parts().map((part) => [part.getBoundingClientRect(), part.textContent]),
                ]);
                for (let round = 0, before; before !== (before = layout()); round++) {
                    if (round === 100) throw new Error("The nodes do not come to rest.");
                    await new Promise((done) => setTimeout(done, 150)); // SYNC_MS in main.js
                    for (let frame = 0; frame < 2; frame++) {
                        app.canvas.setDirty(true, true);
                        await new Promise(requestAnimationFrame);
                    }
                }
            }"""
        )

    def set(self, setting, value):
        self.page.evaluate("([id, value]) => app.extensionManager.setting.set(id, value)", [setting, value])
        self.settle()

    def use(self, renderer):
        """Draw nodes with the "canvas" or the "vue" renderer."""
        if self.page.evaluate("LiteGraph.vueNodesMode") != (renderer == "vue"):
            self.set("Comfy.VueNodes.Enabled", renderer == "vue")

    def load(self, workflow):
        self.page.evaluate("async (workflow) => { await app.loadGraphData(workflow); }", workflow)
        self.settle()

    def load_api(self, graph):
        """Open an API graph in a new tab. Inputs that it leaves out keep their defaults."""
        self.page.evaluate("async (graph) => { await app.loadApiJson(graph, crypto.randomUUID()); }", graph)
        self.settle()

    def load_prompt_node(self):
        """A new graph: node 1, an Emotion Prompt in the middle of the window, feeds node 2, a text preview."""
        self.page.evaluate(
            """async (empty) => {
                await app.loadGraphData(empty);
                const [node, preview] = ["EPIG_EmotionPrompt", "PreviewAny"].map((type) => LiteGraph.createNode(type));
                node.pos = [0, 0];
                preview.pos = [460, 0];
                app.graph.add(node);
                app.graph.add(preview);
                node.connect("enriched", preview, "source");
                for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame); // it fits the view
            }""",
            EMPTY,
        )
        self.look_at([0, 0, 400, 700])

    def look_at_node(self, node_type):
        return self.look_at(self.on_node(node_type, "(node) => [...node.pos, ...node.size]"))

    def look_at(self, box, scale=1):
        """Put the graph's ``[x, y, width, height]`` in the middle of the window, and return where it is there."""
        window = self.page.viewport_size
        width, height = box[2] * scale, box[3] * scale
        x, y = (window["width"] - width) / 2, (window["height"] - height) / 2
        self.page.evaluate(
            """([box, scale, x, y]) => {
                const canvas = app.canvas.canvas.getBoundingClientRect();
                app.canvas.ds.scale = scale;
                app.canvas.ds.offset = [(x - canvas.x) / scale - box[0], (y - canvas.y) / scale - box[1]];
            }""",
            [box, scale, x, y],
        )
        self.settle()
        self.page.wait_for_function(
            """() => [...document.querySelectorAll(".epig-readout:not([hidden])")].every((it) => it.textContent)
                && !document.querySelector(".epig-result[aria-busy=true]")"""
        )
        return {"x": x, "y": y, "width": width, "height": height}

    def saved(self):
        """The workflow as the Save command would write it."""
        return self.page.evaluate("JSON.parse(JSON.stringify(app.graph.serialize()))")

    def exported(self):
        """The workflow as Export (API) would write it."""
        return self.page.evaluate("async () => (await app.graphToPrompt()).output")

    def on_node(self, node_type, script, argument=None):
        """Call the JavaScript function ``script`` with the first node of a type, and ``argument``."""
        return self.page.evaluate(
            f"([type, argument]) => ({script})(app.graph.nodes.find((node) => node.type === type), argument)",
            [node_type, argument],
        )

    def enter(self, node_type, **values):
        self.on_node(
            node_type,
            "(node, values) => node.widgets.forEach((it) => it.name in values && (it.value = values[it.name]))",
            values,
        )

    def on_pad(self, valence, arousal):
        """Where a point of the first pad is in the window."""
        box = self.page.locator(".epig-field").first.bounding_box()
        return box["x"] + valence * box["width"], box["y"] + (1 - arousal) * box["height"]

    def drag_pad(self, start, end):
        """Drag the mouse between two (valence, arousal) points of the first pad."""
        self.page.mouse.move(*self.on_pad(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_pad(*end), steps=3)
        self.page.mouse.up()
        self.settle()  # Also ends the undo step, into which the page folds the next 50 ms.

    def queue(self):
        """Press Run, and return the server's answer."""
        self.page.route(f"{self.server.url}/api/prompt", self._swap_loader)
        with self.page.expect_response(
            lambda it: it.url.endswith("/api/prompt") and it.request.method == "POST"
        ) as sent:
            self.page.get_by_test_id("queue-button").click()
        self.page.unroute_all()  # while any route is set, every request is slower
        return sent.value.json()

    def wait_for_end(self, prompt_id):
        """Wait until the page has heard that a run ended, in whatever way."""
        self.page.wait_for_function("(id) => ended.has(id)", arg=prompt_id, polling=50)

    def run(self, settle=True):
        """Press Run, wait until the page has heard the end, and return the history entry."""
        answer = self.queue()
        if answer.get("node_errors") or "prompt_id" not in answer:
            raise ComfyError(json.dumps(answer))
        self.wait_for_end(answer["prompt_id"])
        if settle:
            self.settle()
        return self.server.succeeded(answer["prompt_id"])

    def set_mode(self, node_type, mode):
        """Make the first node of a type "active", "muted" or "bypassed"."""
        number = {"active": 0, "muted": 2, "bypassed": 4}[mode]
        self.on_node(node_type, "(node, mode) => { node.mode = mode; }", number)

    def drop(self, name, data):
        """Drop a PNG on an empty corner of the canvas, and wait until its workflow is open."""
        self.page.evaluate(
            """([name, data]) => {
                window.replaced = app.graph.nodes[0];
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([new Uint8Array(data)], name, { type: "image/png" }));
                const drop = { dataTransfer, bubbles: true, cancelable: true, clientX: 80, clientY: 900 };
                app.canvas.canvas.dispatchEvent(new DragEvent("drop", drop));
            }""",
            [name, list(data)],
        )
        self.page.wait_for_function("app.graph.nodes[0] !== replaced && !app.extensionManager.spinner")
        self.settle()
