/** The ruler to scrub along, with the waveform and the input on it, and a film's lanes under it. */
import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { waveform } from "../stage/sound";
import { inputLog, piece } from "../store";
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
  target,
  timecode,
} from "../transport";
import { across, drag, IconButton, roundStep, ticks, useSize } from "../ui/controls";
import { isFilm, loop, loopRange } from "./film";
import { Lanes } from "./Lanes";
import { isZoomed, Scale, show, shown, zoom } from "./zoom";

const PIXELS_PER_LABEL = 64;
const WAVE_HEIGHT = 30;
const PIXELS_PER_BAR = 2;
/** The wheel must turn by this many pixels to zoom by a factor of two. */
const PIXELS_PER_DOUBLING = 150;
const LONG_STEPS = [15, 30, 60, 120, 300, 600];

const playheadTime = computed(() => timecode(playhead.value));

export function Tracks() {
  const tracks = useRef<HTMLDivElement>(null);
  const { width } = useSize(tracks).value;
  const scale = new Scale(width);
  const frameAt = ({ clientX }: MouseEvent) =>
    new Scale(width).seconds(clientX - tracks.current!.getBoundingClientRect().left) * fps.value;

  function scrub(press: PointerEvent): void {
    if (press.button !== 0) return;
    if (press.shiftKey) return chooseLoop(press);
    const follow = (event: PointerEvent) => {
      const { first, frames } = shown.value;
      seek(Math.max(Math.ceil(first), Math.min(frameAt(event), Math.floor(first + frames))));
    };
    const wasPlaying = playing.value;
    play(false);
    follow(press);
    // Playing on from the last frame would start the piece again, which only a loop should do.
    const isOver = () => !clock.value.loop && piece.value?.ends && playhead.value >= span.value - 1;
    drag(press, follow, () => wasPlaying && !isOver() && play(true));
  }

  function chooseLoop(press: PointerEvent): void {
    const within = (event: PointerEvent) => Math.max(0, Math.min(Math.round(frameAt(event)), span.value));
    const anchor = within(press);
    loop(null);
    drag(press, (event) => {
      const other = within(event);
      loop(other === anchor ? null : [Math.min(anchor, other), Math.max(anchor, other)]);
    });
  }

  function turnWheel(event: WheelEvent): void {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && !isZoomed.value) return;
    event.preventDefault();
    const pixels = (event.deltaX + event.deltaY) * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16);
    const { first, frames } = shown.value;
    if (isZoom) zoom(2 ** (-pixels / PIXELS_PER_DOUBLING), frameAt(event));
    else show(first + (pixels / width) * frames, frames);
  }

  return (
    <div class="tracks" ref={tracks} onWheel={turnWheel}>
      <div
        class="track"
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
            <Ruler scale={scale} />
            <Waveform scale={scale} />
            <InputMarks scale={scale} />
          </svg>
        )}
        <SeekProgress scale={scale} />
      </div>
      {width > 0 && isFilm.value && <Lanes scale={scale} />}
      <LoopRange scale={scale} />
      <Playhead scale={scale} />
      {isZoomed.value && <Scrollbar width={width} />}
    </div>
  );
}

interface Props {
  scale: Scale;
}

function SeekProgress({ scale }: Props) {
  const width = target.value === null ? 0 : Math.min(scale.x(frame.value / fps.value), scale.width);
  return width > 0 ? <div class="reached" style={across(0, width)} /> : null;
}

function LoopRange({ scale }: Props) {
  if (!loopRange.value || !clock.value.loop) return null;
  const [left = 0, right = 0] = loopRange.value.map((index) =>
    Math.max(0, Math.min(scale.x(index / fps.value), scale.width)),
  );
  return right <= left ? null : (
    <div class="loop-range" style={across(left, right - left)}>
      <IconButton icon="close" label="Repeat the whole piece" onClick={() => loop(null)} />
    </div>
  );
}

/** During play the browser animates the playhead, at no cost to the page's own thread. */
function Playhead({ scale: { width, start, end } }: Props) {
  const marker = useRef<HTMLDivElement>(null);
  const resting = running.value ? null : playhead.value / fps.value;
  useLayoutEffect(() => {
    // Whole pixels keep it crisp, and leave nothing to redraw in between.
    const easing = `steps(${Math.max(1, Math.round(width * devicePixelRatio))})`;
    const timing = { duration: 1000 * (end - start), easing, fill: "both" } as const;
    const glide = marker.current!.animate({ translate: ["0px", `${width}px`] }, timing);
    if (resting !== null) glide.pause();
    glide.currentTime = 1000 * ((resting ?? seconds()) - start);
    return () => glide.cancel();
  }, [clock.value, resting, start, end, width]);
  return <div class="playhead" ref={marker} hidden={resting !== null && (resting < start - 1e-6 || resting > end)} />;
}

function Scrollbar({ width }: { width: number }) {
  const { first, frames } = shown.value;
  const pull = (press: PointerEvent) =>
    drag(press, ({ clientX }) => show(first + ((clientX - press.clientX) / width) * span.value, frames));
  const style = across((width * first) / span.value, (width * frames) / span.value);
  return <div class="scrollbar" style={style} onPointerDown={pull} />;
}

function Ruler({ scale }: Props) {
  const least = PIXELS_PER_LABEL / scale.pixelsPerSecond;
  const major = (least > 10 && LONG_STEPS.find((step) => step >= least)) || roundStep(least);
  const marks = (step: number, length: number) =>
    ticks(scale.start, scale.seconds(scale.width - 1), step).map((t) => `M${Math.round(scale.x(t)) + 0.5} 0v${length}`);
  const inMinutes = (t: number) => `${Math.floor(t / 60)}:${t % 60 < 10 ? "0" : ""}${+(t % 60).toFixed(3)}`;
  return (
    <g class="ruler">
      <path d={[...marks(major, 15), ...marks(major / (major % 30 ? 5 : 6), 3)].join("")} />
      {ticks(scale.start, scale.seconds(scale.width - 30), major).map((t) => (
        <text x={scale.x(t) + 5} y={15}>
          {span.value < 90 * fps.value ? `${t}s` : inMinutes(t)}
        </text>
      ))}
    </g>
  );
}

function Waveform({ scale }: Props) {
  if (!waveform.value) return null;
  const { seconds: length, peaks } = waveform.value;
  const peakAt = (x: number) => Math.floor((scale.seconds(x) / length) * peaks.length);
  let bars = "";
  for (let x = 0; x < scale.width && peakAt(x) < peaks.length; x += PIXELS_PER_BAR) {
    const peak = Math.max(...peaks.slice(peakAt(x), Math.max(peakAt(x) + 1, peakAt(x + PIXELS_PER_BAR))));
    const height = Math.max(1, Math.min(peak, 1) * WAVE_HEIGHT);
    bars += `M${x + 0.5} ${(-height / 2).toFixed(1)}v${height.toFixed(1)}`;
  }
  return <path class="waveform" d={bars} />;
}

function InputMarks({ scale }: Props) {
  const dots = (wanted: (type: string) => boolean) => {
    const columns = inputLog.value.filter(({ type }) => wanted(type)).map(({ t }) => Math.round(scale.x(t)));
    return [...new Set(columns)].map((x) => `M${x} 0h0`).join("");
  };
  return (
    <g class="input-marks">
      <path class="moves" d={dots((type) => type === "move")} />
      <path class="presses" d={dots((type) => ["down", "click", "key_down", "scroll", "drag"].includes(type))} />
    </g>
  );
}
