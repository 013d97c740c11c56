import { clear, rainbow, WIDTH } from "../twin.mjs";

export default function (context) {
  const [pitch, colors] = [WIDTH / 64, rainbow(64)];
  return (time) => {
    clear(context);
    for (let i = 0; i < 64; i++) {
      const height = 500 + 400 * Math.sin(2 * time + i / 5);
      context.fillStyle = colors[i];
      context.beginPath();
      context.roundRect(i * pitch + 3, 1000 - height, pitch - 6, height, 6);
      context.fill();
    }
  };
}
