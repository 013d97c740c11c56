import { HEIGHT, WIDTH } from "../twin.mjs";

export default function (context) {
  return (time) => {
    const gradient = context.createLinearGradient(0, 300 * Math.sin(time), WIDTH, HEIGHT);
    gradient.addColorStop(0, "#1b2a6b");
    gradient.addColorStop(0.5, "#d1495b");
    gradient.addColorStop(1, "#edae49");
    context.fillStyle = gradient;
    context.fillRect(0, 0, WIDTH, HEIGHT);
  };
}
