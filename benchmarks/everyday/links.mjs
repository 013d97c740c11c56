import { clear, rainbow, scatter } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const tints = rainbow(300).map((tint) => tint + "66"),
    as = scatter(300, 1, 960),
    bs = scatter(300, 2, 960);
  return (time) => {
    clear(context);
    for (let i = 0; i < 300; i++) {
      const a = 60 + as[i] + 20 * sin(time + i),
        b = 60 + bs[i] + 20 * cos(time + i);
      context.strokeStyle = tints[i];
      context.lineWidth = 1 + (i % 6);
      context.beginPath();
      context.moveTo(160, a);
      context.bezierCurveTo(960, a, 960, b, 1760, b);
      context.stroke();
    }
  };
}
