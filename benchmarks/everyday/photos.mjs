import { clear } from "../twin.mjs";

const { sin, cos, PI } = Math;

export default function (context, images) {
  return (time) => {
    context.resetTransform();
    clear(context);
    context.fillStyle = "white";
    for (let i = 0; i < 12; i++) {
      const a = (PI / 9) * sin(time + i);
      context.setTransform(cos(a), sin(a), -sin(a), cos(a), 272 + 460 * (i % 4), 197 + 340 * (i >> 2));
      context.fillRect(-252, -147, 504, 294);
      context.drawImage(images.photo, -240, -135, 480, 270);
    }
  };
}
