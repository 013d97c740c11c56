import { clear, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const [xs, ys, colors] = [scatter(300, 1, WIDTH), scatter(300, 2, HEIGHT), rainbow(300)];
  return (time) => {
    context.globalAlpha = 1;
    clear(context);
    context.globalAlpha = 0.6;
    for (let i = 0; i < 300; i++) {
      const x = xs[i] + 40 * Math.cos(time + i);
      const y = ys[i] + 40 * Math.sin(time + i);
      context.strokeStyle = colors[i];
      context.beginPath();
      context.moveTo(x, y);
      context.bezierCurveTo(x, 540, 960, y, 960, 540);
      context.stroke();
    }
  };
}
