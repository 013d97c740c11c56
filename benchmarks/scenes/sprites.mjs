import { createCanvas } from "@napi-rs/canvas";
import { clear, HEIGHT, scatter, WIDTH } from "../twin.mjs";

export default function (context, images) {
  const count = 2000;
  const [xs, ys] = [scatter(count, 1, WIDTH), scatter(count, 2, HEIGHT)];
  const sprite = createCanvas(48, 48);
  sprite.getContext("2d").drawImage(images.sprite, 0, 0, 48, 48);
  return (time) => {
    clear(context);
    for (let i = 0; i < count; i++) {
      const [x, y] = [xs[i] + 40 * Math.cos(time + i), ys[i] + 40 * Math.sin(time + i)];
      context.drawImage(sprite, x - 24, y - 24);
    }
  };
}
