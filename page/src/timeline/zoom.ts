/** The stretch of the piece that the timeline shows. */
import { computed, effect, signal } from "@preact/signals";
import { fps, playhead, span } from "../transport";

const FEWEST_FRAMES = 12;
const STEP = 2;

const chosen = signal<{ first: number; frames: number } | null>(null);
export const isZoomed = computed(() => shown.value.frames < span.value);

/** Both numbers are in frames, and may have fractions. */
export const shown = computed(() => {
  const frames = Math.min(chosen.value?.frames ?? Infinity, span.value);
  return { first: Math.max(0, Math.min(chosen.value?.first ?? 0, span.value - frames)), frames };
});

export function show(first: number, frames: number): void {
  chosen.value = frames < span.value ? { first, frames: Math.max(FEWEST_FRAMES, frames) } : null;
}

/** Magnifies by a factor, and keeps one frame where it is. */
export function zoom(factor: number, pivot = playhead.value): void {
  const { first, frames } = shown.value;
  const next = Math.max(FEWEST_FRAMES, frames / factor);
  show(pivot - Math.max(0, Math.min((pivot - first) / frames, 1)) * next, next);
}

export const zoomIn = () => zoom(STEP);
export const zoomOut = () => zoom(1 / STEP);
export const zoomToFit = () => show(0, Infinity);

// The view turns a page when the playhead leaves it, but may be scrolled away from one that stands still.
effect(() => {
  const frame = playhead.value;
  const { first, frames } = shown.peek();
  if (frame < first || frame > first + frames) show(frame - frames / 10, frames);
});

/** Converts between seconds and the pixels of a track. */
export class Scale {
  readonly start = shown.value.first / fps.value;
  readonly end = (shown.value.first + shown.value.frames) / fps.value;
  readonly pixelsPerSecond: number;

  constructor(readonly width: number) {
    this.pixelsPerSecond = width / (this.end - this.start);
  }

  x(seconds: number): number {
    return (seconds - this.start) * this.pixelsPerSecond;
  }

  seconds(x: number): number {
    return this.start + x / this.pixelsPerSecond;
  }
}
