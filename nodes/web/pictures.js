// Saving a picture under a name with a date in it, and showing a saved picture's final prompt when it is opened.
import { app } from "../../scripts/app.js";
import { ancestry, nodesById } from "./graph.js";
import { resultOf } from "./results.js";
import { stateOf, widgetOf } from "./values.js";

const WRITERS = ["EPIG_EmotionPrompt", "EPIG_RoleAwareAugmenter"];

/** The host fills in %date:yyyy-MM-dd% and %KSampler.seed% only on its own save nodes. */
export function fillInPrefix(node) {
  const widget = widgetOf(node, "filename_prefix");
  widget.serializeValue = () => window.comfyAPI.utils.applyTextReplacements(app, widget.value);
}

/** The entries of a PNG that EPIG saved, or null. core/png_entry.py describes them. */
async function entriesOf(file) {
  if (file.type !== "image/png") return null;
  try {
    const { epig, epig_node: saver = "null", prompt } = await window.comfyAPI.pnginfo.getPngMetadata(file);
    const { enriched, prompts } = JSON.parse(epig);
    const texts = (prompts ?? [enriched]).filter((text) => typeof text === "string");
    return { texts, saver: JSON.parse(saver), prompt: JSON.parse(prompt.replace(/\bNaN\b/g, "null")) }; // Python writes NaN
  } catch {
    return null; // it has none, or they are damaged; the host opens what it can
  }
}

/** The id of the node that wrote the picture's prompt. If the picture does not name its saver, all that may have. */
function writersOf({ prompt, saver }) {
  const isWriter = (id) => WRITERS.includes(prompt[id]?.class_type);
  const source = prompt[saver]?.inputs.enriched?.[0];
  return source ? ancestry(prompt, source).filter(isWriter).slice(0, 1) : Object.keys(prompt).filter(isWriter);
}

export function showPromptsOfOpenedPictures() {
  const { handleFile } = app;
  app.handleFile = async function (file, ...rest) {
    const before = new Set(app.rootGraph.nodes);
    const outcome = await handleFile.call(this, file, ...rest);
    const isOpened = !app.rootGraph.nodes.some((node) => before.has(node));
    const entries = isOpened && (await entriesOf(file));
    if (!entries) return outcome;

    const writers = writersOf(entries);
    const which = writers.length > 1 ? `, from one of this workflow's ${writers.length} prompt nodes` : "";
    const cards = entries.texts.map((text) => ({ text, notes: [`Saved in ${file.name}${which}.`] }));
    for (const [id, node] of nodesById(app.rootGraph)) {
      Object.assign(resultOf(node), { cards: writers.includes(id) ? cards : [], inputs: null, state: stateOf(node) });
    }
    return outcome;
  };
}
