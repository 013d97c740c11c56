import { clear } from "../twin.mjs";

export default function (context) {
  context.font = "16px JetBrainsMono";
  return (time) => {
    clear(context);
    context.fillStyle = "white";
    for (let i = 0; i < 500; i++) {
      const value = 500 + 499 * Math.sin(time + i);
      context.fillText(`${value.toFixed(1)} kg`, 8 + 96 * (i % 20), 30 + 43 * Math.floor(i / 20));
    }
  };
}
