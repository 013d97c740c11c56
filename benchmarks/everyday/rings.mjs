import { clear, rainbow, TAU } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
  const tints = rainbow(60);
  return (time) => {
    clear(context);
    for (let i = 0; i < 60; i++) {
      context.strokeStyle = tints[i];
      context.lineWidth = 6 + 4 * sin(i / 3 + time);
      context.beginPath();
      context.arc(960, 540, 18 * i + ((30 * time) % 18), 0, TAU);
      context.stroke();
    }
  };
}
