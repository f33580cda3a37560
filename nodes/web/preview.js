// The card that Emotion Prompt would show if it were run now.
import { Asker, ask } from "./asking.js";
import { MODES } from "./graph.js";
import { knownValues, widgetOf } from "./values.js";

const CHOICE = /\{[^{}]*\|[^{}]*\}/;
const DRAWN = "Each run draws anew from the choices in { }.";

export const hasPreview = (node) => node.comfyClass === "EPIG_EmotionPrompt";

export class Preview {
  cards = [];

  constructor(node, onAnswer) {
    this.node = node;
    this.asker = new Asker(
      () => this.question,
      (question) => this.request(JSON.parse(question)),
      ({ error, ...card }, isCurrent) => {
        if (!isCurrent) return;
        this.cards = [error ? { stopped: error } : card];
        this.answered = this.question;
        onAnswer();
      },
    );
  }

  /** The node's values as JSON, or null if only a run can tell what it gives. */
  get question() {
    const values = this.node.graph && this.node.mode === MODES.active && knownValues(this.node);
    return values ? JSON.stringify(values) : null;
  }

  get isWaiting() {
    return this.answered !== this.question;
  }

  sync() {
    this.asker.sync();
  }

  async request(values) {
    const prompt = await this.asQueued(values.prompt);
    const headers = { "Content-Type": "application/json" };
    const card = await ask("/epig/preview", { method: "POST", headers, body: JSON.stringify({ ...values, prompt }) });
    if (prompt !== values.prompt && CHOICE.test(values.prompt)) card.notes?.push(DRAWN);
    return card;
  }

  /** Run drops a typed prompt's comments and settles its choices. One draw serves until the text changes. */
  async asQueued(text) {
    const widget = widgetOf(this.node, "prompt");
    if (text !== widget.value || !widget.serializeValue) return text;
    if (text !== this.drawn?.from) this.drawn = { from: text, text: await widget.serializeValue({}, 0) };
    return this.drawn.text;
  }
}
