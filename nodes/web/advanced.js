// Folds rare inputs away in the canvas renderer. The host does so itself only in the Vue one.
import { element } from "./dom.js";

const HEIGHT = 18;

export class AdvancedToggle {
  constructor(node) {
    this.node = node;
    this.widgets = node.widgets?.filter((widget) => widget.options?.advanced) ?? [];
    this.element = element("button", "epig-advanced");
    this.element.style.height = `${HEIGHT}px`;
    this.element.addEventListener("click", () => this.toggle());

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
    this.foldable = this.widgets.filter((widget) => node.getSlotFromWidget(widget)?.link == null);
    const state = [LiteGraph.vueNodesMode, Boolean(node.showAdvanced), ...this.foldable.map(({ name }) => name)].join();
    if (state === this.state) return;
    this.state = state;
    for (const widget of this.widgets) widget.advanced = this.foldable.includes(widget);
    this.element.hidden = Boolean(LiteGraph.vueNodesMode) || !this.foldable.length;
    this.element.textContent = `${node.showAdvanced ? "▴ Hide" : "▾ Show"} advanced inputs`;
    this.element.setAttribute("aria-expanded", Boolean(node.showAdvanced));
    node.setDirtyCanvas(true, true);
  }
}
