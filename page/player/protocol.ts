/** What the exporter tells the shell, and what the shell and the worker tell each other. */
import type { InputEvent } from "../src/stage/events";

/** See `export/page/packs.py`. */
export interface Pack {
  sizes: [path: string, size: number][];
  /** The files end to end, gzipped, in base64. */
  data: string;
  description?: Description;
}

export interface Param {
  name: string;
  kind: "int" | "float" | "bool" | "color" | "string" | "expression" | "other";
  value: unknown;
  range: [number, number] | null;
}

export interface Chapter {
  name: string;
  start: number;
  end: number;
}

export interface Cue {
  text: string;
  start: number;
  end: number;
}

/** See `export/page/contents.py`. Times are in seconds. */
export interface Description {
  width: number;
  height: number;
  /** Pixels to a unit, or null to follow the screen. */
  scale: number | null;
  fps: number;
  /** Null if the piece plays on for ever. */
  frames: number | null;
  /** A film stops at its end, where any other piece starts again. */
  is_film: boolean;
  listens: Record<"pointer" | "keys" | "scroll", boolean>;
  params: Param[];
  chapters: Chapter[];
  marks: Record<string, number>;
  /** The frames at which a presentation waits. */
  stops: number[];
  cues: Cue[];
  /** Whether subtitles start on. They do not if the script draws its own. */
  shows_cues: boolean;
  /** Opus in WebM, in base64. */
  sound: string | null;
  images: string[];
  /** Whether the script may read an image's channels as they are stored. */
  images_are_data: boolean;
  /** The shared packs that the piece needs, by their paths from its own. */
  packs: string[];
}

/** The methods of `kinescript.browser.player.PagePlayer`, and `start`, which makes it. */
export interface Calls {
  start: { packs: Pack[]; description: Description; scale: number };
  advance: { index: number; events: (InputEvent & { t: number })[]; seconds: number; is_seek: boolean };
  restart: object;
  set: { values: Record<string, unknown> };
  rescale: { scale: number };
}

export interface Reply {
  index?: number;
  picture?: ImageBitmap;
  paint_seconds?: number;
  shown?: string[];
  params?: Param[];
  error?: string;
}
