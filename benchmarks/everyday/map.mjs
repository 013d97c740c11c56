import { Path2D } from "@napi-rs/canvas";
import { clear, rainbow, random, TAU } from "../twin.mjs";

const { sin, cos, floor } = Math;

export default function (context) {
  const tints = rainbow(400),
    regions = tints.map((_, i) => {
      const p = new Path2D();
      for (let k = 0; k < 40; k++) {
        const r = 28 + 10 * random(i, k);
        p[k ? "lineTo" : "moveTo"](
          76 * (i % 25) - 912 + r * cos((TAU * k) / 40),
          68 * floor(i / 25) - 510 + r * sin((TAU * k) / 40),
        );
      }
      p.closePath();
      return p;
    });
  context.strokeStyle = "white";
  context.lineWidth = 1.5;
  context.lineJoin = "bevel";
  return (time) => {
    context.resetTransform();
    clear(context);
    const s = 1.2 + 0.2 * sin(time);
    context.setTransform(s, 0, 0, s, 960, 540);
    regions.forEach((p, i) => {
      context.fillStyle = tints[i];
      context.fill(p);
      context.stroke(p);
    });
  };
}
