// The part of Emotion Search's card that shows its tries: their path on the plane, and each one's words and score.
import { api } from "../../scripts/api.js";
import { element } from "./dom.js";

const MOST_LISTED = 40; // the latest ones, and the best

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const at = ({ valence, arousal }) => [100 * valence, 100 * (1 - arousal)];
const kind = (each) => (each.kept ? "epig-kept" : each.shows_prompt ? "" : "epig-strayed");

function dot(each) {
  const [x, y] = at(each);
  const number = shape("text", { x, y }, String(each.try));
  return shape("g", { class: `epig-dot ${kind(each)}` }, shape("circle", { cx: x, cy: y, r: 4 }), number);
}

function plane({ target, within }, tries) {
  const [x, y] = at(target);
  const path = shape(
    "svg",
    { viewBox: "0 0 100 100", role: "img", "aria-label": "The tries and the target, by valence and arousal" },
    shape("circle", { class: "epig-within", cx: x, cy: y, r: 100 * within }),
    shape("path", { class: "epig-goal", d: `M${x - 3} ${y}h6M${x} ${y - 3}v6` }),
    shape("polyline", { points: tries.map(at).join(" ") }),
    ...[...tries.filter((each) => !each.kept), ...tries.filter((each) => each.kept)].map(dot),
  );
  const axis = (name) => element("div", `epig-axis epig-${name}`, element("span", "", `${name} →`));
  return element("div", "epig-plane epig-path", axis("arousal"), element("div", "epig-field", path), axis("valence"));
}

function line(each) {
  const source = api.apiURL(`/view?${new URLSearchParams(each.thumbnail)}`);
  const picture = Object.assign(element("img"), { src: source, alt: "", loading: "lazy" });
  picture.onerror = () => picture.remove(); // ComfyUI deletes its previews when it starts.
  const verdict = each.kept ? " · best" : each.shows_prompt ? "" : " · strays from the prompt";
  const score = `${each.valence.toFixed(2)}, ${each.arousal.toFixed(2)} · ${each.distance.toFixed(3)} away${verdict}`;
  const head = element("div", "epig-score", element("b", "", `Try ${each.try}`), ` ${score}`);
  const words = element("div", "epig-tried", each.words.join(", ") || "no words added");
  const item = element("li", kind(each), picture, element("div", "", head, words));
  item.title = `${each.text}\nAimed at ${each.aim}, with intensity ${each.intensity} and variation ${each.variation}`;
  return item;
}

export function drawSearch(search) {
  const tries = search.tries.filter((each, index) => each.kept || index >= search.tries.length - MOST_LISTED);
  const hidden = search.tries.length - tries.length;
  const note = hidden ? [element("p", "epig-note", `${hidden} earlier pictures are not shown.`)] : [];
  return element("div", "epig-search", plane(search, tries), element("ol", "", ...tries.map(line)), ...note);
}
