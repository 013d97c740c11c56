import { clear, random } from "../twin.mjs";

const { sin, floor } = Math;

export default function (context) {
  const words = ["let", "total", "return", "items", "for", "index", "in", "render", "1024", "while", "value", "print"];
  const tints = ["#c678dd", "#e5e9f0", "#61afef", "#98c379", "#5c6370"],
    runs = tints.map(() => []);
  for (let n = 0; n < 36; n++) {
    let x = 160 + 57.6 * (n % 3);
    const y = 40 + 29 * n,
      label = `${n + 1}`;
    runs[4].push([label, 120 - 14.4 * label.length, y]);
    for (let k = 0; k < 5 + (n % 7); k++) {
      const w = words[floor(12 * random(n, k))];
      runs[(n + k) % 4].push([w, x, y]);
      x += 14.4 * (w.length + 1);
    }
  }
  context.font = "24px JetBrainsMono";
  return (time, index) => {
    clear(context);
    context.fillStyle = "#ffffff18";
    context.fillRect(60, 300 + 200 * sin(time), 1800, 30);
    const scroll = 10 * sin(time);
    runs.forEach((run, k) => {
      context.fillStyle = tints[k];
      for (const [w, x, y] of run) context.fillText(w, x, y + scroll);
    });
  };
}
