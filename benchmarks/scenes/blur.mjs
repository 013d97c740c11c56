import { createCanvas } from "@napi-rs/canvas";
import { clear, disc, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const [xs, ys, colors] = [scatter(100, 1, WIDTH), scatter(100, 2, HEIGHT), rainbow(100)];
  // A filter applies to each call, so the circles are drawn apart and blurred once.
  const sharp = createCanvas(WIDTH, HEIGHT).getContext("2d");
  return (time) => {
    sharp.clearRect(0, 0, WIDTH, HEIGHT);
    for (let i = 0; i < 100; i++) {
      sharp.fillStyle = colors[i];
      disc(sharp, xs[i] + 40 * Math.cos(time + i), ys[i] + 40 * Math.sin(time + i), 60);
    }
    context.filter = "none";
    clear(context);
    context.filter = "blur(12px)";
    context.drawImage(sharp.canvas, 0, 0);
  };
}
