import { addDisc, BATCH, clear, column, FPS, HEIGHT, random, scatter, WIDTH } from "../twin.mjs";

export default function (context) {
  const count = 20_000;
  const [xs, ys] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT)];
  const [vxs, vys] = [column(count, (i) => 400 * random(3, i) - 200), new Float64Array(count)];
  return (time, index) => {
    const delta = index ? 1 / FPS : 0;
    clear(context);
    context.fillStyle = "#edae49";
    for (let i = 0; i < count; i++) {
      vys[i] += 600 * delta;
      xs[i] += vxs[i] * delta;
      ys[i] += vys[i] * delta;
      if (xs[i] < 0 || xs[i] > WIDTH) vxs[i] = -vxs[i];
      if (ys[i] > HEIGHT) vys[i] = -Math.abs(vys[i]);
      if (i % BATCH === 0) context.beginPath();
      addDisc(context, xs[i], ys[i], 2.5);
      if (i % BATCH === BATCH - 1) context.fill();
    }
  };
}
