/** The scrub bar: a segment for each chapter, a dot for each stop, and a label under the pointer. */
import { make, setText } from "./dom";
import type { Transport } from "./transport";

export function clockText(seconds: number): string {
  const whole = Math.floor(seconds + 1e-6);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export class Scrubber {
  readonly element = make("div", { class: "scrubber", role: "slider", tabindex: 0, "aria-label": "Time" });
  private readonly label = make("span", { class: "label" });

  constructor(
    private readonly transport: Transport,
    private readonly duration: number,
  ) {
    const { element } = this;
    const { chapters, stops, fps } = transport.piece;
    const percent = (seconds: number) => `${(100 * seconds) / duration}%`;
    for (const { start, end } of chapters.length ? chapters : [{ start: 0, end: duration }]) {
      const segment = element.appendChild(make("span", { class: "segment" }));
      segment.style.cssText = `left: ${percent(start)}; width: ${percent(end - start)}`;
      segment.style.setProperty("--done", `calc((var(--time) - ${start}) / ${end - start})`);
    }
    for (const stop of stops) element.appendChild(make("span", { class: "stop" })).style.left = percent(stop / fps);
    element.append(make("span", { class: "knob" }), this.label);
    element.style.setProperty("--duration", String(duration));
    element.ariaValueMax = String(duration);

    let wasPlaying = false;
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      wasPlaying = transport.playing;
      transport.pause();
      this.follow(event);
    };
    element.onpointermove = (event) => this.follow(event);
    element.onlostpointercapture = () => wasPlaying && !transport.ended && transport.play();
  }

  update(): void {
    const { time, ended } = this.transport;
    this.element.style.setProperty("--time", String(ended ? this.duration : time));
    this.element.ariaValueNow = String(Math.floor(time));
    this.element.ariaValueText = clockText(time);
  }

  private follow({ clientX, pointerId }: PointerEvent): void {
    const { left, width } = this.element.getBoundingClientRect();
    const share = Math.max(0, Math.min((clientX - left) / width, 1));
    const time = share * this.duration;
    const chapter = this.transport.piece.chapters.findLast(({ start }) => start <= time);
    setText(this.label, chapter ? `${chapter.name} · ${clockText(time)}` : clockText(time));
    this.label.style.setProperty("--share", String(share));
    if (this.element.hasPointerCapture(pointerId)) this.transport.seek(time).catch(() => {}); // The player shows it.
  }
}
