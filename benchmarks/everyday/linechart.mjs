import { column, disc, rainbow } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
  const tints = rainbow(4),
    area = context.createLinearGradient(0, 200, 0, 960);
  area.addColorStop(0, "#e0525280");
  area.addColorStop(1, "#e0525200");
  context.font = "22px Inter";
  context.lineJoin = "round";
  return (time) => {
    context.fillStyle = "white";
    context.fillRect(0, 0, 1920, 1080);
    context.fillStyle = "#dddddd";
    for (let i = 0; i <= 10; i++) context.fillRect(160, 959.5 - 84 * i, 1640, 1);
    for (let i = 0; i <= 20; i++) context.fillRect(159.5 + 82 * i, 120, 1, 840);
    context.fillStyle = "#555555";
    context.textAlign = "right";
    for (let i = 0; i <= 10; i++) context.fillText(`${10 * i}`, 140, 968 - 84 * i);
    context.textAlign = "center";
    for (let i = 0; i <= 20; i++) context.fillText(`${2000 + i}`, 160 + 82 * i, 1000);
    context.lineWidth = 4;
    for (let s = 0; s < 4; s++) {
      const ys = column(300, (x) => 960 - 8.4 * (50 + 22 * sin(x / 30 + s * 2 + time) + 9 * sin(x / 7 + s - 2 * time)));
      const trace = () => {
        context.beginPath();
        for (let i = 0; i < 300; i++) context.lineTo(160 + (1640 * i) / 299, ys[i]);
      };
      if (!s) {
        trace();
        context.lineTo(1800, 960);
        context.lineTo(160, 960);
        context.fillStyle = area;
        context.fill();
      }
      trace();
      context.strokeStyle = context.fillStyle = tints[s];
      context.stroke();
      disc(context, 1800, ys[299], 9);
    }
    context.fillStyle = "black";
    context.fillRect(159, 120, 2, 841);
    context.fillRect(160, 959, 1640, 2);
  };
}
