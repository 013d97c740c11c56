import { addDisc, BATCH, clear, HEIGHT, rainbow, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const [xs, ys, colors] = [scatter(100_000, 1, WIDTH), scatter(100_000, 2, HEIGHT), rainbow(100)];
  return (time) => {
    clear(context);
    for (let band = 0; band < 100; band++) {
      context.fillStyle = colors[band];
      for (let first = 1000 * band; first < 1000 * (band + 1); first += BATCH) {
        context.beginPath();
        for (let i = first; i < first + BATCH; i++) {
          addDisc(context, xs[i] + 40 * Math.cos(time + i), ys[i] + 40 * Math.sin(time + i), 2);
        }
        context.fill();
      }
    }
  };
}
