import { clear, rainbow } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const tints = rainbow(16).map((tint) => tint + "66");
  return (time) => {
    clear(context);
    for (let i = 0; i < 16; i++) {
      context.fillStyle = tints[i];
      context.fillRect(500 + 500 * sin(time / 2 + i), 240 + 240 * cos(time / 3 + 2 * i), 920, 600);
    }
  };
}
