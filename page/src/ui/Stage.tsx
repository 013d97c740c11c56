/** Shows the picture, which the worker draws at the exact size of the canvas, so that no pixel is resampled. */
import { signal, useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { link, send } from "../connection";
import { forwardInput } from "../stage/input";
import { canvas, focusStage } from "../stage/pictures";
import { pressPicture } from "../stage/selection";
import { piece, runProblems } from "../store";
import { isPresenting, nextSlide } from "../timeline/film";
import { Mount, useSize } from "./controls";
import { SelectionNote, SelectionOverlay } from "./Selection";
import { StageStatus } from "./StageStatus";

/** A new size can mean replaying a kept canvas, so it is asked for only once resizing rests. */
const RESIZE_REST_MS = 120;

const density = signal(devicePixelRatio);
(function watchDensity() {
  density.value = devicePixelRatio;
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
})();

canvas.tabIndex = 0;
canvas.setAttribute("aria-label", "Stage");
canvas.addEventListener("pointerdown", pressPicture, true);
canvas.addEventListener("click", () => isPresenting.value && !piece.value?.listens.pointer && nextSlide());
forwardInput(canvas);

export function Stage() {
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const fitted = useRef(false);

  useSignalEffect(() => {
    const width = Math.floor(size.value.width * density.value);
    const height = Math.floor(size.value.height * density.value);
    if (link.value !== "open" || width === 0) return;
    const timer = setTimeout(() => send("fit", { width, height }), fitted.current ? RESIZE_REST_MS : 0);
    fitted.current = true;
    return () => clearTimeout(timer);
  });

  useSignalEffect(() => {
    if (!piece.value) return;
    const { width, height } = piece.value;
    const fit = (length: number) => Math.floor(length * density.value);
    const scale = Math.min(fit(size.value.width) / width, fit(size.value.height) / height);
    canvas.style.width = `${Math.round(width * scale) / density.value}px`;
    canvas.style.height = `${Math.round(height * scale) / density.value}px`;
  });

  useEffect(focusStage, []);

  return (
    <div class={`stage ${piece.value ? "" : "blank"}`} ref={room}>
      <div class="framed">
        <Mount node={canvas} class="picture" />
        <SelectionOverlay />
      </div>
      <SelectionNote />
      {piece.value && <StageStatus />}
      {!piece.value && (
        <p class="waiting">
          {runProblems.value?.problem ? "The picture appears once the script runs." : "Getting ready to draw…"}
        </p>
      )}
    </div>
  );
}
