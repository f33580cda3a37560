// The valence–arousal plane: named emotions, one point, and the pointer and keys that move it.
import { element } from "./dom.js";

const SNAP = { labelled: 7, plain: 3 }; // pixels from a named emotion that count as on it
const LABEL = { rise: 12, line: 15, gap: 6 }; // pixels: from its dot, and from the next label down and across
// The emotions that get a label, in their order of claim to the space.
const LANDMARKS = `joy calm sadness anxiety anger fear excitement surprise love awe boredom nostalgia
  despair mystery bliss sleepiness unease`.split(/\s+/);
const KEYS = "Emotion pad. Arrow keys move the point; Enter takes the nearest name.";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

const onAxis = (value) => Math.round(Math.min(1, Math.max(0, value)) * 100) / 100;
const distance = (a, b, width = 1, height = 1) =>
  Math.hypot((a.valence - b.valence) * width, (a.arousal - b.arousal) * height);

function place(item, { valence, arousal }) {
  item.style.left = `${valence * 100}%`;
  item.style.top = `${(1 - arousal) * 100}%`;
  return item;
}

export class Plane {
  marks = [];
  point = null;

  /** `onPick` gets {valence, arousal, name?} when the artist moves the point; without it, the plane only shows. */
  constructor(onPick) {
    this.onPick = onPick;
    this.handle = element("div", "epig-handle");
    this.field = element("div", "epig-field", this.handle);
    const axis = (name, ...ends) => element("div", `epig-axis epig-${name}`, ...ends.map((end) => element("span", "", end)));
    this.element = element(
      "div",
      "epig-plane",
      axis("arousal", "quiet", "arousal", "intense"),
      this.field,
      axis("valence", "unpleasant", "valence", "pleasant"),
    );
    if (onPick) {
      Object.assign(this.field, { tabIndex: 0, role: "application", ariaLabel: KEYS });
      this.field.addEventListener("pointerdown", (event) => this.press(event));
      this.field.addEventListener("keydown", (event) => this.key(event));
    }
    this.field.addEventListener("pointermove", (event) => this.move(event));
    this.field.addEventListener("pointerleave", () => this.hover(null));
    new ResizeObserver(() => this.chooseLabels()).observe(this.field);
    this.show(null);
  }

  setEmotions(emotions) {
    const rank = ({ name }) => (LANDMARKS.includes(name) ? LANDMARKS.indexOf(name) : LANDMARKS.length);
    this.marks = [...emotions].sort((a, b) => rank(a) - rank(b)).map((emotion) => {
      const label = element("span", "", emotion.name);
      const dot = place(element("div", "epig-mark", label), emotion);
      dot.dataset.name = emotion.name;
      return { ...emotion, dot, label };
    });
    this.field.prepend(...this.marks.map(({ dot }) => dot));
    this.chooseLabels();
  }

  show(point) {
    this.point = point;
    this.handle.hidden = !point;
    if (point) place(this.handle, point);
  }

  /** Label the landmarks that have room, above or below their dots; the other dots name themselves on hover. */
  chooseLabels() {
    const { clientWidth: width, clientHeight: height } = this.field;
    if (!width) return;
    const taken = [];
    const halves = this.marks.map(({ label }) => label.offsetWidth / 2);
    this.marks.forEach((mark, index) => {
      const half = halves[index];
      const [dotX, dotY] = [mark.valence * width, (1 - mark.arousal) * height];
      const x = Math.min(width - half - 3, Math.max(half + 3, dotX));
      const rows = [dotY - LABEL.rise, dotY + LABEL.rise].filter((y) => y > 7 && y < height - 7);
      const isClear = (y) =>
        taken.every((other) => Math.abs(other.x - x) > other.half + half + LABEL.gap || Math.abs(other.y - y) > other.reach);
      const y = LANDMARKS.includes(mark.name) ? rows.find(isClear) : undefined;
      mark.labelled = y !== undefined;
      if (mark.labelled) taken.push({ x, y, half, reach: LABEL.line }, { x: dotX, y: dotY, half: 0, reach: LABEL.rise - 2 });
      mark.label.style.left = `${x - dotX}px`;
      mark.label.style.top = `${(y ?? rows[0]) - dotY}px`;
      mark.dot.classList.toggle("epig-labelled", mark.labelled);
    });
  }

  nearest(point, marks, width, height) {
    const away = (mark) => distance(mark, point, width, height);
    return marks.reduce((best, mark) => (best && away(best) <= away(mark) ? best : mark), null);
  }

  /** The named emotion under the pointer, or else its coordinates. */
  under({ clientX, clientY }) {
    const box = this.field.getBoundingClientRect();
    const point = { valence: onAxis((clientX - box.left) / box.width), arousal: onAxis((box.bottom - clientY) / box.height) };
    const size = [this.field.clientWidth, this.field.clientHeight];
    const close = this.marks.filter((mark) => distance(mark, point, ...size) <= SNAP[mark.labelled ? "labelled" : "plain"]);
    const labelled = close.filter((mark) => mark.labelled);
    return this.nearest(point, labelled.length ? labelled : close, ...size) ?? point;
  }

  hover(mark) {
    for (const each of this.marks) each.dot.classList.toggle("epig-hover", each === mark);
  }

  pick(point) {
    this.show(point);
    this.hover(point);
    this.onPick(point);
  }

  press(event) {
    if (event.button !== 0) return;
    event.stopPropagation();
    this.field.setPointerCapture(event.pointerId);
    this.pressed = [event.clientX, event.clientY];
    this.pick(this.marks.find(({ label }) => label === event.target) ?? this.under(event));
  }

  move(event) {
    if (!this.field.hasPointerCapture(event.pointerId)) {
      this.hover(this.marks.find(({ label }) => label === event.target) ?? this.under(event));
      return;
    }
    // A click on a label is seldom perfectly still.
    if (this.pressed && Math.hypot(event.clientX - this.pressed[0], event.clientY - this.pressed[1]) < 3) return;
    this.pressed = null;
    this.pick(this.under(event));
  }

  key(event) {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    const from = this.point ?? { valence: 0.5, arousal: 0.5 };
    const step = event.shiftKey ? 0.1 : 0.01;
    this.pick(
      arrow
        ? { valence: onAxis(from.valence + arrow[0] * step), arousal: onAxis(from.arousal + arrow[1] * step) }
        : (this.nearest(from, this.marks) ?? from),
    );
  }
}
