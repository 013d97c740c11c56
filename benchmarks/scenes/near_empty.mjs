import { clear } from "../twin.mjs";

export default function (context) {
  return (time) => {
    clear(context);
    context.fillStyle = "#58c4dd";
    context.fillRect(860 + 600 * Math.sin(time), 440, 200, 200);
  };
}
