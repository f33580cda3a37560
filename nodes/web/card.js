// Draws what a node returned as ui.epig; nodes/sockets.py describes the parts of a card, and jobs.js adds `stopped`.
import { element } from "./dom.js";

const MAX_HEIGHT = 150; // a node grows this far for its result; past that the result scrolls
const MAX_CARDS = 200;
const NONE = [];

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

function rowList(rows) {
  const cells = rows.flatMap(([label, value]) => [element("dt", "", label), element("dd", "", String(value ?? "") || "–")]);
  return element("dl", "", ...cells);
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

function drawCard({ stopped, text, spans, rows, table, link, notes = [] }) {
  const parts = [
    stopped && element("p", "epig-stopped", stopped),
    text && markedText(text, spans),
    link && linkTo(link),
    rows?.length && rowList(rows),
    table && tableOf(table),
    ...notes.map((note) => element("p", "epig-note", note)),
  ];
  return element("section", "epig-card", ...parts.filter(Boolean));
}

export class ResultCard {
  height = 0;

  constructor(onResize) {
    this.content = element("div", "epig-cards");
    const scroller = element("div", "epig-scroll", this.content);
    scroller.tabIndex = 0;
    scroller.dataset.captureWheel = "true";
    scroller.setAttribute("aria-label", "Result of the last run");
    this.element = element("div", "epig-result", scroller);
    new ResizeObserver(() => {
      // Off screen, the content measures 0. While a run has emptied it, the pad above should not jump.
      if (!this.content.offsetHeight || (this.height && !this.content.firstChild)) return;
      this.height = Math.min(this.content.offsetHeight, MAX_HEIGHT);
      this.element.style.minHeight = `${this.height}px`;
      onResize();
    }).observe(this.content);
  }

  /** Show a run's cards: one, or one for each item of a list. */
  show(cards = NONE) {
    if (cards === this.cards) return;
    this.cards = cards;
    const items = cards.filter((card) => !card.stopped);
    const drawn = items.slice(0, MAX_CARDS).map(drawCard);
    if (items.length > 1) {
      drawn.forEach((card, index) => card.prepend(element("span", "epig-count", `${index + 1} / ${items.length}`)));
    }
    if (items.length > MAX_CARDS) drawn.push(element("p", "epig-note", `${items.length - MAX_CARDS} more not shown.`));
    this.content.replaceChildren(...cards.filter((card) => card.stopped).map(drawCard), ...drawn);
  }
}
