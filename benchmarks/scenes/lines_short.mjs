import { BATCH, clear, HEIGHT, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 10_000;
  const [xs, ys] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT)];
  context.strokeStyle = "#58c4dd";
  context.lineWidth = 2;
  return (time) => {
    clear(context);
    for (let i = 0; i < count; i++) {
      const angle = time + xs[i] / 300 + ys[i] / 200;
      if (i % BATCH === 0) context.beginPath();
      context.moveTo(xs[i], ys[i]);
      context.lineTo(xs[i] + 24 * Math.cos(angle), ys[i] + 24 * Math.sin(angle));
      if (i % BATCH === BATCH - 1) context.stroke();
    }
  };
}
