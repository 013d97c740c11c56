import { clear, column } from "../twin.mjs";

export default function (context) {
  const passage =
    "A frame is a moment held still, and motion is what the eye makes of many. " +
    "Each letter here is shaped, kerned and wrapped to the column, then drawn a little further along than before. ";
  context.font = "30px Inter";
  const lines = [];
  for (const word of passage.repeat(12).trim().split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && context.measureText(longer).width <= 1600) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = context.measureText("x");
  const baseline = 60 + (45 + ascent - descent) / 2;
  return (time) => {
    clear(context);
    context.fillStyle = "white";
    lines.forEach((line, i) => context.fillText(line, 160 + 100 * Math.sin(time), baseline + 45 * i));
  };
}
