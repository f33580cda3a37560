// Render every expression of tools/data/scorer/drawings.csv as SET/CHARACTER/EXPRESSION.png, for tools/fit_heads.py.
// Run it in the folder that is to hold them, after the `npm install` in tools/data/scorer/README.md.
import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.cwd()}/`);
const load = (name) => import(pathToFileURL(require.resolve(name)));
const { Resvg } = require("@resvg/resvg-js");
const { createAvatar } = await load("@dicebear/core");

const FONTS = ["noto", "twemoji", "fluent-emoji", "emojione"];
const CHARACTERS = ["a", "b", "c", "d", "e", "f"]; // each seeds a hairstyle, a skin and clothes
const UNCOVERED = { accessoriesProbability: 0, facialHairProbability: 0, maskProbability: 0 };

function save(set, character, expression, svg) {
  const options = { fitTo: { mode: "width", value: 448 }, background: "white", font: { loadSystemFonts: false } };
  fs.mkdirSync(`${set}/${character}`, { recursive: true });
  fs.writeFileSync(`${set}/${character}/${expression}.png`, new Resvg(svg, options).render().asPng());
}

function drawEmoji(name) {
  for (const font of FONTS) {
    const { icons, aliases, width, height } = require(`@iconify-json/${font}/icons.json`);
    const icon = icons[name] ?? icons[aliases?.[name]?.parent];
    if (!icon) continue; // newer than the font
    const box = `0 0 ${icon.width ?? width} ${icon.height ?? height}`;
    save("emoji", font, name, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}">${icon.body}</svg>`);
  }
}

/** `expression` names a choice for each part of the face: "eyes=cry mouth=sad". */
async function drawCharacters(set, expression) {
  const kit = await load(`@dicebear/${set}`);
  const parts = expression.split(" ").map((part) => part.split("="));
  const face = Object.fromEntries(parts.map(([part, choice]) => [part, [choice]]));
  for (const seed of CHARACTERS) {
    save(set, seed, expression, createAvatar(kit, { seed, ...face, ...UNCOVERED }).toString());
  }
}

const table = fs.readFileSync(new URL("data/scorer/drawings.csv", import.meta.url), "utf8");
for (const line of table.trim().split(/\r?\n/).slice(1)) {
  const [set, expression] = line.split(",");
  if (set === "emoji") drawEmoji(expression);
  else await drawCharacters(set, expression);
}
