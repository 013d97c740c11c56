import { clear } from "../twin.mjs";

export default function (context) {
  context.font = "160px Inter";
  context.textAlign = "center";
  return (time) => {
    clear(context);
    context.fillStyle = "white";
    context.fillText("Words in motion", 960 + 100 * Math.sin(time), 600);
  };
}
