import { clear, column, rainbow, TAU } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const tints = rainbow(12);
  context.font = "30px Inter";
  context.textAlign = "center";
  context.lineWidth = 140;
  return (time) => {
    clear(context);
    const values = column(12, (i) => 2 + sin(time + i)),
      total = values.reduce((a, b) => a + b);
    let start = 0;
    values.forEach((v, i) => {
      const sweep = (TAU * v) / total,
        middle = start + sweep / 2;
      context.strokeStyle = context.fillStyle = tints[i];
      context.beginPath();
      context.arc(500, 540, 300, start, start + sweep - 0.02);
      context.stroke();
      context.beginPath();
      context.moveTo(1420, 540);
      context.arc(1420, 540, 380, start, start + sweep);
      context.fill();
      context.fillStyle = "white";
      context.fillText(`${Math.round((100 * v) / total)}%`, 500 + 420 * cos(middle), 550 + 420 * sin(middle));
      start += sweep;
    });
  };
}
