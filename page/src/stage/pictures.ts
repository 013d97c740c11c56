/**
 * Paints the pictures that the server streams: raw RGBA rows, and only those that changed.
 *
 * They come over one long HTTP response, which costs Chromium a tenth of what a WebSocket does for the
 * same bytes, and less than decoding JPEG. `studio/worker/pictures.py` writes the format.
 */
import { effect } from "@preact/signals";
import { dropConnection, link, send } from "../connection";
import { filler } from "./streams";

const HEADER_BYTES = 20;

interface Patch {
  frame: number;
  width: number;
  height: number;
  top: number;
  pixels: Uint8ClampedArray<ArrayBuffer>;
}

export const canvas = document.createElement("canvas");
const context = canvas.getContext("2d")!;
const unpainted: Patch[] = [];
const spareBuffers: ArrayBuffer[] = [];

/** Focuses the stage without the ring that shows a keyboard user where the focus went. */
export function focusStage(): void {
  canvas.focus({ focusVisible: false, preventScroll: true } as FocusOptions);
}

effect(() => {
  if (link.value !== "open") return;
  const abort = new AbortController();
  receive(abort.signal).catch(() => abort.signal.aborted || dropConnection());
  return () => abort.abort();
});

async function receive(signal: AbortSignal): Promise<never> {
  const response = await fetch("pictures", { signal });
  const fill = filler(response.body!);
  for (;;) {
    const header = new Uint32Array(await fill(new ArrayBuffer(HEADER_BYTES), HEADER_BYTES));
    const [frame = 0, width = 0, height = 0, top = 0, rows = 0] = header;
    const spare = spareBuffers.pop();
    const buffer = spare?.byteLength === width * height * 4 ? spare : new ArrayBuffer(width * height * 4);
    const pixels = new Uint8ClampedArray(await fill(buffer, width * rows * 4), 0, width * rows * 4);
    if (unpainted.push({ frame, width, height, top, pixels }) === 1) requestAnimationFrame(paint);
  }
}

/** Paints one picture for each refresh of the screen, so that two which arrive close together are both seen. */
function paint(): void {
  const { frame, width, height, top, pixels } = unpainted.shift()!;
  if (unpainted.length > 0) requestAnimationFrame(paint);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.putImageData(new ImageData(pixels, width), 0, top);
  canvas.dataset.frame = String(frame);
  spareBuffers.push(pixels.buffer);
  send("drawn", {});
}
