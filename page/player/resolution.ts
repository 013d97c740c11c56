/** Chooses how many pixels to draw: as many as the screen shows, or fewer if drawing them cannot keep up. */
import type { Description } from "./protocol";

const MOST_PIXELS = 2560 * 1440;
const SLOW_SECONDS = 0.009;
const SAMPLES = 40;
const STEP = 0.8;

export class Resolution {
  private scale = 0;
  private limit: number;
  private seconds: number[] = [];

  constructor(
    private readonly piece: Description,
    private readonly stage: HTMLElement,
  ) {
    this.limit = Math.sqrt(MOST_PIXELS / (piece.width * piece.height));
  }

  /** Returns the scale to draw at, or null if that has not changed. */
  update(): number | null {
    const { width, scale: fixed } = this.piece;
    const pixels = Math.min((this.stage.clientWidth || width) * devicePixelRatio, this.limit * width);
    const scale = fixed ?? Math.max(Math.round(pixels), 1) / width;
    return scale === this.scale ? null : (this.scale = scale);
  }

  /** Notes how long a frame took to draw, and returns as `update` does. */
  afterFrame(seconds: number): number | null {
    if (this.seconds.push(seconds) < SAMPLES) return null;
    const median = this.seconds.splice(0).sort((a, b) => a - b)[SAMPLES / 2]!;
    if (median < SLOW_SECONDS * Math.max(1, 60 / this.piece.fps)) return null;
    // Below the piece's own size and its size in CSS pixels, it would look blurred.
    this.limit = Math.max(this.scale * STEP, Math.min(1, this.stage.clientWidth / this.piece.width));
    return this.update();
  }
}
