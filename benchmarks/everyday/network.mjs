import { clear, disc, line, scatter } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const x0 = scatter(250, 1, 1920),
    y0 = scatter(250, 2, 1080),
    xs = x0.slice(),
    ys = y0.slice();
  context.strokeStyle = "#58c4dd";
  return (time) => {
    clear(context);
    for (let i = 0; i < 250; i++) {
      xs[i] = x0[i] + 60 * cos(time + i);
      ys[i] = y0[i] + 60 * sin(time + i);
    }
    for (let i = 0; i < 250; i++)
      for (let j = i + 1; j < 250; j++) {
        const d2 = (xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2;
        if (d2 < 25600) {
          context.globalAlpha = 1 - Math.sqrt(d2) / 160;
          line(context, xs[i], ys[i], xs[j], ys[j]);
        }
      }
    context.globalAlpha = 1;
    context.fillStyle = "white";
    for (let i = 0; i < 250; i++) disc(context, xs[i], ys[i], 6);
  };
}
