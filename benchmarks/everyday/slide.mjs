import { clear, disc, line, rainbow, roundedBox, setInter } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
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
    setInter(context, 110, 700);
    context.fillText("How a compiler works", 140, 220);
    setInter(context, 56, 400);
    context.textAlign = "center";
    steps.forEach((name, i) => {
      const x = 140 + 440 * i,
        y = 400 + 12 * sin(2 * time + i),
        tip = x + 410 + 8 * sin(4 * time);
      context.fillStyle = tints[i];
      roundedBox(context, x, y, 300, 180, 24);
      context.fillStyle = "white";
      context.fillText(name, x + 150, y + 110.4);
      if (i < 3) {
        line(context, x + 320, 490, tip - 20, 490);
        context.fillStyle = "#ffd166";
        context.beginPath();
        context.moveTo(tip, 490);
        context.lineTo(tip - 30, 470);
        context.lineTo(tip - 30, 510);
        context.fill();
      }
    });
    setInter(context, 48, 400);
    context.textAlign = "left";
    points.forEach((p, i) => {
      context.fillStyle = "#58c4dd";
      disc(context, 156, 745 + 90 * i, 10);
      context.fillStyle = "#c8cde0";
      context.fillText(p, 200, 760 + 90 * i);
    });
  };
}
