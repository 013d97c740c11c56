import { clear, disc, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 10000;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  return (time) => {
    clear(context);
    for (let i = 0; i < count; i++) {
      if (colors[i] !== colors[i - 1]) context.fillStyle = colors[i];
      disc(context, xs[i] + 40 * Math.cos(time + i), ys[i] + 40 * Math.sin(time + i), 4);
    }
  };
}
