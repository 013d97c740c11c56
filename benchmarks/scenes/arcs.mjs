import { clear, column, HEIGHT, rainbow, random, scatter, TAU, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 1000;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  const radii = column(count, (i) => 10 + 40 * random(3, i));
  context.lineWidth = 4;
  context.lineCap = "round";
  return (time) => {
    clear(context);
    for (let i = 0; i < count; i++) {
      const start = (time + i) % TAU;
      context.strokeStyle = colors[i];
      context.beginPath();
      context.arc(xs[i], ys[i], radii[i], start, start + 3 + 2 * Math.sin(start));
      context.stroke();
    }
  };
}
