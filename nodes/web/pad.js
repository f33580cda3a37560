// Ties a plane to a node's ordinary widgets. The pad holds no value of its own.
import { api } from "../../scripts/api.js";
import { runsWhenBypassed } from "./bypass.js";
import { element } from "./dom.js";
import { isFed } from "./graph.js";
import { Plane } from "./plane.js";

const HEIGHTS = { EPIG_EmotionMixer: 250, EPIG_EmotionPad: 310, EPIG_EmotionPrompt: 300 };
const BANNER_HEIGHT = 24;
const LONGEST = 1001; // enough for the server to say that the text is too long

const rounded = (value) => (value + 1e-9).toFixed(2); // 0.585 is stored a hair below itself

export const hasPad = (node) => node.comfyClass in HEIGHTS;

async function ask(path) {
  const response = await api.fetchApi(path);
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return response.json();
}

let emotions;
async function namedEmotions() {
  try {
    return await (emotions ??= ask("/epig/emotions"));
  } catch {
    emotions = undefined; // the next pad asks again
    return [];
  }
}

async function describe(emotion) {
  try {
    return await ask(`/epig/target?${new URLSearchParams({ emotion: emotion.slice(0, LONGEST) })}`);
  } catch {
    return { error: "ComfyUI did not answer, so the nearest words cannot be shown." };
  }
}

export class Pad {
  constructor(node) {
    this.node = node;
    // The mixer has no emotion text to write to, so its plane only shows.
    this.widget = node.widgets.find(({ name }) => name === "emotion");
    this.sources = this.widget ? [this.widget] : [...node.widgets];
    this.plane = new Plane(this.widget && ((point) => this.write(point)));
    this.banner = element("div", "epig-banner");
    this.banner.hidden = true;
    this.readout = Object.assign(element("div", "epig-readout"), { ariaLive: "polite" });
    this.element = element("div", "epig-pad", this.banner, this.plane.element, this.readout);
    this.element.style.minHeight = `${this.height}px`;
    this.marked = namedEmotions().then((all) => this.plane.setEmotions(all));
  }

  get height() {
    return this.link ? BANNER_HEIGHT : HEIGHTS[this.node.comfyClass];
  }

  /** The node's emotion, in the emotion grammar. */
  get text() {
    if (this.widget) return String(this.widget.value);
    return this.sources.map(({ name, value }) => `${Number(value).toFixed(6)} ${name}`).join(" + ");
  }

  write({ name, valence, arousal }) {
    this.widget.value = name ?? `${valence.toFixed(2)}, ${arousal.toFixed(2)}`;
    this.widget.callback?.(this.widget.value);
    this.node.setDirtyCanvas(true, true);
    this.sync();
  }

  sync() {
    const names = ["target", ...this.sources.map(({ name }) => name)];
    const decides = (input) => names.includes(input.name) && isFed(this.node, input, runsWhenBypassed);
    const link = this.node.inputs.find(decides)?.name;
    if (link !== this.link) this.overrule(link);
    if (!link && !this.asking && this.text !== this.shown) this.refresh();
  }

  /** While a linked input decides the emotion, the plane gives way to a line that says so. */
  overrule(link) {
    this.link = link;
    this.banner.hidden = !link;
    this.banner.textContent = `The linked ${link} input sets the emotion.`;
    this.plane.element.hidden = this.readout.hidden = Boolean(link);
    this.element.style.minHeight = `${this.height}px`;
    if (this.widget) this.widget.disabled = link === "target";
    this.node.setDirtyCanvas(true, true);
  }

  /** Ask about the text, one request at a time, until the answer is for the text as it now stands. */
  async refresh() {
    this.asking = true;
    await this.marked;
    let answer;
    while (this.text !== this.shown) {
      this.shown = this.text;
      answer = await describe(this.shown);
      this.read(answer);
    }
    this.asking = false;
    if (answer) this.plane.show(answer.error ? null : answer);
  }

  read({ error, label, valence, arousal, words }) {
    if (error) {
      this.readout.title = error;
      this.readout.replaceChildren(element("div", "epig-error", error));
      return;
    }
    const near = /[a-z]/.test(label) ? null : this.plane.nearest({ valence, arousal }, this.plane.marks);
    const name = near ? `near ${near.name}` : label;
    const place = `valence ${rounded(valence)} · arousal ${rounded(arousal)}`;
    this.readout.title = `The pool's nearest words: ${words.join(", ")}. A run picks ones that suit the prompt.`;
    this.readout.replaceChildren(
      element("div", "epig-where", element("b", "", name), element("span", "", place)),
      element("div", "epig-words", "nearest words", ...words.map((word) => element("span", "", word))),
    );
  }
}
