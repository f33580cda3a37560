// Draws what a node returned as ui.epig; nodes/sockets.py describes the parts of a card, and jobs.js adds `stopped`.
import { element } from "./dom.js";
import { drawSearch } from "./search.js";

const MAX_HEIGHT = 150; // a node grows this far for its result; past that the result scrolls
const STEADY_HEIGHT = 190; // of a card that follows the pad, which must not move under the pointer
const MAX_CARDS = 200;
const NONE = [];
const STATUS = {
  run: "",
  changed: "Changed since this run. Press Run to see the result.",
  preview: "Preview",
  waiting: "Preview: updating…",
};

function markedText(text, spans = []) {
  const points = Array.from(text); // spans count code points, as Python does
  const paragraph = element("p", "epig-text");
  let done = 0;
  for (const [start, end] of spans) {
    paragraph.append(points.slice(done, start).join(""), element("mark", "", points.slice(start, end).join("")));
    done = end;
  }
  paragraph.append(points.slice(done).join(""));
  return paragraph;
}

function rowList(rows, className = "") {
  const cells = rows.flatMap(([label, value]) => [element("dt", "", label), element("dd", "", String(value ?? "") || "–")]);
  return element("dl", className, ...cells);
}

function tableOf({ columns, rows }) {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell ?? "")));
  return element("table", "", line("th", columns), ...rows.map((row) => line("td", row)));
}

function linkTo({ label, url }) {
  // Relative to the page, since ComfyUI may be served under a path.
  const address = new URL(url.replace(/^\//, ""), document.baseURI);
  if (!["http:", "https:"].includes(address.protocol)) return label;
  return Object.assign(element("a", "", label), { href: address, target: "_blank", rel: "noopener" });
}

function drawCard({ stopped, text, spans, cues, rows, table, search, link, notes = [] }, editor) {
  const parts = [
    stopped && element("p", "epig-stopped", stopped),
    text && markedText(text, spans),
    link && linkTo(link),
    cues && editor.draw(cues),
    !cues && rows?.length && rowList(rows),
    table && tableOf(table),
    ...notes.map((note) => element("p", "epig-note", note)),
    cues && rows?.length && rowList(rows, "epig-inline"),
    search && drawSearch(search),
  ];
  return element("section", "epig-card", ...parts.filter(Boolean));
}

export class ResultCard {
  /** `editor` draws the cues. */
  constructor(editor, isSteady, onResize) {
    this.editor = editor;
    this.content = element("div", "epig-cards");
    this.status = Object.assign(element("p", "epig-status"), { hidden: true });
    const scroller = element("div", "epig-scroll", this.status, this.content);
    scroller.tabIndex = 0;
    scroller.dataset.captureWheel = "true";
    scroller.setAttribute("aria-label", "Result");
    this.element = element("div", "epig-result", scroller);
    this.resize(isSteady ? STEADY_HEIGHT : 0);
    if (isSteady) return;
    new ResizeObserver(() => {
      // Off screen, the content measures 0. While a run has emptied it, the pad above should not jump.
      if (!this.content.offsetHeight || (this.height && !this.content.firstChild)) return;
      this.resize(Math.min(this.content.offsetHeight, MAX_HEIGHT));
      onResize();
    }).observe(this.content);
  }

  resize(height) {
    this.height = height;
    this.element.style.minHeight = `${height}px`;
  }

  /** Show one card, or one for each item of a list. `kind` is a key of STATUS. */
  show(cards, kind) {
    if (kind !== this.element.dataset.kind) {
      this.element.dataset.kind = kind;
      this.element.ariaBusy = String(kind === "waiting");
      Object.assign(this.status, { textContent: STATUS[kind], hidden: !STATUS[kind] });
    }
    const shown = cards?.length ? cards : NONE;
    const lists = this.editor.state;
    if (shown === this.cards && lists === this.lists) return;
    [this.cards, this.lists] = [shown, lists];

    const draw = (card) => drawCard(card, this.editor);
    const items = shown.filter((card) => !card.stopped);
    const drawn = items.slice(0, MAX_CARDS).map(draw);
    if (items.length > 1) {
      drawn.forEach((card, index) => card.prepend(element("span", "epig-count", `${index + 1} / ${items.length}`)));
    }
    if (items.length > MAX_CARDS) drawn.push(element("p", "epig-note", `${items.length - MAX_CARDS} more not shown.`));
    this.content.replaceChildren(...shown.filter((card) => card.stopped).map(draw), ...drawn);
  }
}
