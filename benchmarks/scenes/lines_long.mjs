import { clear, rainbow, TAU } from "../twin.mjs";

export default function (context) {
  const colors = rainbow(200);
  context.lineWidth = 1.5;
  return (time) => {
    clear(context);
    for (let i = 0; i < 200; i++) {
      const start = (TAU * i) / 200;
      const end = 2 * start + time;
      context.strokeStyle = colors[i];
      context.beginPath();
      context.moveTo(960 + 900 * Math.cos(start), 540 + 500 * Math.sin(start));
      context.lineTo(960 + 900 * Math.cos(end), 540 + 500 * Math.sin(end));
      context.stroke();
    }
  };
}
