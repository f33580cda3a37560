// Folds rare inputs away in the canvas renderer, which the host does only in the Vue one.
// In both, it says which of the folded inputs are not at their defaults.
import { element } from "./dom.js";

const HEIGHT = 18;

/** "ban: gloomy", "phrases: off" */
const describe = ({ name, value }) => `${name}: ${typeof value === "boolean" ? (value ? "on" : "off") : value}`;

export class AdvancedToggle {
  constructor(node) {
    this.node = node;
    this.widgets = node.widgets?.filter((widget) => widget.options?.advanced) ?? [];
    this.defaults = new Map(this.widgets.map(({ name, value }) => [name, value])); // saved values are set later
    this.button = element("button", "epig-advanced");
    this.button.addEventListener("click", () => this.toggle());
    this.changed = element("span", "epig-folded");
    this.element = element("div", "epig-fold", this.button, this.changed);
    this.element.style.height = `${HEIGHT}px`;

    // The canvas would otherwise leave an empty row for each folded widget.
    const layoutWidgets = node.getLayoutWidgets;
    node.getLayoutWidgets = () => layoutWidgets.call(node).filter((widget) => !this.isFolded(widget));
    this.sync();
  }

  get height() {
    return this.element.hidden ? 0 : HEIGHT;
  }

  isFolded(widget) {
    return !LiteGraph.vueNodesMode && !this.node.showAdvanced && this.foldable.includes(widget);
  }

  toggle() {
    const { node } = this;
    const spare = node.size[1] - node.computeSize()[1];
    node.showAdvanced = !node.showAdvanced;
    node.setSize([node.size[0], node.computeSize()[1] + Math.max(0, spare)]);
    node.setDirtyCanvas(true, true);
    this.sync();
  }

  sync() {
    const { node } = this;
    const isOpen = Boolean(node.showAdvanced);
    this.foldable = this.widgets.filter((widget) => node.getSlotFromWidget(widget)?.link == null);
    const changed = this.foldable.filter(({ name, value }) => !isOpen && value !== this.defaults.get(name));
    const summary = changed.map(describe).join(" · ");
    const state = [LiteGraph.vueNodesMode, isOpen, summary, ...this.foldable.map(({ name }) => name)].join();
    if (state === this.state) return;
    this.state = state;

    for (const widget of this.widgets) widget.advanced = this.foldable.includes(widget);
    this.button.hidden = Boolean(LiteGraph.vueNodesMode) || !this.foldable.length;
    this.button.textContent = `${isOpen ? "▴ Hide" : "▾ Show"} advanced inputs`;
    this.button.setAttribute("aria-expanded", isOpen);
    this.changed.hidden = !summary;
    this.changed.textContent = `${changed.length}${this.button.hidden ? " advanced" : ""} set · ${summary}`;
    this.changed.title = changed.map(describe).join("\n");
    this.element.hidden = this.button.hidden && this.changed.hidden;
    node.setDirtyCanvas(true, true);
  }
}
