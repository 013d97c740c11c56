// Plays one twin for frames.py: `node peer.mjs TWIN FOLDER`, where FOLDER holds the images and fonts.
//
// A twin's default export takes the context and the images, sets up whatever it can keep, and returns
// `(time, index) => {…}`, which draws one frame. Each line of input is a request, answered by a line of JSON.

import { readdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { createCanvas, GlobalFonts, loadImage } from "@napi-rs/canvas";
import { FPS, HEIGHT, WIDTH } from "./twin.mjs";

const [script, folder] = process.argv.slice(2);
const images = {};
for (const file of readdirSync(folder)) {
  const { name, ext } = parse(file);
  if (ext === ".ttf") GlobalFonts.registerFromPath(join(folder, file), name);
  if (ext === ".png") images[name] = await loadImage(join(folder, file));
}

const twin = await import(pathToFileURL(script));
const context = createCanvas(WIDTH, HEIGHT).getContext("2d");
context.fontVariationSettings = "'opsz' 14"; // Kinescript keeps one optical size, so that text scales smoothly.
const unusedFont = context.font;
const draw = twin.default(context, images);
let index = 0;
let result;

const requests = {
  period: () => twin.period ?? 1,
  has_text: () => context.font !== unusedFont,
  result: () => result,
  play: (count) =>
    Array.from({ length: count }, () => {
      const began = performance.now();
      result = draw(index / FPS, index++);
      // The canvas only records calls until it is read. A twin that returns a number draws nothing.
      if (result === undefined) context.getImageData(0, 0, 1, 1);
      return (performance.now() - began) / 1000;
    }),
  save: (path) => writeFileSync(path, context.getImageData(0, 0, WIDTH, HEIGHT).data),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, argument] = JSON.parse(line);
  console.log(JSON.stringify(requests[name](argument) ?? null));
}
