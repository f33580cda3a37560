// Makes a bypassed prompt node give the plain prompt.
//
// The host's bypass passes on links and never typed text, so the sampler would get an empty prompt. These nodes are
// therefore sent as if they were active, at intensity 0. Their lists and their target then still line up.
import { app } from "../../scripts/app.js";
import { MODES, ancestry, isLink, nodesById } from "./graph.js";

const SELECTOR = "EPIG_VADDescriptorSelector";
const NEEDED = ["prompt", "emotion", "every_combination"]; // of the typed values

/** For each node, what makes it leave the prompt alone. Each changes the API graph `prompt`. */
const SWITCH_OFF = {
  EPIG_EmotionPrompt: setIntensityToZero,
  EPIG_PromptDecomposer: dropSettings,
  [SELECTOR]: setIntensityToZero,
  EPIG_RoleAwareAugmenter(prompt, id) {
    const { inputs } = prompt[id];
    if (isLink(inputs.descriptors)) inputs.descriptors = withoutWords(prompt, inputs.descriptors);
  },
};

export const runsWhenBypassed = (node) => node.comfyClass in SWITCH_OFF;

/** A setting that the node would refuse is no reason to stop a run that bypasses it. */
function dropSettings(prompt, id) {
  const kept = Object.entries(prompt[id].inputs).filter(([name, value]) => isLink(value) || NEEDED.includes(name));
  prompt[id].inputs = Object.fromEntries(kept);
}

function setIntensityToZero(prompt, id) {
  dropSettings(prompt, id);
  const { inputs, class_type: type } = prompt[id];
  inputs.intensity = 0;
  if (type === SELECTOR && !inputs.target) {
    // Its mixer was bypassed with it.
    prompt[`${id}_neutral`] = { class_type: "EPIG_EmotionPad", inputs: { emotion: "neutral" } };
    inputs.target = [`${id}_neutral`, 0];
  }
}

/** The link, from copies of the nodes behind it whose selector chooses nothing. Others may still use the originals. */
function withoutWords(prompt, [id, output]) {
  const copy = `${id}_plain`;
  if (!ancestry(prompt, id).some((each) => prompt[each]?.class_type === SELECTOR)) return [id, output];
  if (!prompt[copy]) {
    const { inputs } = (prompt[copy] = { ...prompt[id], inputs: { ...prompt[id].inputs } });
    if (prompt[copy].class_type === SELECTOR) setIntensityToZero(prompt, copy);
    else for (const name in inputs) if (isLink(inputs[name])) inputs[name] = withoutWords(prompt, inputs[name]);
  }
  return [copy, output];
}

/** The workflow that goes into saved pictures shows the node as the artist left it. */
function markBypassed(workflow, node) {
  const graph = node.graph.isRootGraph ? workflow : workflow.definitions.subgraphs.find(({ id }) => id === node.graph.id);
  graph.nodes.find(({ id }) => String(id) === String(node.id)).mode = MODES.bypassed;
}

const woken = new Set(); // bypassed nodes that are active while an API graph is being made
let calls = 0;

async function whileActive(nodes, action) {
  for (const node of nodes) woken.add(node);
  for (const node of nodes) node.mode = MODES.active;
  calls += 1;
  try {
    return await action();
  } finally {
    if (--calls === 0) {
      for (const node of woken) node.mode = MODES.bypassed;
      woken.clear();
    }
  }
}

export function passPlainPromptsOn() {
  const { graphToPrompt } = app;
  app.graphToPrompt = async function (graph = app.rootGraph, ...rest) {
    const isBypassed = (node) => runsWhenBypassed(node) && (node.mode === MODES.bypassed || woken.has(node));
    const bypassed = [...nodesById(graph)].filter(([, node]) => isBypassed(node));
    const nodes = bypassed.map(([, node]) => node);
    const made = await whileActive(nodes, () => graphToPrompt.call(this, graph, ...rest));
    for (const [id, node] of bypassed) {
      markBypassed(made.workflow, node);
      if (made.output[id]) SWITCH_OFF[node.comfyClass](made.output, id);
    }
    return made;
  };
}
