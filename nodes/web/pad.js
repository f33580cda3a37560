// Ties a plane to a node's ordinary widgets. The pad holds no value of its own.
import { api } from "../../scripts/api.js";
import { element } from "./dom.js";
import { Plane } from "./plane.js";

const MIXER = "EPIG_EmotionMixer";
const HEIGHTS = { [MIXER]: 240, EPIG_EmotionPad: 300, EPIG_EmotionPrompt: 280 };
const LATER = "The emotion is known once the graph runs.";

export const hasPad = (node) => node.comfyClass in HEIGHTS;

async function ask(path) {
  const response = await api.fetchApi(path);
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return response.json();
}

let emotions;
const namedEmotions = () => (emotions ??= ask("/epig/emotions").catch(() => ((emotions = undefined), [])));

const emotionWidget = (node) => node.widgets.find(({ name }) => name === "emotion");

/** The first linked input that takes the choice of emotion away from the node's own widgets. */
function overrulingInput(node) {
  const overrules = ({ name }) => node.comfyClass === MIXER || name === "target" || name === "emotion";
  return node.inputs.find((input) => input.link != null && overrules(input));
}

/** The emotion that a node will use, in the emotion grammar, or null if only a run can tell. */
function emotionText(node, seen = []) {
  const input = overrulingInput(node);
  if (!input) return ownText(node);
  const source = input.name === "target" && node.getInputNode(node.inputs.indexOf(input));
  const readable = source && hasPad(source) && source.mode === LiteGraph.ALWAYS && !seen.includes(source);
  return readable ? emotionText(source, [...seen, node]) : null;
}

function ownText(node) {
  if (node.comfyClass !== MIXER) return String(emotionWidget(node).value);
  const weights = node.widgets.filter(({ value }) => typeof value === "number");
  return weights.map(({ name, value }) => `${value.toFixed(6)} ${name}`).join(" + ");
}

export class Pad {
  constructor(node) {
    this.node = node;
    this.height = HEIGHTS[node.comfyClass];
    this.plane = new Plane((point) => this.write(point));
    this.banner = element("div", "epig-banner");
    this.banner.hidden = true;
    this.plane.field.append(this.banner);
    this.readout = element("div", "epig-readout");
    this.readout.setAttribute("aria-live", "polite");
    this.element = element("div", "epig-pad", this.plane.element, this.readout);
    this.element.style.minHeight = `${this.height}px`;
    namedEmotions().then((all) => this.plane.setEmotions(all));
  }

  write({ name, valence, arousal }) {
    const widget = emotionWidget(this.node);
    widget.value = name ?? `${valence.toFixed(2)}, ${arousal.toFixed(2)}`;
    widget.callback?.(widget.value);
    this.node.setDirtyCanvas(true, true);
    this.sync();
  }

  sync() {
    const link = overrulingInput(this.node)?.name;
    const text = emotionText(this.node);
    if (this.state === JSON.stringify([link, text])) return;
    this.state = JSON.stringify([link, text]);
    this.text = text;
    const mixer = this.node.comfyClass === MIXER;
    this.plane.setLocked(mixer || Boolean(link));
    this.banner.hidden = !link;
    this.banner.textContent = `Set by the linked ${link} input.${mixer ? "" : " Unlink it to drag."}`;
    this.refresh();
  }

  /** Ask about the current text, one request at a time, and show only an answer that is still true. */
  async refresh() {
    if (this.asking) return;
    this.asking = true;
    let text, answer;
    do {
      text = this.text;
      answer = text === null ? { note: LATER } : await this.describe(text);
      if (answer.words) this.read(answer);
    } while (text !== this.text);
    this.asking = false;
    this.plane.show(answer.words ? answer : null);
    this.banner.classList.toggle("epig-top", answer.arousal < 0.5); // away from the point
    if (!answer.words) this.say(answer.error ? "epig-error" : "epig-later", answer.error ?? answer.note);
  }

  async describe(emotion) {
    try {
      return await ask(`/epig/target?${new URLSearchParams({ emotion: emotion.slice(0, 1001) })}`);
    } catch {
      return { note: "ComfyUI did not answer, so the nearest words are not shown." };
    }
  }

  read({ label, valence, arousal, words }) {
    const place = `valence ${valence.toFixed(2)} · arousal ${arousal.toFixed(2)}`;
    const near = /[a-z]/i.test(label) ? null : this.plane.nearest({ valence, arousal }, this.plane.marks);
    const name = near ? `near ${near.name}` : label;
    this.readout.title = `${name}\nNearest words: ${words.join(", ")}`;
    this.readout.replaceChildren(
      element("div", "epig-where", element("b", "", name), element("span", "", place)),
      element("div", "epig-words", ...words.map((word) => element("span", "", word))),
    );
  }

  say(className, message) {
    this.readout.title = message;
    this.readout.replaceChildren(element("div", className, message));
  }
}
