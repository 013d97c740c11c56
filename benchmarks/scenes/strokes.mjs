import { clear, rainbow, WIDTH } from "../twin.mjs";

export default function (context) {
  const colors = rainbow(20);
  context.lineWidth = 3;
  context.lineJoin = "bevel";
  return (time) => {
    clear(context);
    for (let line = 0; line < 20; line++) {
      context.strokeStyle = colors[line];
      context.beginPath();
      for (let i = 0; i < 1000; i++) {
        const y = 65 + 50 * line + 40 * Math.sin(i / 30 + time + line) + 10 * Math.sin(i / 7 - 2 * time);
        if (i) context.lineTo((WIDTH * i) / 999, y);
        else context.moveTo(0, y);
      }
      context.stroke();
    }
  };
}
