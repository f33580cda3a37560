// Questions about the graph on the canvas, and about the API graph that is made of it.

export const MODES = { active: 0, muted: 2, bypassed: 4 };

/** Every node as [its id in the API graph, node]. Node 3 inside subgraph node 5 has the id "5:3". */
export function* nodesById(graph, prefix = "") {
  for (const node of graph.nodes) {
    yield [`${prefix}${node.id}`, node];
    if (node.isSubgraphNode?.()) yield* nodesById(node.subgraph, `${prefix}${node.id}:`);
  }
}

/** In an API graph, a link is [the id of its source, an output's number]. */
export const isLink = Array.isArray;

/** The ids of a node of an API graph and of all that feed it, the nearest first. */
export function ancestry(prompt, id) {
  const ids = new Set([id]);
  for (const each of ids) {
    for (const [source] of Object.values(prompt[each]?.inputs ?? {}).filter(isLink)) ids.add(source);
  }
  return [...ids];
}

/**
 * The {node, slot} from which a run would give this input its value, or null. A muted source gives none, and a reroute
 * or a bypassed one only what it is given, unless `runsAnyway` says otherwise of it.
 */
export function sourceOf(node, input, runsAnyway) {
  const seen = new Set();
  const follow = (graph, link) => {
    if (!link || seen.has(link)) return null;
    seen.add(link);
    const source = graph.getNodeById(link.origin_id);
    if (!source) return {}; // an input of the subgraph around the node
    if (source.mode === MODES.muted) return null;
    if (source.type === "Reroute" || (source.mode === MODES.bypassed && !runsAnyway(source))) {
      const passedOn = source.inputs.find(({ type }) => LiteGraph.isValidConnection(type, input.type));
      return follow(graph, graph.getLink(passedOn?.link));
    }
    if (!source.isSubgraphNode?.()) return { node: source, slot: link.origin_slot };
    return follow(source.subgraph, source.subgraph.outputs[link.origin_slot]?.getLinks()[0]);
  };
  return node.graph ? follow(node.graph, node.graph.getLink(input.link)) : null;
}
