/** Plots the curve under the cursor. Dragging a key or a handle has the server rewrite the curve's text. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { request } from "../connection";
import { active } from "../draft";
import { curveAtCursor } from "../editor/curves";
import { view } from "../editor/editor";
import { Rewriter } from "../editor/rewriter";
import { toCharacters } from "../editor/offsets";
import type { CurvePlot, CurvePoint } from "../protocol";
import { notifyFailure, sentence } from "../store";
import { drag, Prose, roundStep, ticks, useSize } from "./controls";

const MARGIN = { left: 46, right: 22, top: 14, bottom: 28 };
/** Room to drag the last key later, or the highest higher. */
const HEADROOM = 0.12;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Maps a range of values onto a range of pixels. */
class Axis {
  readonly low: number;
  readonly high: number;

  constructor(
    values: number[],
    private readonly start: number,
    private readonly end: number,
  ) {
    this.low = Math.min(0, ...values);
    const high = Math.max(0, ...values);
    this.high = high > this.low ? high + (high - this.low) * HEADROOM : this.low + 1;
  }

  private get perPixel(): number {
    return (this.high - this.low) / (this.end - this.start);
  }

  /** Enough decimals to place a point within a few pixels, and no more, so the text stays short. */
  get decimals(): number {
    return Math.max(0, Math.ceil(-Math.log10(Math.abs(this.perPixel) * 10)));
  }

  pixel(value: number): number {
    return this.start + (value - this.low) / this.perPixel;
  }

  valueOf(pixels: number): number {
    return pixels * this.perPixel;
  }

  ticks(spacing: number): number[] {
    return ticks(this.low, this.high, roundStep(Math.abs(this.perPixel) * spacing));
  }
}

export function CurveEditor() {
  const plot = useSignal<CurvePlot | null>(null);
  const fault = useSignal("");
  const area = useRef<HTMLDivElement>(null);
  const size = useSize(area).value;

  useSignalEffect(() => {
    const curve = curveAtCursor.value;
    if (!curve) return;
    let isCurrent = true;
    const script = active.value.text;
    const answer = curve.isSelfContained
      ? request("plot_curve", { text: curve.text })
      : request("plot_curve_call", { script: script.value, offset: toCharacters(script.value, curve.from) });
    answer.then(
      (result) => isCurrent && ((plot.value = result), (fault.value = "")),
      (error) => isCurrent && (fault.value = sentence(error.message)),
    );
    return () => (isCurrent = false);
  });

  const advice = plot.value?.points.length
    ? "Drag a key or a handle, or use Tab and the arrows"
    : "Only a plain curve can be dragged";
  return (
    <section class={`curve-editor ${fault.value ? "stale" : ""}`} aria-label="Curve editor">
      <header>
        <h2>Curve</h2>
        <p>
          <Prose text={fault.value || (plot.value ? advice : "")} />
        </p>
      </header>
      <div class="graph" ref={area}>
        {plot.value && size.width > 0 && <Graph plot={plot.value} {...size} />}
      </div>
    </section>
  );
}

function Graph({ plot: { line, points }, width, height }: { plot: CurvePlot; width: number; height: number }) {
  // The axes hold still during a drag, or the point would run away from the pointer.
  const held = useSignal<[Axis, Axis] | null>(null);
  const [time, value] = held.value ?? [
    new Axis([...line.map(([x]) => x), ...points.map(({ x }) => x)], MARGIN.left, width - MARGIN.right),
    new Axis([...line.map(([, y]) => y), ...points.map(({ y }) => y)], height - MARGIN.bottom, MARGIN.top),
  ];
  const place = (x: number, y: number) => `${time.pixel(x).toFixed(1)} ${value.pixel(y).toFixed(1)}`;

  /** Every move starts from the text as it was at the press, so that rounding does not pile up. */
  function mover(index: number): (x: number, y: number) => void {
    const { from, text } = curveAtCursor.value!;
    const rewriter = new Rewriter(view, from, from + text.length);
    const decimals: [number, number] = [time.decimals, value.decimals];
    return (x, y) =>
      request("move_curve_point", { text, index, x, y, decimals }).then((next) => rewriter.write(next), notifyFailure);
  }

  function grab(press: PointerEvent, { x, y }: CurvePoint, index: number): void {
    if (press.button !== 0) return;
    const move = mover(index);
    held.value = [time, value];
    const follow = ({ clientX, clientY, shiftKey }: PointerEvent) => {
      const [dx, dy] = [clientX - press.clientX, clientY - press.clientY];
      const locked = shiftKey && (Math.abs(dx) > Math.abs(dy) ? "y" : "x");
      move(locked === "x" ? x : x + time.valueOf(dx), locked === "y" ? y : y + value.valueOf(dy));
    };
    drag(press, follow, () => (held.value = null));
  }

  function nudge(event: KeyboardEvent, { x, y }: CurvePoint, index: number): void {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const steps = event.shiftKey ? 10 : 1;
    mover(index)(x + arrow[0] * steps * 10 ** -time.decimals, y + arrow[1] * steps * 10 ** -value.decimals);
  }

  return (
    <svg width={width} height={height}>
      <g class="grid">
        {time.ticks(60).map((x) => (
          <>
            <path d={`M${place(x, value.low)}L${place(x, value.high)}`} />
            <text x={time.pixel(x)} y={height - 9} text-anchor="middle">
              {x}s
            </text>
          </>
        ))}
        {value.ticks(28).map((y) => (
          <>
            <path d={`M${place(time.low, y)}L${place(time.high, y)}`} />
            <text x={MARGIN.left - 12} y={value.pixel(y) + 3.5} text-anchor="end">
              {y}
            </text>
          </>
        ))}
      </g>
      <path class="line" d={`M${line.map(([x, y]) => place(x, y)).join("L")}`} />
      <path
        class="arms"
        d={points.map(({ x, y, anchor }) => (anchor ? `M${place(...anchor)}L${place(x, y)}` : "")).join("")}
      />
      {points.map((point, index) => (
        <circle
          key={index}
          class={point.anchor ? "handle" : "key"}
          cx={time.pixel(point.x)}
          cy={value.pixel(point.y)}
          tabindex={0}
          role="button"
          aria-label={`${point.anchor ? "Handle" : "Key"} at ${+point.x.toPrecision(6)}, ${+point.y.toPrecision(6)}`}
          onPointerDown={(event) => grab(event, point, index)}
          onKeyDown={(event) => nudge(event, point, index)}
        />
      ))}
    </svg>
  );
}
