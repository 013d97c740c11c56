import { createCanvas } from "@napi-rs/canvas";
import { disc, rainbow, TAU } from "../twin.mjs";

const { sin, cos, abs } = Math;

export default function (context) {
  const tints = rainbow(180),
    sharp = createCanvas(1920, 1080).getContext("2d"),
    small = createCanvas(480, 270).getContext("2d");
  sharp.lineWidth = 6;
  sharp.lineCap = "round";
  return (time) => {
    sharp.clearRect(0, 0, 1920, 1080);
    sharp.globalCompositeOperation = "lighter";
    sharp.globalAlpha = 1;
    for (let i = 0; i < 180; i++) {
      const a = (TAU * i) / 180,
        r = 240 + 260 * abs(sin(i * 0.21 + 3 * time) * sin(i * 0.05 - time));
      sharp.strokeStyle = tints[i];
      sharp.beginPath();
      sharp.moveTo(960 + 220 * cos(a), 540 + 220 * sin(a));
      sharp.lineTo(960 + r * cos(a), 540 + r * sin(a));
      sharp.stroke();
    }
    sharp.globalAlpha = 0.2;
    for (let i = 0; i < 6; i++) {
      sharp.fillStyle = tints[30 * i];
      disc(sharp, 960 + 60 * cos(time + i), 540 + 60 * sin(time + i), 120);
    }
    // The glow is blurred at a quarter of the size.
    small.clearRect(0, 0, 480, 270);
    small.filter = "blur(4px)";
    small.drawImage(sharp.canvas, 0, 0, 480, 270);
    context.globalCompositeOperation = "source-over";
    context.fillStyle = "black";
    context.fillRect(0, 0, 1920, 1080);
    context.drawImage(sharp.canvas, 0, 0);
    context.globalCompositeOperation = "lighter";
    context.drawImage(small.canvas, 0, 0, 1920, 1080);
  };
}
