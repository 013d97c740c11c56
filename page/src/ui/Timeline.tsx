/** The transport buttons, and the ruler to scrub along with the waveform and the input on it. */
import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { playerView, togglePlayerView } from "../layout";
import { blocked, muted, waveform } from "../sound";
import { inputLog, piece } from "../store";
import { toggleRecording } from "../takes";
import { clock, fps, frame, play, running, seconds, seek, span, step, timecode, toggleLoop } from "../transport";
import { drag, IconButton, roundStep, ticks, useSize } from "./controls";

const PIXELS_PER_LABEL = 64;
const WAVE_HEIGHT = 30;
const PIXELS_PER_BAR = 2;

const time = computed(() => timecode(frame.value));

export function Timeline() {
  const { playing, loop, input } = clock.value;
  const interactive = Object.values(piece.value?.listens ?? {}).includes(true);
  const silent = muted.value || blocked.value;
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="transport">
        <p class="time">
          <b>{time}</b> <span>/ {timecode(span.value)}</span> <span class="frame">frame {frame}</span>
        </p>
        <div class="buttons">
          <IconButton icon="start" label="Go to start" shortcut="Home" onClick={() => seek(0)} />
          <IconButton icon="back" label="Previous frame" shortcut="←" onClick={() => step(-1)} />
          <IconButton
            icon={playing ? "pause" : "play"}
            label={playing ? "Pause" : "Play"}
            shortcut="Space"
            onClick={() => play()}
          />
          <IconButton icon="forward" label="Next frame" shortcut="→" onClick={() => step(1)} />
          <IconButton icon="loop" label="Loop" shortcut="L" pressed={loop} onClick={toggleLoop} />
        </div>
        <div class="buttons extras">
          {(interactive || input === "recording") && (
            <IconButton
              icon="record"
              label="Record input"
              shortcut="R"
              pressed={input === "recording"}
              onClick={toggleRecording}
            />
          )}
          {piece.value?.audio && (
            <IconButton
              icon={silent ? "muted" : "sound"}
              label={silent ? "Turn sound on" : "Mute"}
              shortcut="M"
              onClick={() => (muted.value = !silent)}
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
    const wasPlaying = clock.value.playing;
    play(false);
    follow(press);
    drag(press, follow, () => wasPlaying && play(true));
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
      aria-valuenow={frame}
      aria-valuetext={time}
      onPointerDown={scrub}
    >
      {width > 0 && (
        <svg aria-hidden="true">
          <Ruler width={width} pixelsPerSecond={pixelsPerSecond} />
          <Waveform width={width} pixelsPerSecond={pixelsPerSecond} />
          <InputMarks pixelsPerSecond={pixelsPerSecond} />
        </svg>
      )}
      <Playhead width={width} />
    </div>
  );
}

/** During play the browser animates it, at no cost to the page's own thread. */
function Playhead({ width }: { width: number }) {
  const playhead = useRef<HTMLDivElement>(null);
  const resting = running.value ? null : frame.value;
  const duration = (1000 * span.value) / fps.value;
  useLayoutEffect(() => {
    // Whole pixels keep it crisp, and leave nothing to redraw in between.
    const easing = `steps(${Math.max(1, Math.round(width * devicePixelRatio))})`;
    const glide = playhead.current!.animate({ translate: ["0px", `${width}px`] }, { duration, easing, fill: "both" });
    if (resting !== null) glide.pause();
    glide.currentTime = 1000 * (resting === null ? seconds() : resting / fps.value);
    return () => glide.cancel();
  }, [clock.value, resting, duration, width]);
  return <div class="playhead" ref={playhead} />;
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
