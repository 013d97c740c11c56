import { clear, disc, rainbow, roundedBox } from "../twin.mjs";

const { sin, floor } = Math;

export default function (context) {
  const tints = rainbow(100);
  context.font = "26px Inter";
  return (time) => {
    clear(context);
    context.save();
    context.beginPath();
    context.roundRect(560, 60, 800, 960, 32);
    context.clip();
    context.fillStyle = "#1e2230";
    context.fillRect(560, 60, 800, 960);
    const scroll = 3000 + 2500 * sin(time / 2),
      first = floor(scroll / 88),
      each = (f) => {
        for (let i = first; i < first + 12; i++) f(60 + 88 * i - scroll, i);
      };
    each((y, i) => {
      context.fillStyle = "#2b3044";
      roundedBox(context, 576, y, 768, 80, 12);
      context.fillStyle = tints[i];
      disc(context, 620, y + 40, 26);
    });
    context.font = "26px Inter";
    context.fillStyle = "white";
    each((y, i) => context.fillText(`Message ${i}`, 666, y + 36));
    context.font = "18px Inter";
    context.fillStyle = "#9aa0b4";
    each((y) => context.fillText("See you at the station at half past six", 666, y + 64));
    context.restore();
  };
}
