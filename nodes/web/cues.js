// A card's cues by channel, and the menu that swaps, keeps or bans one. It only writes the keep and ban widgets.
import { app } from "../../scripts/app.js";
import { element } from "./dom.js";
import { linkedInputs, widgetOf } from "./values.js";

const LISTS = ["keep", "ban"];
const MAX_BANNED = 12; // shown on a card
const EDGE = 8; // pixels between the menu and the window's edge

const comparable = (entry) => entry.toLowerCase().replace(/\s+/g, " ");

function button(className, label, onClick) {
  const made = Object.assign(element("button", className, label), { type: "button" });
  made.addEventListener("click", () => onClick(made));
  return made;
}

/** Open a menu at `anchor`. Each item is [label, action], or a heading. A click or scroll elsewhere closes it. */
function openMenu(anchor, items) {
  const close = () => {
    menu.hidePopover();
    anchor.focus({ preventScroll: true });
  };
  const drawn = items.map((item) =>
    Array.isArray(item) ? button("", item[0], () => (close(), item[1]())) : element("p", "", item),
  );
  const menu = Object.assign(element("div", "epig-menu", ...drawn), { popover: "auto", role: "menu", tabIndex: -1 });
  const buttons = [...menu.querySelectorAll("button")];
  for (const each of buttons) each.role = "menuitem";
  const closeOnScroll = ({ target }) => menu.contains(target) || menu.hidePopover(); // its cue moves away
  addEventListener("wheel", closeOnScroll, { capture: true, passive: true });
  menu.addEventListener("toggle", ({ newState }) => {
    if (newState === "open") return;
    removeEventListener("wheel", closeOnScroll, { capture: true });
    menu.remove();
  });
  menu.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the host's shortcuts would act on the graph
    if (event.key === "Escape") close();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length)?.focus();
  });
  document.body.append(menu);
  menu.showPopover();

  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + EDGE < innerHeight;
  menu.style.left = `${Math.max(EDGE, Math.min(left, innerWidth - menu.offsetWidth - EDGE))}px`;
  menu.style.top = `${Math.max(EDGE, fitsBelow ? bottom + 2 : top - menu.offsetHeight - 2)}px`;
  (buttons[0] ?? menu).focus();
}

export class CueEditor {
  constructor(node, onChange) {
    Object.assign(this, { node, onChange });
  }

  /** Changes when the cues must be drawn again. */
  get state() {
    return JSON.stringify(LISTS.map((list) => widgetOf(this.node, list)?.value));
  }

  /** Why the lists cannot be written, if so. */
  get obstacle() {
    if (!LISTS.every((list) => widgetOf(this.node, list))) return "This node has no keep and ban inputs.";
    const linked = linkedInputs(this.node).find(([name]) => LISTS.includes(name));
    return linked && `The linked ${linked[0]} input decides. Unlink it to change cues here.`;
  }

  entries(list) {
    const text = this.obstacle ? "" : String(widgetOf(this.node, list).value);
    return text.split(/[,;\n]/).map((entry) => entry.trim()).filter(Boolean);
  }

  has(list, name) {
    return this.entries(list).map(comparable).includes(name);
  }

  /** Take `dropped` off both lists and put `added` on one, as one step of undo. */
  write(dropped, added = {}) {
    const gone = [dropped, ...Object.values(added)].map(comparable);
    app.canvas.emitBeforeChange();
    for (const list of LISTS) {
      const widget = widgetOf(this.node, list);
      const before = this.entries(list);
      const after = [...before.filter((entry) => !gone.includes(comparable(entry))), added[list]].filter(Boolean);
      if (after.join() === before.join()) continue;
      widget.value = after.join(", ");
      widget.callback?.(widget.value);
    }
    app.canvas.emitAfterChange();
    this.node.setDirtyCanvas(true, true);
    this.onChange();
  }

  menuFor({ name, alternatives }) {
    if (this.obstacle) return [this.obstacle];
    const others = alternatives.map((other) => [other.text, () => this.write(name, { keep: other.name })]);
    const keeping = this.has("keep", name)
      ? ["Stop keeping it", () => this.write(name)]
      : ["Keep it", () => this.write(name, { keep: name })];
    const banning = ["Ban it", () => this.write(name, { ban: name })];
    return [others.length && "Use instead", ...others, "This cue", keeping, banning].filter(Boolean);
  }

  drawCue(cue) {
    const chip = button("epig-cue", cue.text, (anchor) => openMenu(anchor, this.menuFor(cue)));
    chip.classList.toggle("epig-kept", this.has("keep", cue.name));
    return Object.assign(chip, { ariaHasPopup: "menu", title: `Swap, keep or ban it. Relevance ${cue.relevance}` });
  }

  drawBanned(entry) {
    return Object.assign(button("epig-banned", entry, () => this.write(entry)), { title: "Allow it again" });
  }

  draw(cues) {
    const row = (label, chips) => [element("dt", "", label), element("dd", "", ...chips)];
    const channels = [...new Set(cues.map(({ channel }) => channel))];
    const rows = channels.flatMap((channel) =>
      row(channel, cues.filter((cue) => cue.channel === channel).map((cue) => this.drawCue(cue))),
    );
    const banned = this.entries("ban").slice(-MAX_BANNED).map((entry) => this.drawBanned(entry));
    return element("dl", "epig-cues", ...rows, ...(banned.length ? row("banned", banned) : []));
  }
}
