import { clear, rainbow } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
  const tints = rainbow(12);
  context.font = "140px Inter";
  context.textAlign = "center";
  return (time) => {
    clear(context);
    context.fillStyle = "white";
    context.fillText("Chapter two", 960, 591);
    for (let i = 0; i < 12; i++) {
      context.fillStyle = tints[i];
      context.fillRect(0, 90 * i, 1920 * (0.5 + 0.5 * sin(time * 2 + i / 3)), 90);
    }
  };
}
