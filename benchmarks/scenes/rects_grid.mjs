import { clear, rainbow } from "../twin.mjs";

export default function (context) {
  const colors = rainbow(90);
  return (time) => {
    clear(context);
    for (let y = 0; y < 90; y++) {
      context.fillStyle = colors[y];
      for (let x = 0; x < 160; x++) {
        const side = 7 + 4 * Math.sin(2 * time + x / 9 + y / 7);
        context.fillRect(12 * x + 6 - side / 2, 12 * y + 6 - side / 2, side, side);
      }
    }
  };
}
