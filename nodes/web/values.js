// What a node's inputs hold, as far as the page can tell without a run.
import { runsWhenBypassed } from "./bypass.js";
import { sourceOf } from "./graph.js";

const TARGET_MAKERS = ["EPIG_EmotionPad", "EPIG_EmotionMixer"];

export const widgetOf = (node, name) => node.widgets?.find((widget) => widget.name === name);

const savedWidgets = (node) => node.widgets?.filter((it) => it.serialize !== false && it.options?.serialize !== false) ?? [];

/** [name, source] for each input that a run takes from its link. */
export function linkedInputs(node) {
  return node.inputs.map((input) => [input.name, sourceOf(node, input, runsWhenBypassed)]).filter(([, source]) => source);
}

/** The values of the widgets that no link overrules. */
function typedValues(node) {
  const linked = linkedInputs(node).map(([name]) => name);
  return Object.fromEntries(savedWidgets(node).filter(({ name }) => !linked.includes(name)).map((it) => [it.name, it.value]));
}

/** The emotion that is typed on a node, or mixed on it, in the emotion grammar. */
export function emotionOf(node) {
  const typed = widgetOf(node, "emotion");
  if (typed) return String(typed.value);
  return savedWidgets(node).map(({ name, value }) => `${Number(value).toFixed(6)} ${name}`).join(" + ");
}

/** What a source gives, if it only passes on what is typed on it. */
function constantOf({ node, slot }) {
  if (!node || linkedInputs(node).length) return undefined;
  if (TARGET_MAKERS.includes(node.comfyClass)) return slot === 0 ? emotionOf(node) : undefined;
  const changesItself = node.widgets?.some(({ name, value }) => name === "control_after_generate" && value !== "fixed");
  return /^Primitive(Node|String|Int|Float|Boolean)/.test(node.type) && !changesItself ? node.widgets?.[0]?.value : undefined;
}

/** A node's values by name, with a target as emotion text. Null if a linked node must run first. */
export function knownValues(node) {
  const linked = linkedInputs(node).map(([name, source]) => [name, constantOf(source)]);
  if (linked.some(([, value]) => value === undefined)) return null;
  const { target, ...values } = { ...typedValues(node), ...Object.fromEntries(linked) };
  return target === undefined ? values : { ...values, emotion: target };
}

/** Text that changes whenever the artist changes what the node would do. */
export const stateOf = (node) => JSON.stringify([node.mode, knownValues(node) ?? typedValues(node)]);
