/** The transport buttons, and the ruler to scrub along with the waveform and the input on it. */
import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { acknowledged } from "../connection";
import { playerView, togglePlayerView } from "../layout";
import { silent, toggleSound, waveform } from "../stage/sound";
import { inputLog, isInteractive, piece } from "../store";
import { toggleRecording } from "../takes";
import {
  clock,
  fps,
  frame,
  play,
  playhead,
  playing,
  running,
  seconds,
  seek,
  span,
  step,
  target,
  timecode,
  toggleLoop,
} from "../transport";
import { drag, IconButton, roundStep, ticks, useSize } from "./controls";

const PIXELS_PER_LABEL = 64;
const WAVE_HEIGHT = 30;
const PIXELS_PER_BAR = 2;

const isBusy = computed(() => !acknowledged.value || target.value !== null);
const time = computed(() => timecode(frame.value));
const playheadTime = computed(() => timecode(playhead.value));

export function Timeline() {
  const { loop, input } = clock.value;
  return (
    <section
      class={`timeline ${piece.value?.listens.pointer ? "over-controls" : ""}`}
      aria-label="Timeline"
      aria-busy={isBusy}
    >
      <div class="transport">
        <p class="time">
          <b>{time}</b> <span>/ {timecode(span.value)}</span> <span class="frame">frame {frame}</span>
        </p>
        <div class="buttons">
          <IconButton icon="start" label="Go to start" shortcut="Home" onClick={() => seek(0)} />
          <IconButton icon="back" label="Previous frame" shortcut="←" onClick={() => step(-1)} />
          <IconButton
            icon={playing.value ? "pause" : "play"}
            label={playing.value ? "Pause" : "Play"}
            shortcut="Space"
            onClick={() => play()}
          />
          <IconButton icon="forward" label="Next frame" shortcut="→" onClick={() => step(1)} />
          <IconButton icon="loop" label="Loop" shortcut="L" pressed={loop === true} onClick={toggleLoop} />
        </div>
        <div class="buttons extras">
          {(isInteractive.value || input === "recording") && (
            <IconButton
              icon="record"
              label="Record input"
              shortcut="R"
              pressed={input === "recording"}
              onClick={toggleRecording}
            />
          )}
          {(piece.value?.audio || piece.value?.starts_sounds) && (
            <IconButton
              icon={silent.value ? "muted" : "sound"}
              label={silent.value ? "Turn sound on" : "Mute"}
              shortcut="M"
              onClick={toggleSound}
            />
          )}
          <IconButton
            icon={playerView.value ? "shrink" : "expand"}
            label={playerView.value ? "Leave full screen" : "Full screen"}
            shortcut="F"
            onClick={togglePlayerView}
          />
        </div>
      </div>
      <Track />
    </section>
  );
}

function Track() {
  const track = useRef<HTMLDivElement>(null);
  const { width } = useSize(track).value;
  const pixelsPerSecond = (width * fps.value) / span.value;

  function scrub(press: PointerEvent): void {
    const { left } = track.current!.getBoundingClientRect();
    const follow = ({ clientX }: PointerEvent) => seek(((clientX - left) / width) * span.value);
    if (press.button !== 0) return;
    const wasPlaying = playing.value;
    play(false);
    follow(press);
    // Playing on from the last frame would start the piece again, which only a loop should do.
    const isOver = () => !clock.value.loop && piece.value?.ends && playhead.value >= span.value - 1;
    drag(press, follow, () => wasPlaying && !isOver() && play(true));
  }

  return (
    <div
      class="track"
      ref={track}
      role="slider"
      tabIndex={0}
      aria-label="Time"
      aria-valuemin={0}
      aria-valuemax={span.value - 1}
      aria-valuenow={playhead}
      aria-valuetext={playheadTime}
      onPointerDown={scrub}
    >
      {width > 0 && (
        <svg aria-hidden="true">
          <Ruler width={width} pixelsPerSecond={pixelsPerSecond} />
          <Waveform width={width} pixelsPerSecond={pixelsPerSecond} />
          <InputMarks pixelsPerSecond={pixelsPerSecond} />
        </svg>
      )}
      <SeekProgress />
      <Playhead width={width} />
    </div>
  );
}

function SeekProgress() {
  return target.value === null ? null : (
    <div class="reached" style={{ width: `${(100 * frame.value) / span.value}%` }} />
  );
}

/** During play the browser animates the playhead, at no cost to the page's own thread. */
function Playhead({ width }: { width: number }) {
  const marker = useRef<HTMLDivElement>(null);
  const resting = running.value ? null : playhead.value;
  const duration = (1000 * span.value) / fps.value;
  useLayoutEffect(() => {
    // Whole pixels keep it crisp, and leave nothing to redraw in between.
    const easing = `steps(${Math.max(1, Math.round(width * devicePixelRatio))})`;
    const glide = marker.current!.animate({ translate: ["0px", `${width}px`] }, { duration, easing, fill: "both" });
    if (resting !== null) glide.pause();
    glide.currentTime = 1000 * (resting === null ? seconds() : resting / fps.value);
    return () => glide.cancel();
  }, [clock.value, resting, duration, width]);
  return <div class="playhead" ref={marker} />;
}

interface Scale {
  width: number;
  pixelsPerSecond: number;
}

function Ruler({ width, pixelsPerSecond }: Scale) {
  const major = roundStep(PIXELS_PER_LABEL / pixelsPerSecond);
  const end = (width - 1) / pixelsPerSecond;
  const marks = (step: number, length: number) =>
    ticks(0, end, step).map((t) => `M${Math.round(t * pixelsPerSecond) + 0.5} 0v${length}`);
  return (
    <g class="ruler">
      <path d={[...marks(major, 15), ...marks(major / 5, 3)].join("")} />
      {ticks(0, end - 30 / pixelsPerSecond, major).map((t) => (
        <text x={t * pixelsPerSecond + 5} y={15}>
          {t}s
        </text>
      ))}
    </g>
  );
}

function Waveform({ width, pixelsPerSecond }: Scale) {
  if (!waveform.value) return null;
  const { seconds: length, peaks } = waveform.value;
  const peakAt = (x: number) => Math.floor((x / pixelsPerSecond / length) * peaks.length);
  let bars = "";
  for (let x = 0; x < width && peakAt(x) < peaks.length; x += PIXELS_PER_BAR) {
    const peak = Math.max(...peaks.slice(peakAt(x), Math.max(peakAt(x) + 1, peakAt(x + PIXELS_PER_BAR))));
    const height = Math.max(1, Math.min(peak, 1) * WAVE_HEIGHT);
    bars += `M${x + 0.5} ${(-height / 2).toFixed(1)}v${height.toFixed(1)}`;
  }
  return <path class="waveform" d={bars} />;
}

function InputMarks({ pixelsPerSecond }: Pick<Scale, "pixelsPerSecond">) {
  const dots = (wanted: (type: string) => boolean) => {
    const columns = inputLog.value.filter(({ type }) => wanted(type)).map(({ t }) => Math.round(t * pixelsPerSecond));
    return [...new Set(columns)].map((x) => `M${x} 0h0`).join("");
  };
  return (
    <g class="input-marks">
      <path class="moves" d={dots((type) => type === "move")} />
      <path class="presses" d={dots((type) => ["down", "click", "key_down", "scroll", "drag"].includes(type))} />
    </g>
  );
}
