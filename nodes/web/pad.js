// Ties a plane to a node's ordinary widgets. The pad holds no value of its own.
import { Asker, ask } from "./asking.js";
import { element } from "./dom.js";
import { Plane } from "./plane.js";
import { hasPreview } from "./preview.js";
import { emotionOf, linkedInputs, widgetOf } from "./values.js";

const HEIGHTS = { EPIG_EmotionMixer: 250, EPIG_EmotionPad: 310, EPIG_EmotionPrompt: 260 };
const BANNER_HEIGHT = 24;
const LONGEST = 1001; // enough for the server to say that the text is too long

const rounded = (value) => (value + 1e-9).toFixed(2); // 0.585 is stored a hair below itself

export const hasPad = (node) => node.comfyClass in HEIGHTS;

let emotions;
async function namedEmotions() {
  try {
    return await (emotions ??= ask("/epig/emotions"));
  } catch {
    emotions = undefined; // the next pad asks again
    return [];
  }
}

const describe = (emotion) => ask(`/epig/target?${new URLSearchParams({ emotion: emotion.slice(0, LONGEST) })}`);

export class Pad {
  constructor(node, onChange) {
    Object.assign(this, { node, onChange });
    // The mixer has no emotion text to write to, so its plane only shows.
    this.widget = widgetOf(node, "emotion");
    this.sources = this.widget ? [this.widget] : [...node.widgets];
    this.plane = new Plane(this.widget && ((point) => this.write(point)));
    this.banner = element("div", "epig-banner");
    this.banner.hidden = true;
    this.readout = Object.assign(element("div", "epig-readout"), { ariaLive: "polite" });
    this.element = element("div", "epig-pad", this.banner, this.plane.element, this.readout);
    this.element.style.minHeight = `${this.height}px`;
    this.element.classList.toggle("epig-brief", hasPreview(node)); // whose card has the words themselves
    const marked = namedEmotions().then((all) => this.plane.setEmotions(all));
    this.asker = new Asker(
      () => (this.link ? null : emotionOf(node)),
      (emotion) => marked.then(() => describe(emotion)),
      (answer, isCurrent) => {
        this.read(answer);
        if (isCurrent) this.plane.show(answer.error ? null : answer);
      },
    );
  }

  get height() {
    return this.link ? BANNER_HEIGHT : HEIGHTS[this.node.comfyClass];
  }

  write({ name, valence, arousal }) {
    this.widget.value = name ?? `${valence.toFixed(2)}, ${arousal.toFixed(2)}`;
    this.widget.callback?.(this.widget.value);
    this.node.setDirtyCanvas(true, true);
    this.onChange();
  }

  sync() {
    const names = ["target", ...this.sources.map(({ name }) => name)];
    const link = linkedInputs(this.node).find(([name]) => names.includes(name))?.[0];
    if (link !== this.link) this.overrule(link);
    this.asker.sync();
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

  read({ error, label, valence, arousal, words }) {
    if (error) {
      this.readout.title = error;
      this.readout.replaceChildren(element("div", "epig-error", error));
      return;
    }
    const near = /[a-z]/.test(label) ? null : this.plane.nearest({ valence, arousal }, this.plane.marks);
    const name = near ? `near ${near.name}` : label;
    const place = `valence ${rounded(valence)} · arousal ${rounded(arousal)}`;
    const where = element("div", "epig-where", element("b", "", name), element("span", "", place));
    const nearest = element("div", "epig-words", "nearest words", ...words.map((word) => element("span", "", word)));
    nearest.title = "The rated words nearest to this point. A run chooses words that also suit the prompt.";
    this.readout.title = "";
    this.readout.replaceChildren(where, ...(hasPreview(this.node) ? [] : [nearest]));
  }
}
