import { Path2D } from "@napi-rs/canvas";
import { clear, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 300;
  const [xs, ys, colors] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT), rainbow(count)];
  const heart = new Path2D(
    "M0 -12 C8 -34 40 -26 36 -2 C33 14 12 26 0 38 C-12 26 -33 14 -36 -2 C-40 -26 -8 -34 0 -12 Z",
  );
  context.strokeStyle = "white";
  context.lineWidth = 2;
  context.lineJoin = "round";
  return (time) => {
    context.resetTransform();
    clear(context);
    for (let i = 0; i < count; i++) {
      const scale = 1 + 0.5 * Math.sin(time + i);
      const [cos, sin] = [scale * Math.cos(time + i), scale * Math.sin(time + i)];
      context.setTransform(cos, sin, -sin, cos, xs[i], ys[i]);
      context.fillStyle = colors[i];
      context.fill(heart);
      context.stroke(heart);
    }
  };
}
