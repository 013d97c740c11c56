/**
 * Every message between the page and the server. Offsets count characters, not UTF-16 units.
 *
 * The page sends `Updates` and `Commands` to the worker, and `Requests` to the server. It receives `Notifications`.
 * Files go over HTTP, with `post`.
 */
import type { InputEvent } from "./stage/events";

/** The script's file, or one that it imports. One that has been deleted has neither a text nor an error. */
export interface Disk {
  /** The name by which places refer to it. */
  file: string;
  path: string;
  editable: boolean;
  text: string | null;
  /** Why the file cannot be read. */
  error: string | null;
}

export interface Hello {
  /** The script, the kit, and the imports that are known so far. */
  files: [Disk, ...Disk[]];
  keywords: { reserved: string[]; contextual: string[] };
  formats: Format[];
}

/** A studio with no script sends this in place of `Hello`. */
export interface Welcome {
  folder: string;
  scripts: string[];
  examples: { name: string; about: string; has_preview: boolean }[];
}

export interface Place {
  file: string;
  from: number;
  to: number;
  line: number;
}

/** A number that a drag may rewrite. One that the script leaves out has an empty place, and needs text around it. */
export interface Literal extends Place {
  value: number;
  before: string;
  after: string;
}

/** A scene or a step, with its times in seconds. */
export interface Beat {
  kind: string;
  name: string;
  start: number;
  end: number;
  place: Place;
  length: Literal | null;
  /** The expression that gives its length, if no literal does. */
  computed?: string;
  /** Where a `say` gets its sound: nowhere yet, from the narration's folder, or from the file that it names. */
  voice?: "silent" | "recorded" | "file";
}

/** The left, top, right and bottom, in the canvas's units. */
export type Box = [number, number, number, number];

export interface OutlineRow {
  key: string;
  depth: number;
  name: string;
  detail: string;
  place: Place;
}

export interface Change extends Literal {
  /** How much the number changes when the pointer moves one unit of the canvas across, and one down. */
  rates: [number, number];
  is_size: boolean;
}

export interface Selection extends OutlineRow {
  box: Box;
  /** The boxes of other shapes, to snap to. */
  neighbours: Box[];
  move: Change[];
  handles: { at: [number, number]; changes: Change[] }[];
  /** The arguments that a drag would change if they were literals. */
  computed: { name: string; text: string; place: Place }[];
}

export interface Format {
  /** That of a folder is "/". */
  suffix: string;
  pictures: boolean;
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
  /** Where it is in any file. */
  place: Place | null;
  frame: number | null;
}

/** An error, or a remark on what is valid but probably not meant. */
export type Finding = Omit<Problem, "frame" | "place"> & { severity?: "error" | "warning" };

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
  welcome: Welcome;
  /** What a file holds, when it is first imported, and after each change to it and each attempt to save. */
  disk: Disk;
  imports: { names: string[] };
  piece: Piece;
  /** The revision of the texts that the stage runs, or null if it does not run the newest. */
  staged: { revision: number | null };
  /** A presentation stops at the frames in `pauses`. */
  schedule: { beats: Beat[]; pauses: number[] };
  /** `picture` is a data URL. */
  thumbnail: { scene: string; picture: string };
  /** `boxes` are those of what the cursor's line draws. Both are empty during play. */
  selection: { selection: Selection | null; boxes: Box[] };
  /** `rows` is null for a frame that is too large to list. */
  outline: { rows: OutlineRow[] | null; omitted: number };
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
  /** A text of null goes back to the file's. */
  edit_import: { file: string; text: string | null; revision: number };
  inspect: { cursor: { file: string; line: number } | null; outline: boolean };
  fit: { width: number; height: number };
  /** An event that takes over starts play, and replaces any input that lies ahead. */
  event: { event: InputEvent; takes_over: boolean };
  drawn: object;
}

/** Each of these gets a serial number, which the worker acknowledges. */
export interface Commands {
  play: { on: boolean };
  loop: { on: boolean };
  loop_range: { range: [number, number] | null };
  present: { on: boolean };
  /** Selects what is drawn at a point, and pauses if that is anything. */
  pick: { x: number; y: number; tolerance: number };
  select: { key: string | null };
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
  file: string;
  text: string;
  offset: number;
}

type Written = "written" | "exists";

/** Each request's arguments and answer. */
export interface Requests {
  save: [{ file: string; text: string; base: string | null }, null];
  diagnostics: [{ file: string; text: string }, Finding[]];
  complete: [At, { start: number; options: Completion[] }];
  hover: [At, { span: [number, number]; title: string; doc: string; example: string } | null];
  signature: [At, Signature | null];
  insertion: [At & { point: [number, number]; canvas: [number, number] }, { offset: number; text: string }];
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
