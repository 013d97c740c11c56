import { clear, disc, rainbow } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
  const box = (x, y, w, h, r) => {
    context.beginPath();
    context.roundRect(x, y, w, h, r);
    context.fill();
  };
  const seg = (a, b, x, y) => {
    context.beginPath();
    context.moveTo(a, b);
    context.lineTo(x, y);
    context.stroke();
  };
  const font = (size, weight) => {
    context.font = `${weight} ${size}px Inter`;
    context.fontVariationSettings = `'opsz' 14, 'wght' ${weight}`;
  };
  const steps = ["Source", "Parse", "Check", "Render"],
    tints = rainbow(4);
  const points = [
    "Each stage hands a tree to the next",
    "Errors point at the line that caused them",
    "Only the last stage touches pixels",
  ];
  context.lineWidth = 8;
  context.lineCap = "round";
  context.strokeStyle = "#ffd166";
  return (time) => {
    clear(context);
    context.fillStyle = "white";
    context.textAlign = "left";
    font(110, 700);
    context.fillText("How a compiler works", 140, 220);
    font(56, 400);
    context.textAlign = "center";
    steps.forEach((name, i) => {
      const x = 140 + 440 * i,
        y = 400 + 12 * sin(2 * time + i),
        tip = x + 410 + 8 * sin(4 * time);
      context.fillStyle = tints[i];
      box(x, y, 300, 180, 24);
      context.fillStyle = "white";
      context.fillText(name, x + 150, y + 110.4);
      if (i < 3) {
        seg(x + 320, 490, tip - 20, 490);
        context.fillStyle = "#ffd166";
        context.beginPath();
        context.moveTo(tip, 490);
        context.lineTo(tip - 30, 470);
        context.lineTo(tip - 30, 510);
        context.fill();
      }
    });
    font(48, 400);
    context.textAlign = "left";
    points.forEach((p, i) => {
      context.fillStyle = "#58c4dd";
      disc(context, 156, 745 + 90 * i, 10);
      context.fillStyle = "#c8cde0";
      context.fillText(p, 200, 760 + 90 * i);
    });
  };
}
