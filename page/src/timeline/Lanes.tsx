/** A film's scenes, steps, speech and sound, each kind in a lane of its own. */
import { computed, signal } from "@preact/signals";
import { goTo } from "../editor/editor";
import { rewriting } from "../editor/literals";
import { speaking } from "../narration";
import type { Beat } from "../protocol";
import { across, drag, IconButton, roundStep } from "../ui/controls";
import { fps, seek } from "../transport";
import { beats, firstFrame, isLooped, thumbnails, toggleSceneLoop } from "./film";
import { show, type Scale } from "./zoom";

const LANE_OF: Record<string, string> = {
  scene: "scenes",
  mark: "marks",
  say: "speech",
  sound: "sound",
  music: "sound",
};
const LANES = ["scenes", "marks", "steps", "speech", "sound"];
/** Beats that overlap are stacked in at most this many rows. */
const MOST_ROWS = 3;

/** These are in pixels. */
const LEAST_FOR_LABEL = 26;
const LEAST_FOR_HANDLE = 10;
const LEAST_FOR_BUTTON = 90;
const MARK_LABEL = 120;
const OVERSCAN = 8;

interface Placed {
  beat: Beat;
  row: number;
  /** When the next beat of its row starts. */
  until: number;
}

const lanes = computed(() =>
  LANES.map((name) => {
    const last: Placed[] = [];
    const placed = beats.value
      .filter(({ kind }) => (LANE_OF[kind] ?? "steps") === name)
      .map((beat) => {
        const ends = last.map((each) => each.beat.end);
        const free = ends.findIndex((end) => end <= beat.start + 1e-6);
        const row = free >= 0 ? free : ends.length < MOST_ROWS ? ends.length : ends.indexOf(Math.min(...ends));
        if (last[row]) last[row].until = beat.start;
        return (last[row] = { beat, row, until: Infinity });
      });
    return { name, placed, rows: last.length };
  }).filter(({ rows }) => rows > 0),
);

/** The stretch of the beat whose end is being dragged. It answers at once, before the film has been planned again. */
const stretched = signal<{ start: number; length: number } | null>(null);

export function Lanes({ scale }: { scale: Scale }) {
  return (
    <div class="lanes">
      {lanes.value.map(({ name, placed, rows }) => (
        <div key={name} class={`lane ${name}`} role="group" aria-label={name} style={{ "--rows": rows }}>
          {visible(placed, scale).map((each) => (
            <BeatBar {...each} scale={scale} />
          ))}
        </div>
      ))}
      <Stretch scale={scale} />
    </div>
  );
}

/** Of the beats that would share a few pixels, only the first is drawn. */
function visible(placed: Placed[], scale: Scale): Placed[] {
  const covered: number[] = [];
  return placed.filter(({ beat, row }) => {
    const [left, right] = [scale.x(beat.start), scale.x(beat.end)];
    if (right < 0 || left > scale.width || right < (covered[row] ?? -1)) return false;
    covered[row] = Math.max(right, left + 3) + (right - left < 3 ? 0 : -1e-3);
    return true;
  });
}

function label({ kind, name }: Beat): string {
  return kind in LANE_OF ? name : `${kind} ${name}`.trim();
}

function BeatBar({ beat, row, until, scale }: Placed & { scale: Scale }) {
  const left = Math.max(scale.x(beat.start), -OVERSCAN);
  const right = beat.kind === "mark" ? Math.min(scale.x(until), left + MARK_LABEL) : scale.x(beat.end);
  const width = Math.min(right, scale.width + OVERSCAN) - left;
  const isScene = beat.kind === "scene";
  const seconds = beat.end > beat.start ? `${+(beat.end - beat.start).toFixed(2)} s, ` : "";
  const computedLength = beat.computed ? `\nIts length is computed: ${beat.computed}` : "";
  const thumbnail = isScene && thumbnails.value.get(beat.name);
  const frames = (beat.end - beat.start) * fps.value;
  return (
    <div
      class={`beat ${beat.kind}-beat ${beat.voice ?? ""}`}
      style={{ ...across(left, width), "--row": row }}
      title={`${label(beat)} (${seconds}line ${beat.place.line})${computedLength}`}
      onClick={() => (seek(firstFrame(beat.start)), goTo(beat.place))}
      onDblClick={() => frames > 0 && show(beat.start * fps.value - frames / 20, frames * 1.1)}
    >
      {thumbnail && <img src={thumbnail} alt="" draggable={false} />}
      {width > LEAST_FOR_LABEL && <span>{label(beat)}</span>}
      {width > LEAST_FOR_BUTTON && (
        <div class="action" onClick={(event) => event.stopPropagation()}>
          {isScene && (
            <IconButton
              icon="loop"
              label={`Repeat ${beat.name}`}
              shortcut="Shift+L"
              pressed={isLooped(beat)}
              onClick={() => toggleSceneLoop(beat)}
            />
          )}
          {beat.voice && beat.voice !== "file" && (
            <IconButton icon="microphone" label="Record these words" onClick={() => (speaking.value = beat)} />
          )}
        </div>
      )}
      {beat.length && width > LEAST_FOR_HANDLE && (
        <div class="end" onPointerDown={(press) => stretch(press, beat, scale)} onClick={(e) => e.stopPropagation()} />
      )}
    </div>
  );
}

/** The length moves in round steps of a few pixels, or with Ctrl in hundredths of a second. */
function stretch(press: PointerEvent, beat: Beat, { pixelsPerSecond }: Scale): void {
  const literal = beat.length!;
  const rewrite = press.button === 0 && rewriting([literal]);
  if (!rewrite) return;
  goTo(beat.place);
  const move = (event: PointerEvent) => {
    const step = event.ctrlKey || event.metaKey ? 0.01 : Math.max(0.05, roundStep(4 / pixelsPerSecond));
    const wanted = literal.value + (event.clientX - press.clientX) / pixelsPerSecond;
    const length = Math.max(step, Math.round(wanted / step) * step);
    if (!stretched.value && Math.abs(event.clientX - press.clientX) < 2) return;
    stretched.value = { start: beat.start, length };
    rewrite([{ value: length, decimals: 2 }]);
  };
  const end = (isCancelled: boolean) => {
    if (isCancelled) rewrite(null);
    stretched.value = null;
  };
  drag(press, move, end, (press.currentTarget as HTMLElement).closest<HTMLElement>(".lanes")!);
}

function Stretch({ scale }: { scale: Scale }) {
  if (!stretched.value) return null;
  const { start, length } = stretched.value;
  return (
    <div class="stretch" style={across(scale.x(start), length * scale.pixelsPerSecond)}>
      <span>{+length.toFixed(2)} s</span>
    </div>
  );
}
