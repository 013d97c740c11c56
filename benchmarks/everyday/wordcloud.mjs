import { clear, column, rainbow, random, scatter, spring } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
  const words = ["data", "motion", "design", "colour", "frame", "story", "vector", "spring", "light", "shape"],
    tints = rainbow(150);
  const xs = scatter(150, 1, 1720),
    ys = scatter(150, 2, 980),
    sizes = column(150, (i) => 18 + 50 * random(3, i) ** 3);
  context.font = "40px Inter";
  context.textAlign = "center";
  return (time) => {
    context.resetTransform();
    clear(context);
    for (let i = 0; i < 150; i++) {
      const s = (sizes[i] + 5 * sin(2 * time + i)) / 40;
      context.setTransform(s, 0, 0, s, 100 + xs[i], 60 + ys[i]);
      context.fillStyle = tints[i];
      context.fillText(words[i % 10], 0, 0);
    }
  };
}
