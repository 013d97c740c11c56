import { clear, rainbow, random } from "../twin.mjs";

const { sin, cos } = Math;
export const period = 30;

export default function (context) {
  const tints = rainbow(50);
  let pieces = [];
  return (time, index) => {
    for (let k = 0; k < 50; k++)
      pieces.push({
        x: 960,
        y: 1000,
        vx: 60 * random(1, 50 * index + k) - 30,
        vy: -15 - 30 * random(2, 50 * index + k),
        age: 0,
        tint: tints[k],
      });
    pieces = pieces.filter((p) => p.age < 30);
    context.resetTransform();
    context.globalAlpha = 1;
    clear(context);
    for (const p of pieces) {
      p.x += p.vx;
      p.y += p.vy++;
      p.age++;
      const a = (p.age * p.vx) / 50;
      context.setTransform(cos(a), sin(a), -sin(a), cos(a), p.x, p.y);
      context.globalAlpha = 1 - p.age / 40;
      context.fillStyle = p.tint;
      context.fillRect(-8, -4, 16, 8);
    }
  };
}
