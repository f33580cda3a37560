// Follows each run from the Run button to its end, and gives every node this run's cards or the reason it has none.
//
// The host's onExecuted cannot do this: frontend 1.62 drops the results that arrive before the reply that names the
// job, and 1.47 hands them to whichever tab is open.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { MODES, ancestry, nodesById } from "./graph.js";
import { resultOf } from "./results.js";
import { stateOf } from "./values.js";

const PROGRESS_TEXT = "$$node-text-preview"; // the host's widget
const BYPASSED = "Bypassed, so the prompt is passed on as you wrote it.";

const ownNodes = () => [...nodesById(app.rootGraph)].filter(([, node]) => node.comfyClass?.startsWith("EPIG_"));

function howToGoOn(type, isCancelled) {
  const press = isCancelled ? "Press" : "Put it right, then press";
  return type === "EPIG_Benchmark" ? `The pictures made so far are kept. ${press} Run to resume.` : `${press} Run again.`;
}

class Job {
  /** `prompt` is the API graph, made from the open tab. */
  constructor(prompt) {
    this.prompt = prompt;
    this.nodes = new Map(
      ownNodes().map(([id, node]) => [
        id,
        { result: resultOf(node), state: stateOf(node), type: node.comfyClass, isBypassed: node.mode === MODES.bypassed },
      ]),
    );
  }

  /** All that decides a node's result. */
  inputsOf(id) {
    return JSON.stringify(ancestry(this.prompt, id).map((each) => this.prompt[each]?.inputs));
  }

  /** The host repeats cached results only at the end of a run that succeeds, so those that still hold stay. */
  start(cached) {
    for (const [id, { result, state }] of this.nodes) {
      const holds = cached.includes(id) && result.inputs === this.inputsOf(id);
      result.state = state;
      Object.assign(result, holds ? { cards: result.cards.filter((card) => !card.stopped) } : { cards: [], inputs: null });
    }
  }

  show(id, cards) {
    const node = this.nodes.get(id);
    if (!node) return;
    const shown = node.isBypassed ? cards.map(({ text }) => ({ text, notes: [BYPASSED] })) : cards;
    Object.assign(node.result, { cards: shown, inputs: this.inputsOf(id), state: node.state });
  }

  /** Say why on every node of the run, above the results that it got to. */
  stop(stoppedAt, message, isCancelled = false) {
    const title = this.prompt[stoppedAt]?._meta?.title;
    for (const [id, { result, type }] of this.nodes) {
      if (!this.prompt[id]) continue;
      if (id === stoppedAt) result.inputs = null;
      const made = result.inputs ? result.cards.filter((card) => !card.stopped) : [];
      const stopped = title && id !== stoppedAt && !isCancelled ? `The run stopped at ${title}: ${message}` : message;
      result.cards = [{ stopped, notes: [howToGoOn(type, isCancelled)] }, ...made];
    }
  }

  /** The server found a fault before it queued the graph. */
  refuse({ node_errors: byNode, error }) {
    const [id, { errors }] = Object.entries(byNode ?? {})[0] ?? [null, { errors: [error] }];
    this.stop(id, [errors[0]?.message ?? "ComfyUI refused the run.", errors[0]?.details].filter(Boolean).join(": "));
  }
}

const jobs = new Map(); // those that this page queued, by prompt id
const awaitedReplies = new Set();
let running;

async function queue(job, request) {
  try {
    const reply = await request;
    jobs.set(reply.prompt_id, job);
    return reply;
  } catch (error) {
    job.start([]);
    job.refuse(error.response ?? { error });
    throw error;
  }
}

/** Frontend 1.47 would go on showing "0:00:49 left". */
function removeProgressText() {
  for (const [, node] of ownNodes()) {
    const widget = node.widgets?.find(({ name }) => name === PROGRESS_TEXT);
    if (widget) node.removeWidget(widget);
  }
}

/** What each of the server's messages does. `job` is undefined for a run that this page did not queue. */
const HANDLERS = {
  execution_cached(job, { nodes }) {
    for (const [id, each] of jobs) if (each === running) jobs.delete(id);
    running = job;
    job?.start(nodes);
  },
  executed(job, { node, display_node: shownOn, output }) {
    // An unknown run is one from before the page was reloaded.
    if (output?.epig) (job ?? new Job({})).show(String(shownOn ?? node), output.epig);
  },
  execution_error: (job, { node_id: id, exception_message: message }) => job?.stop(id, message.trim()),
  execution_interrupted: (job, { node_id: id }) => job?.stop(id, "The run was cancelled.", true),
};

export function followJobs(onChange) {
  const { queuePrompt } = api;
  api.queuePrompt = function (number, graphs, ...rest) {
    const reply = queue(new Job(graphs.output), queuePrompt.call(this, number, graphs, ...rest));
    awaitedReplies.add(reply);
    return reply.finally(() => awaitedReplies.delete(reply));
  };

  let handled = Promise.resolve(); // keeps the messages in order
  for (const [name, handle] of Object.entries(HANDLERS)) {
    api.addEventListener(name, ({ detail }) => {
      for (const card of detail.output?.epig ?? []) card.live = true;
      const step = async () => {
        if (!jobs.has(detail.prompt_id)) await Promise.allSettled(awaitedReplies);
        handle(jobs.get(detail.prompt_id), detail);
        onChange();
      };
      handled = handled.then(step).catch(console.error);
    });
  }
  for (const end of ["execution_success", "execution_error", "execution_interrupted", "reconnecting"]) {
    api.addEventListener(end, removeProgressText);
  }
}
