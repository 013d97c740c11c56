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

/** A sound that a handler or a timer has started: see `media/audio/clips.py`. */
export interface Clip {
  file: string;
  length: number;
  offset: number;
  gain: number;
  fade_in: number;
  fade_out: number;
}

/** See `browser/timeline.py`. Times are in seconds. */
export interface Timeline {
  /** Null if the piece plays on for ever. */
  frames: number | null;
  /** A film stops at its end, where any other piece starts again. */
  is_film: boolean;
  chapters: Chapter[];
  marks: Record<string, number>;
  /** The frames at which a presentation waits. */
  stops: number[];
  cues: Cue[];
}

/** See `export/page/contents.py`. */
export interface Description extends Timeline {
  width: number;
  height: number;
  /** Pixels to a unit, or null to follow the screen. */
  scale: number | null;
  fps: number;
  listens: Record<"pointer" | "keys" | "scroll", boolean>;
  params: Param[];
  /** Whether subtitles start on, as they do if there is nothing to hear and the script does not draw its own. */
  shows_cues: boolean;
  /** Opus in WebM, in base64. */
  sound: string | null;
  /** The sounds that clips name, in the same form. */
  samples: Record<string, string>;
  images: string[];
  /** Whether the script may read an image's channels as they are stored. */
  images_are_data: boolean;
  /** The shared packs that the piece needs, by their paths from its own. */
  packs: string[];
}

export type ImageList = Pick<Description, "images" | "images_are_data">;

/** The methods of `kinescript.browser.player.PagePlayer`, and `start`, which makes it. */
export interface Calls {
  start: { packs: Pack[]; scale: number } & ImageList;
  advance: { index: number; events: (InputEvent & { t: number })[]; seconds: number; is_seek: boolean };
  restart: object;
  profile: object;
  set: { values: Record<string, unknown> };
  rescale: { scale: number };
}

export interface Reply {
  index?: number;
  picture?: ImageBitmap;
  paint_seconds?: number;
  shown?: string[];
  params?: Param[];
  timeline?: Timeline;
  sounds?: Clip[];
  loops?: { at: string; native: boolean; reason: string | null }[];
  error?: string;
}
