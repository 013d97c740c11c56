import { disc, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 500;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  context.fillRect(0, 0, WIDTH, HEIGHT);
  return (time) => {
    context.fillStyle = "#00000033";
    context.fillRect(0, 0, WIDTH, HEIGHT);
    for (let i = 0; i < count; i++) {
      context.fillStyle = colors[i];
      disc(context, xs[i] + 100 * Math.cos(3 * time + i), ys[i] + 100 * Math.sin(3 * time + i), 6);
    }
  };
}
