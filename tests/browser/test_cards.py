"""A card shows this run's result, or why there is none, and never another run's or another node's."""

import io
import json
import re

from frontend import RAN, template
from PIL import Image
from playwright.sync_api import expect
from server import ROOT, node

PROMPT, BENCHMARK = "EPIG_EmotionPrompt", "EPIG_Benchmark"
DATED = "%date:yyyy-MM-dd%/wide%EmptyImage.width%"
# Frontend 1.47 gives the next node an undone one's id by itself.
ADD_LINKED = """(id) => {
    const node = LiteGraph.createNode("EPIG_EmotionPrompt");
    if (id) node.id = id;
    app.graph.add(node);
    node.connect("enriched", app.graph.getNodeById(1), "source");
    app.extensionManager.workflow.activeWorkflow.changeTracker.captureCanvasState();
    return node.id;
}"""
UNDO_ALL = """async () => {
    const { changeTracker } = app.extensionManager.workflow.activeWorkflow;
    for (let steps = changeTracker.undoQueue.length; steps > 0; steps--) await changeTracker.undo();
}"""


def test_each_run_shows_its_own_prompt_until_one_fails(renderer):
    """The prompt is ready before the page has read the server's reply to the Run button."""
    page = renderer.page
    renderer.load(template("quick_start"))
    for emotion in ("joy", "sadness", "joy", "anger"):
        renderer.enter(PROMPT, emotion=emotion)
        (card,) = renderer.run(settle=False)["outputs"]["4"]["epig"]
        expect(page.locator(f"{RAN} .epig-text")).to_have_text(card["text"])

    renderer.enter(PROMPT, emotion="sadnes")
    renderer.queue()
    expect(page.locator(f"{RAN} .epig-card")).to_have_text(
        [re.compile("Unknown emotion 'sadnes'.*press Run again.$")] * 2
    )


def test_a_cancelled_benchmark_says_how_to_resume(renderer):
    page = renderer.page
    loaded = {name: ["1", output] for output, name in enumerate(("model", "clip", "vae"))}
    renderer.load_api({"1": node("CheckpointLoaderSimple"), "2": node(BENCHMARK, run_name="cancelled", **loaded)})
    renderer.look_at_node(BENCHMARK)
    renderer.queue()
    progress = page.get_by_text(re.compile(r"\d+ of \d+"))
    try:
        expect(progress).to_be_visible()
    finally:
        renderer.server.post("/interrupt", {})
    expect(page.locator(f"{RAN} .epig-stopped")).to_have_text("The run was cancelled.")
    expect(page.locator(f"{RAN} .epig-card")).to_contain_text("Press Run to resume")
    expect(progress).to_have_count(0)


def test_a_node_that_takes_an_undone_nodes_id_has_an_empty_card(renderer):
    page = renderer.page
    renderer.load_api({"1": node("PreviewAny")})
    first = page.evaluate(ADD_LINKED)
    renderer.run(settle=False)
    expect(page.locator(f"{RAN} .epig-card")).to_have_count(1)

    page.evaluate(UNDO_ALL)
    expect(page.locator(".epig-panel")).to_have_count(0)
    page.evaluate(ADD_LINKED, first)
    renderer.settle()
    expect(page.locator(".epig-panel")).to_have_count(1)
    assert page.locator(f"{RAN} .epig-card").count() == 0


def test_a_result_goes_to_the_tab_that_ran_it(frontend):
    page = frontend.page
    frontend.use("canvas")
    frontend.load_prompt_node()
    prompt_id = page.evaluate(
        """async () => {
            window.first = app.extensionManager.workflow.activeWorkflow;
            const graphs = await app.graphToPrompt();
            const reply = app.api.queuePrompt(0, graphs);
            await app.loadGraphData(graphs.workflow);
            return (await reply).prompt_id;
        }"""
    )
    frontend.wait_for_end(prompt_id)
    frontend.settle()
    assert page.locator(f"{RAN} .epig-card").count() == 0

    page.evaluate("async () => { await app.loadGraphData(first.activeState, true, true, first); }")
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(frontend.server.succeeded(prompt_id)["outputs"]["2"]["text"])


def test_a_dropped_picture_of_the_first_release_shows_its_final_prompt(renderer):
    data = (ROOT / "tests/released/0.1.0/saved_by_node.png").read_bytes()
    renderer.drop("fisherman.png", data)
    expect(renderer.page.locator(f"{RAN} .epig-text")).to_have_text(
        json.loads(Image.open(io.BytesIO(data)).text["epig"])["enriched"]
    )
    expect(renderer.page.locator(f"{RAN} .epig-card")).to_contain_text("Saved in fisherman.png.")


def test_a_picture_saved_under_a_date_shows_its_prompt_on_the_node_that_wrote_it(frontend):
    frontend.use("canvas")
    frontend.load_api(
        {
            "1": node("EmptyImage", width=8, height=8),
            "2": node(PROMPT, emotion="joy"),
            "3": node(PROMPT, emotion="fear"),
            "4": node("EPIG_SaveImage", images=["1", 0], enriched=["2", 0]),
            "5": node("EPIG_SaveImage", images=["1", 0], enriched=["3", 0], filename_prefix=DATED),
        }
    )
    outputs = frontend.run(settle=False)["outputs"]
    (image,) = outputs["5"]["images"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", image["subfolder"])
    assert image["filename"].startswith("wide8_")

    frontend.drop(image["filename"], frontend.server.view(image))
    frontend.look_at([0, 0, 1000, 2000], scale=0.4)  # frontend 1.62 draws only the panels in view
    expect(frontend.page.locator(f"{RAN} .epig-text")).to_have_text([outputs["3"]["epig"][0]["text"]])


def test_a_failure_further_on_is_told_above_the_result_that_holds(frontend):
    page = frontend.page
    frontend.use("canvas")
    frontend.load_api(
        {
            "1": node("EmptyImage", width=8, height=8),
            "2": node(PROMPT, emotion="relief"),
            "3": node("EPIG_SaveImage", images=["1", 0], enriched=["2", 0], filename_prefix="first"),
        }
    )
    text = frontend.run(settle=False)["outputs"]["2"]["epig"][0]["text"]
    frontend.enter("EPIG_SaveImage", filename_prefix="../outside")
    frontend.queue()
    expect(page.locator(f"{RAN} .epig-stopped")).to_contain_text("The run stopped at Save Image with Prompt (EPIG): ")
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(text)

    frontend.enter("EPIG_SaveImage", filename_prefix="second")
    frontend.run(settle=False)
    expect(page.locator(f"{RAN} .epig-stopped")).to_have_count(0)
    expect(page.locator(f"{RAN} .epig-text")).to_have_text(text)
