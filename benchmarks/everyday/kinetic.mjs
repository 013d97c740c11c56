import { clear, rainbow, setInter } from "../twin.mjs";

const { sin, cos } = Math;

export default function (context) {
  const words = ["MOVE", "FAST", "and", "MAKE", "things", "THAT", "spin", "GROW", "shrink", "TURN", "every", "FRAME"],
    tints = rainbow(12);
  setInter(context, 130, 800);
  context.textAlign = "center";
  return (time) => {
    context.resetTransform();
    clear(context);
    words.forEach((w, i) => {
      const a = 0.5 * sin(time + i),
        s = 1 + 0.5 * sin(2 * time + i);
      context.setTransform(s * cos(a), s * sin(a), -s * sin(a), s * cos(a), 260 + 465 * (i % 4), 200 + 340 * (i >> 2));
      context.fillStyle = tints[i];
      context.fillText(w, 0, 45);
    });
  };
}
