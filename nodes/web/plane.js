// The valence–arousal plane: named emotions, one point, and the pointer and keys that move it.
import { element } from "./dom.js";

const SNAP = { labelled: 7, plain: 3 }; // pixels from a named emotion that count as on it
const LABEL_GAP = [16, 13]; // pixels kept clear around a label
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

  /** `onPick` gets {valence, arousal, name?} when the artist moves the point. */
  constructor(onPick) {
    this.onPick = onPick;
    this.handle = element("div", "epig-handle");
    this.field = element("div", "epig-field", this.handle);
    this.field.setAttribute("role", "application");
    this.field.setAttribute("aria-label", "Emotion pad. Arrow keys move the point; Enter takes the nearest name.");
    const axis = (name, ...ends) => element("div", `epig-axis epig-${name}`, ...ends.map((end) => element("span", "", end)));
    this.element = element(
      "div",
      "epig-plane",
      axis("arousal", "quiet", "arousal", "intense"),
      this.field,
      axis("valence", "unpleasant", "valence", "pleasant"),
    );
    this.field.addEventListener("pointerdown", (event) => this.press(event));
    this.field.addEventListener("pointermove", (event) => this.move(event));
    this.field.addEventListener("pointerleave", () => this.hover(null));
    this.field.addEventListener("keydown", (event) => this.key(event));
    new ResizeObserver(() => this.chooseLabels()).observe(this.field);
    this.show(null);
  }

  setEmotions(emotions) {
    this.marks = emotions.map((emotion) => {
      const label = element("span", "", emotion.name);
      const dot = place(element("div", "epig-mark", label), emotion);
      dot.dataset.name = emotion.name;
      return { ...emotion, dot, label };
    });
    this.field.prepend(...this.marks.map(({ dot }) => dot));
    this.chooseLabels();
  }

  setLocked(locked) {
    this.locked = locked;
    this.field.tabIndex = locked ? -1 : 0;
    this.field.setAttribute("aria-disabled", locked);
  }

  show(point) {
    this.point = point;
    this.handle.hidden = !point;
    if (point) place(this.handle, point);
  }

  /** Label as many emotions as have room, earliest first; the rest are dots that name themselves on hover. */
  chooseLabels() {
    const { clientWidth: width, clientHeight: height } = this.field;
    if (!width) return;
    const taken = [];
    const halfWidths = this.marks.map(({ label }) => label.offsetWidth / 2);
    this.marks.forEach((mark, index) => {
      const half = halfWidths[index];
      const x = Math.min(width - half - 2, Math.max(half + 2, mark.valence * width));
      const y = (1 - mark.arousal) * height;
      mark.labelled = taken.every(
        (other) => Math.abs(other.x - x) > other.half + half + LABEL_GAP[0] || Math.abs(other.y - y) > 2 * LABEL_GAP[1],
      );
      if (mark.labelled) taken.push({ x, y, half });
      mark.label.style.left = `${x - mark.valence * width}px`;
      mark.dot.classList.toggle("epig-labelled", mark.labelled);
      mark.dot.classList.toggle("epig-high", y < 20);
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
    if (this.locked || event.button !== 0) return;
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
    if (this.locked || event.ctrlKey || event.metaKey || event.altKey || !(arrow || event.key === "Enter")) return;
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
