import { clear, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 5000;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  return (time) => {
    context.resetTransform();
    clear(context);
    for (let i = 0; i < count; i++) {
      const [cos, sin] = [Math.cos(time + i), Math.sin(time + i)];
      context.setTransform(cos, sin, -sin, cos, xs[i], ys[i]);
      if (colors[i] !== colors[i - 1]) context.fillStyle = colors[i];
      context.fillRect(-12, -6, 24, 12);
    }
  };
}
