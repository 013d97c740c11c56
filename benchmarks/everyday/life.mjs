import { clear, random } from "../twin.mjs";

const { floor } = Math;

export default function (context) {
  let a = Uint8Array.from({ length: 14400 }, (_, i) => random(floor(i / 160), i % 160) < 0.35),
    b = a.slice();
  return (time) => {
    clear(context);
    context.fillStyle = "#7ee787";
    for (let y = 0; y < 90; y++) {
      const u = ((y + 89) % 90) * 160,
        m = y * 160,
        d = ((y + 1) % 90) * 160;
      for (let x = 0; x < 160; x++) {
        const l = (x + 159) % 160,
          r = (x + 1) % 160,
          n = a[u + l] + a[u + x] + a[u + r] + a[m + l] + a[m + r] + a[d + l] + a[d + x] + a[d + r];
        b[m + x] = n === 3 || (n === 2 && a[m + x]) ? 1 : 0;
        if (a[m + x]) context.fillRect(12 * x, 12 * y, 11, 11);
      }
    }
    [a, b] = [b, a];
  };
}
