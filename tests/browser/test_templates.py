from itertools import combinations
from urllib.parse import quote

import pytest
from frontend import RAN, TEMPLATES, template
from playwright.sync_api import expect
from server import PACK_FOLDER

# In graph units, as drawn: by the canvas, or by the elements of the Vue renderer.
BOXES = """() => app.graph.nodes.map((node) => {
    let [x, y, width, height] = node.boundingRect;
    if (LiteGraph.vueNodesMode) {
        const box = document.querySelector(`.lg-node[data-node-id="${node.id}"]`).getBoundingClientRect();
        [x, y] = app.canvas.convertEventToCanvasOffset({ clientX: box.x, clientY: box.y });
        [width, height] = [box.width / app.canvas.ds.scale, box.height / app.canvas.ds.scale];
    }
    return [node.title, [x, y, x + width, y + height]];
})"""


def overlaps(boxes):
    return [
        (one, other)
        for (one, a), (other, b) in combinations(boxes, 2)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]


def assert_tidy(frontend, workflow):
    boxes = frontend.page.evaluate(BOXES)
    assert overlaps(boxes) == []
    groups = [group["bounding"] for group in workflow["groups"]]
    strays = [
        (title, box)
        for title, box in boxes
        if not any(x <= box[0] and y <= box[1] and box[2] <= x + w and box[3] <= y + h for x, y, w, h in groups)
    ]
    assert strays == []


@pytest.mark.parametrize("name", TEMPLATES)
def test_template_opens_matches_its_twin_and_runs(frontend, name):
    workflow = frontend.server.get(f"/api/workflow_templates/{quote(PACK_FOLDER)}/{name}.json")
    frontend.use("canvas")
    frontend.load(workflow)
    x, _, width, _ = workflow["groups"][-1]["bounding"]
    frontend.look_at([0, 0, x + width, 1000], scale=min(0.62, 1300 / (x + width)))

    missing = "app.graph.nodes.filter((n) => n.has_errors || !LiteGraph.registered_node_types[n.type]).map(n => n.type)"
    assert frontend.page.evaluate(missing) == []
    assert frontend.exported() == template(name, api=True), "run tools/build_templates.py"
    assert_tidy(frontend, workflow)

    if name == "benchmark":
        frontend.enter("EPIG_Benchmark", run_name="browser", quick=True, prompts="a beach at sunset")
    outputs = frontend.run()["outputs"]
    cards = sum(len(output.get("epig", [])) for output in outputs.values())
    panels = frontend.page.locator(".epig-panel")
    assert cards > 0
    expect(frontend.page.locator(f"{RAN} .epig-card")).to_have_count(cards)
    assert panels.filter(has=frontend.page.locator(f"{RAN} .epig-card")).count() == panels.count()
    assert_tidy(frontend, workflow)

    frontend.use("vue")
    expect(frontend.page.locator(f".lg-node {RAN} .epig-card")).to_have_count(cards)
    assert_tidy(frontend, workflow)


def test_unfolding_the_five_nodes_covers_none_of_them(renderer):
    renderer.load(template("five_nodes"))
    renderer.look_at([400, 0, 1130, 1100], scale=0.7)
    folds = renderer.page.get_by_role("button", name="Show advanced inputs")
    for _ in range(folds.count()):
        folds.first.dispatch_event("click")
    renderer.settle()
    assert renderer.page.get_by_role("button", name="Hide advanced inputs").count() >= 3
    assert overlaps(renderer.page.evaluate(BOXES)) == []
