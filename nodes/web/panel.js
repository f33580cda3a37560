// The one extra widget of an EPIG node. It comes last and is never saved or sent to the server.
import { app } from "../../scripts/app.js";
import { AdvancedToggle } from "./advanced.js";
import { ResultCard } from "./card.js";
import { CueEditor } from "./cues.js";
import { element } from "./dom.js";
import { Pad, hasPad } from "./pad.js";
import { Preview, hasPreview } from "./preview.js";
import { cardsOf, isOutdated, noteCreated } from "./results.js";

const MARGIN = 8;
const GAP = 6;
const MIN_WIDTH = 320;

/** Nodes that only draw or save a picture get no panel, which would take room from the picture. */
export function needsPanel(node) {
  const { has_intermediate_output: intermediate, output_node: final } = node.constructor.nodeData;
  return intermediate || (final && node.outputs?.length > 0);
}

// The canvas renderer's elements cover the canvas. Zooming and panning should not stop dead over a panel.
function passWheelToCanvas(event) {
  const scroller = event.target.closest(".epig-scroll");
  const scrolls = scroller && scroller.scrollHeight > scroller.clientHeight + 1 && !event.ctrlKey;
  if (LiteGraph.vueNodesMode || scrolls) return;
  event.preventDefault();
  app.canvas.canvas.dispatchEvent(new WheelEvent(event.type, event));
}

function passPanToCanvas(event) {
  if (LiteGraph.vueNodesMode || event.button !== 1) return;
  event.preventDefault();
  app.canvas.canvas.dispatchEvent(new PointerEvent(event.type, event));
}

export class Panel {
  /** `onEdit` is called when the artist changes a value through the panel. */
  constructor(node, onEdit) {
    this.node = node;
    noteCreated(node);
    this.preview = hasPreview(node) ? new Preview(node, () => this.showCards()) : null;
    this.card = new ResultCard(new CueEditor(node, onEdit), hasPreview(node), () => node.setDirtyCanvas(true, true));
    this.parts = [new AdvancedToggle(node), ...(hasPad(node) ? [new Pad(node, onEdit)] : []), this.card];
    this.element = element("div", "epig-panel", ...this.parts.map((part) => part.element));
    this.element.style.gap = `${GAP}px`;
    this.element.addEventListener("wheel", passWheelToCanvas);
    this.element.addEventListener("pointerdown", passPanToCanvas);

    const widget = node.addDOMWidget("epig_panel", "epig_panel", this.element, {
      serialize: false, // keeps it out of the API graph
      hideInPanel: true,
      hideOnZoom: false,
      margin: MARGIN,
      getMinHeight: () => this.height(),
    });
    widget.serialize = false; // keeps it out of widgets_values
    node.setSize([Math.max(node.size[0], MIN_WIDTH), node.computeSize()[1]]);
  }

  height() {
    // A graph is laid out as soon as it loads, and a node that grows then never shrinks back.
    if (this.node.graph) this.syncParts();
    const shown = this.parts.filter((part) => !part.element.hidden);
    return shown.reduce((sum, part) => sum + part.height + GAP, 2 * MARGIN - GAP);
  }

  syncParts() {
    for (const part of this.parts) part.sync?.();
  }

  /** The last run's cards while they hold, or else the preview. */
  showCards() {
    const { node, preview, card } = this;
    const cards = cardsOf(node) ?? [];
    const hasChanged = cards.length > 0 && isOutdated(node);
    if (preview?.question && (hasChanged || !cards.length)) {
      preview.sync();
      if (preview.isWaiting) card.show(card.cards, "waiting"); // which fades what is there
      else card.show(preview.cards, "preview");
    } else {
      card.show(cards, hasChanged && cards.some(({ cues }) => cues) ? "changed" : "run");
    }
  }

  sync() {
    this.syncParts();
    this.showCards();
    // After an undo, frontend 1.47's Vue renderer goes on showing the discarded node's element.
    if (LiteGraph.vueNodesMode && !this.element.isConnected) {
      const drawn = `.lg-node[data-node-id="${CSS.escape(this.node.id)}"] .epig-panel`;
      document.querySelector(drawn)?.replaceWith(this.element);
    }
  }
}
