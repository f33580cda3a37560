// Where each node's cards are kept. Undo and a change of tab make the nodes anew, so they are kept by tab and id.
import { app } from "../../scripts/app.js";
import { stateOf } from "./values.js";

const tabs = new WeakMap(); // a tab's undo history → Map(a node's key → its result)
const newcomers = new WeakSet();

const locator = ({ graph, id }) => (graph.isRootGraph ? String(id) : `${graph.id}:${id}`);

/** A node that the artist adds may take the id of one that was undone, and must not take its result too. */
export function noteCreated(node) {
  if (!app.configuringGraph) newcomers.add(node);
}

/** The result of a node of the open tab: {cards, inputs, state}, which a run fills in even if the tab is left meanwhile. */
export function resultOf(node) {
  const tab = app.extensionManager.workflow.activeWorkflow?.changeTracker ?? app;
  if (!tabs.has(tab)) tabs.set(tab, new Map());
  const [results, key] = [tabs.get(tab), `${node.comfyClass} ${locator(node)}`];
  if (newcomers.delete(node)) results.set(key, { cards: [] });
  if (!results.has(key)) results.set(key, {});
  return results.get(key);
}

/** Whether the node was changed after its cards were made. Cards that came with an opened file are of that file. */
export function isOutdated(node) {
  const state = stateOf(node);
  return (resultOf(node).state ??= state) !== state;
}

export function cardsOf(node) {
  // The host's own copy serves a workflow opened from the history. What it heard live may be another tab's.
  const hosts = app.nodeOutputs?.[locator(node)]?.epig;
  return resultOf(node).cards ?? (hosts?.[0]?.live ? undefined : hosts);
}
