// What the twins in scenes/ share: the canvas, and the built-ins that they need to draw the same picture.

export const WIDTH = 1920;
export const HEIGHT = 1080;
export const FPS = 60;
export const TAU = 2 * Math.PI;

function hash(h) {
  h = Math.imul(h ^ (h >>> 16), 0x7feb352d);
  h = Math.imul(h ^ (h >>> 15), 0x846ca68b);
  return h ^ (h >>> 16);
}

/** `math::random(seed, index)`. */
export const random = (seed, index) => (hash(index ^ hash(seed)) >>> 8) / 2 ** 24;

/** Numbers that never change are worked out once, before the first frame. */
export const column = (count, value) => Float64Array.from({ length: count }, (_, i) => value(i));

export const scatter = (count, seed, extent) => column(count, (i) => extent * random(seed, i));

/** `color::hsl(h: hue, s: 0.7, l: 0.6)`, in hexadecimal, which the canvas parses fastest. */
export function hue(turns) {
  const channel = (n) => {
    const k = (n + 12 * turns) % 12;
    const value = 0.6 - 0.28 * Math.max(-1, Math.min(k - 3, 9 - k, 1));
    return Math.round(255 * value)
      .toString(16)
      .padStart(2, "0");
  };
  return `#${channel(0)}${channel(8)}${channel(4)}`;
}

export const rainbow = (count) => Array.from({ length: count }, (_, i) => hue(i / count));

/** The progress of `spring()`, so many seconds after it starts. */
export function spring(age) {
  const decay = 0.85 * (TAU / 0.5);
  const frequency = Math.sqrt((TAU / 0.5) ** 2 - decay ** 2);
  return 1 - Math.exp(-decay * age) * (Math.cos(frequency * age) + (decay / frequency) * Math.sin(frequency * age));
}

/** `follow(on ? 1 : 0, spring())` for a flag that starts off and flips at each whole unit of `time`. */
export function flipping(time) {
  const flips = Math.floor(time + 1e-9);
  if (flips < 1) return 0;
  return flips % 2 ? spring(time - flips) : 1 - spring(time - flips);
}

export function clear(context) {
  context.fillStyle = "#14161f";
  context.fillRect(0, 0, WIDTH, HEIGHT);
}

export function disc(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fill();
}

/** Small opaque shapes of one colour are drawn fastest in paths of about this many. */
export const BATCH = 50;

/** Adds a circle to the current path. */
export function addDisc(context, x, y, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, TAU);
}

export function roundedBox(context, x, y, width, height, radius) {
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
  context.fill();
}

export function line(context, x1, y1, x2, y2) {
  context.beginPath();
  context.moveTo(x1, y1);
  context.lineTo(x2, y2);
  context.stroke();
}

export function setInter(context, size, weight) {
  context.font = `${weight} ${size}px Inter`;
  context.fontVariationSettings = `'opsz' 14, 'wght' ${weight}`;
}
