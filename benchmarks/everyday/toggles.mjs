import { clear, disc, flipping, roundedBox } from "../twin.mjs";

const { floor } = Math;
export const period = 60;

export default function (context) {
  return (time) => {
    clear(context);
    const p = flipping(time);
    context.fillStyle = "#39405c";
    for (let i = 0; i < 400; i++) roundedBox(context, 12 + 96 * (i % 20), 9 + 54 * floor(i / 20), 72, 36, 18);
    context.fillStyle = "white";
    for (let i = 0; i < 400; i++)
      disc(context, 30 + 96 * (i % 20) + 36 * (i % 2 ? 1 - p : p), 27 + 54 * floor(i / 20), 14);
  };
}
