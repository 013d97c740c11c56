/**
 * Every message between the page and the server. Offsets count characters, not UTF-16 units.
 *
 * The page sends `Updates` and `Commands` to the worker, and `Requests` to the server. It receives `Notifications`.
 */
import type { InputEvent } from "./stage/events";

/** The script's file. One that has been deleted has neither a text nor an error. */
export interface Disk {
  text: string | null;
  /** Why the file cannot be read. */
  error: string | null;
}

export interface Hello {
  name: string;
  path: string;
  disk: Disk;
  keywords: { reserved: string[]; contextual: string[] };
  formats: Format[];
}

export interface Format {
  suffix: string;
  name: string;
  alpha: boolean;
  still: boolean;
  max_fps: number | null;
}

export type ParamValue = number | boolean | string;

export interface Param {
  name: string;
  /** The value of an "expression", such as an array, is its source text. That of an "other" only names its kind. */
  kind: "int" | "float" | "bool" | "color" | "string" | "expression" | "other";
  value: ParamValue;
  range: [number, number] | null;
  overridden: boolean;
}

export interface Piece {
  width: number;
  height: number;
  fps: number;
  duration: number;
  frames: number;
  /** Whether play stops or loops at `frames`. Otherwise it runs on. */
  ends: boolean;
  /** Why the stage may differ from a replay: it has inherited from before an edit, or has an earlier size. */
  stale: "edit" | "size" | null;
  listens: { pointer: boolean; keys: boolean; scroll: boolean };
  /** Changes whenever the soundtrack does. */
  audio: string | null;
  /** Whether handlers or timers may start sounds. */
  starts_sounds: boolean;
}

/** Sent when time jumps, starts or stops. In between, the page counts frames by itself. */
export interface Clock {
  /** The frame that the worker has reached. */
  frame: number;
  /** Seconds since that frame was due. */
  elapsed: number;
  /** The frame that a seek is on its way to. */
  target: number | null;
  /** Whether the user wants it to play. An error or a long seek still keeps it from `running`. */
  playing: boolean;
  running: boolean;
  /** Null for a piece that cannot loop. */
  loop: boolean | null;
  input: "live" | "recording" | "replay";
  /** Whether live input from an earlier pass is still to be replayed. */
  input_ahead: boolean;
}

export interface Shown {
  frame: number;
  lines: string[];
}

export interface Report {
  /** Each frame's `show` output since the last report, where it differed from the frame before. */
  shown: Shown[];
  state: { rows: { name: string; kind: string; value: string; line: number | null }[]; omitted: number };
  /** Milliseconds in the script and in drawing, for each picture since the last report. */
  timings: [number, number][];
}

export interface Problem {
  message: string;
  hint: string | null;
  /** Such as `widgets.kine:3:7`, if it is in another file. */
  elsewhere: string | null;
  /** Where it is in the edited text, if it is. */
  span: [number, number] | null;
  frame: number | null;
}

/** An error, or a remark on what is valid but probably not meant. */
export type Finding = Omit<Problem, "frame"> & { severity?: "error" | "warning" };

export interface Problems {
  /** The revision of the text that this is about. */
  revision: number;
  problem: Problem | null;
  warnings: string[];
}

export type ExportStatus =
  | { phase: "running"; name: string; done: number; total: number }
  | { phase: "done"; name: string; path: string; warnings: string[] }
  | { phase: "failed"; name: string; message: string }
  | { phase: "cancelled"; name: string };

export interface Notifications {
  hello: Hello;
  /** What the file holds, after each change to it and each attempt to save. */
  disk: Disk;
  piece: Piece;
  /** `errors` says, by name, why the last value for a param was refused. */
  params: { params: Param[]; errors: Record<string, string> };
  clock: Clock;
  /** The worker is stuck at a frame, or with null is no longer stuck. */
  stall: { frame: number | null };
  /** The notifications so far reflect the commands up to this one. */
  ack: { serial: number };
  /** Whether a file holds the input log. */
  take: { saved: boolean };
  report: Report;
  problems: Problems;
  /** The input log is cut to its first `keep` events, and then gains `events`. */
  input: { keep: number; events: { t: number; type: string }[] };
  export: ExportStatus;
  /** A handler or a timer has started a sound, which is served under this name. */
  sound: { name: string };
  notice: { text: string };
}

/** These are frequent, and are not acknowledged. */
export interface Updates {
  edit: { text: string; revision: number };
  fit: { width: number; height: number };
  /** An event that takes over starts play, and replaces any input that lies ahead. */
  event: { event: InputEvent; takes_over: boolean };
  drawn: object;
}

/** Each of these gets a serial number, which the worker acknowledges. */
export interface Commands {
  play: { on: boolean };
  loop: { on: boolean };
  seek: { frame: number };
  param: { name: string; value: ParamValue | { expression: string } | null };
  record: { on: boolean };
  discard_take: object;
  reset: object;
  replay: object;
}

export interface Completion {
  label: string;
  kind: string;
  detail: string;
  doc: string;
  insert: string;
}

export interface Signature {
  name: string;
  parameters: { label: string; doc: string }[];
  active: number | null;
}

export interface CurvePoint {
  x: number;
  y: number;
  /** For a handle, the key that it hangs from. */
  anchor: [number, number] | null;
}

export interface CurvePlot {
  line: [number, number][];
  /** Empty for an extended curve, which is only plotted. */
  points: CurvePoint[];
}

interface At {
  text: string;
  offset: number;
}

type Written = "written" | "exists";

/** Each request's arguments and answer. */
export interface Requests {
  save: [{ text: string; base: string | null }, null];
  diagnostics: [{ text: string }, Finding[]];
  complete: [At, { start: number; options: Completion[] }];
  hover: [At, { span: [number, number]; title: string; doc: string; example: string } | null];
  signature: [At, Signature | null];
  plot_curve: [{ text: string }, CurvePlot];
  plot_curve_call: [{ script: string; offset: number }, CurvePlot];
  move_curve_point: [{ text: string; index: number; x: number; y: number; decimals: [number, number] }, string];
  waveform: [object, { seconds: number; peaks: number[] }];
  recordings: [object, string[]];
  save_recording: [{ name: string; replace: boolean }, Written];
  load_recording: [{ name: string }, null];
  export: [ExportRequest, Written];
  cancel_export: [object, null];
}

export interface ExportRequest {
  name: string;
  replace: boolean;
  with_input: boolean;
  options: { scale: number; transparent: boolean; duration: number; at?: number };
}
