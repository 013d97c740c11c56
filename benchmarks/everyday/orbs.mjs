import { clear, column, disc, rainbow, random, scatter } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const xs = scatter(400, 1, 1920),
    ys = scatter(400, 2, 1080),
    rs = column(400, (i) => 20 + 60 * random(3, i));
  const glows = rainbow(400).map((tint, i) => {
    const g = context.createRadialGradient(0, 0, 0, 0, 0, rs[i]);
    g.addColorStop(0, tint);
    g.addColorStop(1, tint + "00");
    return g;
  });
  return (time) => {
    context.resetTransform();
    context.globalCompositeOperation = "source-over";
    clear(context);
    context.globalCompositeOperation = "lighter";
    for (let i = 0; i < 400; i++) {
      context.setTransform(1, 0, 0, 1, xs[i] + 80 * cos(time + i), ys[i] + 80 * sin(time + i));
      context.fillStyle = glows[i];
      disc(context, 0, 0, rs[i]);
    }
  };
}
