import { clear, rainbow } from "../twin.mjs";

const { sin, cos, PI } = Math;

export default function (context) {
  const tints = rainbow(30);
  context.lineCap = "round";
  return (time) => {
    const sways = tints.map((_, depth) => 0.06 * sin(time + depth));
    const branch = (x, y, angle, size, depth) => {
      const x2 = x + size * cos(angle),
        y2 = y + size * sin(angle);
      context.lineWidth = depth;
      context.strokeStyle = tints[depth];
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(x2, y2);
      context.stroke();
      if (depth === 1) return;
      branch(x2, y2, angle - 0.42 + sways[depth], size * 0.77, depth - 1);
      branch(x2, y2, angle + 0.42 + sways[depth], size * 0.77, depth - 1);
    };
    clear(context);
    branch(960, 1060, -PI / 2, 240, 12);
  };
}
