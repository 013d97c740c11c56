import { clear, FPS, random } from "../twin.mjs";

export default function (context) {
  const cards = Array.from({ length: 200 }, (_, i) => ({
    x: 4 + 96 * (i % 20),
    y: 4 + 108 * Math.floor(i / 20),
    name: `Cell ${i}`,
    charge: random(1, i),
    selected: false,
  }));
  // Cards do not overlap, so like parts are drawn together, with few changes of font and colour.
  return (time, index) => {
    clear(context);
    for (const { x, y, selected } of cards) {
      context.fillStyle = selected ? "#d1495b" : "#2b3044";
      context.beginPath();
      context.roundRect(x, y, 88, 100, 8);
      context.fill();
    }
    context.fillStyle = "white";
    context.font = "16px Inter";
    for (const { x, y, name } of cards) context.fillText(name, x + 8, y + 26);
    context.font = "24px Inter";
    for (const { x, y, charge } of cards) context.fillText(`${Math.floor(100 * charge)}%`, x + 8, y + 58);
    context.fillStyle = "#58c4dd";
    for (const card of cards) {
      context.fillRect(card.x + 8, card.y + 80, 72 * card.charge, 8);
      if (index) card.charge = (card.charge + 1 / FPS / 4) % 1;
    }
  };
}
