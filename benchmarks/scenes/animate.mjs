import { clear, column, disc, flipping, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

/** Frames from one transition to the next. */
export const period = 60;

export default function (context) {
  const count = 10_000;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  const dxs = column(count, (i) => 30 + 15 * (i % 125) - xs[i]);
  const dys = column(count, (i) => 26 + 13 * Math.floor(i / 125) - ys[i]);
  return (time) => {
    const order = flipping(time);
    clear(context);
    for (let i = 0; i < count; i++) {
      if (colors[i] !== colors[i - 1]) context.fillStyle = colors[i];
      disc(context, xs[i] + order * dxs[i], ys[i] + order * dys[i], 3 + 2 * order);
    }
  };
}
