import { disc, flipping, rainbow, random, roundedBox } from "../twin.mjs";

const { floor } = Math;
export const period = 60;

export default function (context) {
  const tints = rainbow(24);
  return (time) => {
    context.fillStyle = "#eef0f5";
    context.fillRect(0, 0, 1920, 1080);
    const p = flipping(time),
      w = 240 + 40 * p,
      h = 160 + 65 * p;
    const each = (f) => {
      for (let i = 0; i < 24; i++) f(50 + 310 * (i % 6), 70 - 40 * p + 255 * floor(i / 6), i);
    };
    context.shadowColor = "#00000059";
    context.shadowBlur = 24;
    context.shadowOffsetY = 8;
    context.fillStyle = "white";
    each((x, y) => roundedBox(context, x, y, w, h, 16));
    context.shadowColor = "transparent";
    context.shadowBlur = context.shadowOffsetY = 0;
    each((x, y, i) => {
      context.fillStyle = tints[i];
      disc(context, x + 44, y + 44, 22);
    });
    context.font = "24px Inter";
    context.fillStyle = "#222222";
    each((x, y, i) => context.fillText(`Project ${i + 1}`, x + 80, y + 54));
    context.font = "18px Inter";
    context.fillStyle = "#777777";
    each((x, y) => context.fillText("Updated today", x + 22, y + 110));
    context.fillStyle = "#4c6ef5";
    each((x, y, i) => roundedBox(context, x + 22, y + h - 34, (w - 44) * random(1, i), 10, 5));
  };
}
