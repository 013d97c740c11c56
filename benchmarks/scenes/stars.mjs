import { Path2D } from "@napi-rs/canvas";
import { clear, HEIGHT, rainbow, scatter, TAU, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 1000;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  const star = new Path2D();
  for (let k = 0; k < 10; k++) {
    const reach = k % 2 ? 12 : 30;
    star[k ? "lineTo" : "moveTo"](reach * Math.cos((TAU * k) / 10), reach * Math.sin((TAU * k) / 10));
  }
  return (time) => {
    context.resetTransform();
    clear(context);
    for (let i = 0; i < count; i++) {
      const [cos, sin] = [Math.cos(time + i), Math.sin(time + i)];
      context.setTransform(cos, sin, -sin, cos, xs[i], ys[i]);
      context.fillStyle = colors[i];
      context.fill(star);
    }
  };
}
