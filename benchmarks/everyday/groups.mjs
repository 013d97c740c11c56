import { createCanvas } from "@napi-rs/canvas";
import { clear, disc, rainbow } from "../twin.mjs";

const { sin, floor } = Math;

export default function (context) {
  context.font = "22px Inter";
  const sprites = rainbow(60).map((tint, i) => {
    const s = createCanvas(170, 156).getContext("2d");
    s.fillStyle = "#39405c";
    s.roundRect(0, 0, 170, 156, 18);
    s.fill();
    s.fillStyle = tint;
    disc(s, 85, 62, 42);
    s.fillStyle = "#7ee787";
    disc(s, 115, 90, 14);
    s.font = "22px Inter";
    s.fontVariationSettings = "'opsz' 14";
    s.textAlign = "center";
    s.fillStyle = "white";
    s.fillText(`User ${i}`, 85, 137);
    return s.canvas;
  });
  context.imageSmoothingEnabled = false;
  return (time) => {
    context.globalAlpha = 1;
    clear(context);
    sprites.forEach((s, i) => {
      context.globalAlpha = 0.55 + 0.4 * sin(2 * time + i);
      context.drawImage(s, 11 + 192 * (i % 10), 12 + 180 * floor(i / 10));
    });
  };
}
