import { clear, disc, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 200;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  return (time) => {
    context.globalAlpha = 1;
    clear(context);
    context.globalAlpha = 0.2;
    for (let i = 0; i < count; i++) {
      context.fillStyle = colors[i];
      disc(context, xs[i] + 40 * Math.cos(time + i), ys[i] + 40 * Math.sin(time + i), 150);
    }
  };
}
