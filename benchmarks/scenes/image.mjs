import { HEIGHT, WIDTH } from "../twin.mjs";

export default function (context, images) {
  return (time) => {
    const zoom = 1.2 + 0.1 * Math.sin(time);
    context.drawImage(images.photo, (WIDTH * (1 - zoom)) / 2, (HEIGHT * (1 - zoom)) / 2, WIDTH * zoom, HEIGHT * zoom);
  };
}
