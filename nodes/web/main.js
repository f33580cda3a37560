// Gives EPIG nodes their panels, and keeps those in step with the graph and its runs.
import { app } from "../../scripts/app.js";
import { passPlainPromptsOn } from "./bypass.js";
import { element } from "./dom.js";
import { followJobs } from "./jobs.js";
import { Panel, needsPanel } from "./panel.js";
import { fillInPrefix, showPromptsOfOpenedPictures } from "./pictures.js";

// A value can change with no callback (undo, a link, another extension), so the panels look for themselves.
const SYNC_MS = 150;
const panels = new WeakMap();

function syncPanels() {
  for (const node of app.canvas?.graph?.nodes ?? []) panels.get(node)?.sync();
}

app.registerExtension({
  name: "EPIG",
  init() {
    const href = new URL("epig.css", import.meta.url);
    document.head.append(Object.assign(element("link"), { rel: "stylesheet", href }));
    setInterval(syncPanels, SYNC_MS);
    followJobs(syncPanels);
    passPlainPromptsOn();
    showPromptsOfOpenedPictures();
  },
  nodeCreated(node) {
    if (node.comfyClass === "EPIG_SaveImage") fillInPrefix(node);
    if (node.comfyClass?.startsWith("EPIG_") && needsPanel(node)) panels.set(node, new Panel(node, syncPanels));
  },
});
