import { clear, HEIGHT, scatter, WIDTH } from "../twin.mjs";

export default function (context, images) {
  const count = 2000;
  const [xs, ys] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT)];
  return (time) => {
    clear(context);
    for (let i = 0; i < count; i++) {
      const [x, y] = [xs[i] + 40 * Math.cos(time + i), ys[i] + 40 * Math.sin(time + i)];
      context.drawImage(images.sprite, x - 24, y - 24, 48, 48);
    }
  };
}
