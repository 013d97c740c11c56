import { createCanvas } from "@napi-rs/canvas";

const { sin, cos } = Math;

export default function (context) {
  const small = createCanvas(192, 108).getContext("2d"),
    cells = small.createImageData(192, 108),
    d = cells.data;
  context.imageSmoothingEnabled = false;
  return (time) => {
    for (let y = 0, k = 0; y < 108; y++)
      for (let x = 0; x < 192; x++) {
        const v = 0.5 + 0.25 * sin(x / 11 + time) + 0.25 * cos(y / 7 + x / 23 - time);
        d[k++] = 255 * v;
        d[k++] = 255 * v * v;
        d[k++] = 255 * (1 - v);
        d[k++] = 255;
      }
    small.putImageData(cells, 0, 0);
    context.drawImage(small.canvas, 0, 0, 1920, 1080);
  };
}
