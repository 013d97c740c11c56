/**
 * Paints the pictures that the server streams: raw RGBA rows, and only those that changed.
 *
 * They come over one long HTTP response, which costs Chromium a tenth of what a WebSocket does for the
 * same bytes, and less than decoding JPEG. `studio/pictures.py` writes the format.
 */
import { effect } from "@preact/signals";
import { dropConnection, link, send } from "./connection";

const HEADER_WORDS = 5;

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

effect(() => {
  if (link.value !== "open") return;
  const abort = new AbortController();
  receive(abort.signal).catch(() => abort.signal.aborted || dropConnection());
  return () => abort.abort();
});

async function receive(signal: AbortSignal): Promise<never> {
  const response = await fetch("pictures", { signal });
  const fill = filler(response.body!);
  const header = new Uint32Array(HEADER_WORDS);
  for (;;) {
    await fill(new Uint8ClampedArray(header.buffer));
    const [frame = 0, width = 0, height = 0, top = 0, rows = 0] = header;
    const size = width * height * 4;
    const spare = spareBuffers.pop();
    const pixels = new Uint8ClampedArray(
      spare?.byteLength === size ? spare : new ArrayBuffer(size),
      0,
      rows * width * 4,
    );
    await fill(pixels);
    if (unpainted.push({ frame, width, height, top, pixels }) === 1) requestAnimationFrame(paint);
  }
}

/** A function that fills its argument with the stream's next bytes. */
function filler(stream: ReadableStream<Uint8Array>): (target: Uint8ClampedArray) => Promise<void> {
  const reader = stream.getReader();
  let rest: Uint8Array = new Uint8Array();
  return async (target) => {
    for (let filled = 0; filled < target.length;) {
      if (rest.length === 0) {
        const { value } = await reader.read();
        if (!value) throw new Error("the pictures have ended");
        rest = value;
      }
      const count = Math.min(rest.length, target.length - filled);
      target.set(rest.subarray(0, count), filled);
      rest = rest.subarray(count);
      filled += count;
    }
  };
}

/** One picture a refresh, so that two which arrive close together are both seen. The worker sends few ahead. */
function paint(): void {
  const { frame, width, height, top, pixels } = unpainted.shift()!;
  if (unpainted.length > 0) requestAnimationFrame(paint);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.putImageData(new ImageData(pixels, width), 0, top);
  canvas.dataset.frame = String(frame);
  spareBuffers.push(pixels.buffer);
  send("drawn", {});
}
