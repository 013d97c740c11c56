/** What the page and the server say to each other. Offsets count characters, not UTF-16 units. */

export interface Hello {
  name: string;
  path: string;
  /** The file's text, or null if it cannot be read. */
  disk: string | null;
  keywords: { reserved: string[]; contextual: string[] };
  formats: Format[];
}

export interface Format {
  suffix: string;
  name: string;
  alpha: boolean;
  still: boolean;
}

export type ParamValue = number | boolean | string;

export interface Param {
  name: string;
  kind: "int" | "float" | "bool" | "color" | "string" | "other";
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
  params: Param[];
  listens: { pointer: boolean; keys: boolean; scroll: boolean };
  /** Changes whenever the soundtrack does. */
  audio: string | null;
}

/** Sent when time jumps, starts or stops. In between, the page counts frames by itself. */
export interface Clock {
  frame: number;
  /** Seconds since that frame was due. */
  elapsed: number;
  /** Whether the user wants it to play. An error or a long seek still keeps it from `running`. */
  playing: boolean;
  running: boolean;
  loop: boolean;
  input: "live" | "recording" | "replay";
}

export interface Shown {
  frame: number;
  lines: string[];
}

export interface Report {
  /** Each frame's `show` output since the last report, where it differed from the frame before. */
  shown: Shown[];
  state: { name: string; kind: string; value: string; line: number | null }[];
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

export interface Verdict {
  /** The revision of the text that this is about. */
  revision: number;
  problem: Problem | null;
  warnings: string[];
}

export type InputEvent =
  | { type: "down" | "up" | "move" | "cancel" | "leave"; x: number; y: number; button?: string }
  | { type: "key_down" | "key_up"; key: string; code: string }
  | { type: "scroll"; dx: number; dy: number };

export type ExportStatus =
  | { phase: "running"; name: string; done: number; total: number }
  | { phase: "done"; name: string; path: string; warnings: string[] }
  | { phase: "failed"; name: string; message: string }
  | { phase: "cancelled"; name: string };

export interface Notifications {
  hello: Hello;
  /** What the file holds, after each change to it and each attempt to save. */
  disk: { text: string | null };
  piece: Piece;
  clock: Clock;
  report: Report;
  verdict: Verdict;
  /** The input log is cut to its first `keep` events, and then gains `events`. */
  input: { keep: number; events: { t: number; type: string }[] };
  export: ExportStatus;
  notice: { text: string };
}

export interface Commands {
  edit: { text: string; revision: number };
  fit: { width: number; height: number };
  play: { on: boolean };
  loop: { on: boolean };
  seek: { frame: number };
  param: { name: string; value: ParamValue | null };
  event: { event: InputEvent };
  record: { on: boolean };
  discard_input: object;
  reset: object;
  drawn: object;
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
  diagnostics: [{ text: string }, Omit<Problem, "frame">[]];
  complete: [At, { start: number; options: Completion[] }];
  hover: [At, { span: [number, number]; title: string; doc: string; example: string } | null];
  signature: [At, Signature | null];
  plot_curve: [{ text: string }, CurvePlot];
  move_curve_point: [{ text: string; index: number; x: number; y: number; decimals: [number, number] }, string];
  waveform: [object, { seconds: number; peaks: number[] }];
  recordings: [object, string[]];
  is_take_saved: [object, boolean];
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
