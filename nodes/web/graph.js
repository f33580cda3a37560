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
 * Whether a run would give this input a value through its link. A muted source gives none, and a reroute or a
 * bypassed one only what it is given, unless `runsAnyway` says otherwise of it.
 */
export function isFed(node, input, runsAnyway) {
  const seen = new Set();
  const fedBy = (graph, link) => {
    if (!link || seen.has(link)) return false;
    seen.add(link);
    const source = graph.getNodeById(link.origin_id);
    if (!source) return true; // an input of the subgraph around the node
    if (source.mode === MODES.muted) return false;
    if (source.type === "Reroute" || (source.mode === MODES.bypassed && !runsAnyway(source))) {
      const passedOn = source.inputs.find(({ type }) => LiteGraph.isValidConnection(type, input.type));
      return fedBy(graph, graph.getLink(passedOn?.link));
    }
    if (!source.isSubgraphNode?.()) return true;
    return fedBy(source.subgraph, source.subgraph.outputs[link.origin_slot]?.getLinks()[0]);
  };
  return fedBy(node.graph, node.graph.getLink(input.link));
}
