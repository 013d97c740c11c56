import { clear, rainbow } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const tints = rainbow(100),
    xs = new Float64Array(49 * 28),
    ys = xs.slice();
  const tri = (a, b, d, k) => {
    context.fillStyle = tints[k];
    context.beginPath();
    context.moveTo(xs[a], ys[a]);
    context.lineTo(xs[b], ys[b]);
    context.lineTo(xs[d], ys[d]);
    context.fill();
  };
  return (time) => {
    clear(context);
    for (let y = 0, k = 0; y < 28; y++)
      for (let x = 0; x < 49; x++, k++) {
        xs[k] = 40 * x + 14 * sin(time + x * 0.7 + y);
        ys[k] = 40 * y + 14 * cos(time + y * 0.9 + x);
      }
    for (let y = 0; y < 27; y++)
      for (let x = 0; x < 48; x++) {
        const k = 49 * y + x;
        tri(k, k + 1, k + 50, x + y);
        tri(k, k + 50, k + 49, x + y + 6);
      }
  };
}
