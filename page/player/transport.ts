/** The clock. It decides which frame is due, and keeps the worker busy with one call at a time. */
import type { InputEvent } from "../src/stage/events";
import type { Description, Param, Reply } from "./protocol";
import type { Runtime } from "./runtime";

/** A piece that falls further behind than this slows down, rather than skip more and more frames. */
const MOST_LAG_SECONDS = 0.25;
/** When the picture trails the clock, input is moved earlier, so that it takes effect within so many frames. */
const MOST_INPUT_DELAY = 3;
const CATCH_UP_SECONDS = 0.012;
/** A long seek shows where it has got to this often, and can then be redirected. */
const SEEK_SECONDS = 0.1;

export interface Listener {
  onReply(reply: Reply): void;
  onChange(): void;
  onEnd(): void;
  onError(error: Error): void;
}

/** What is wanted of the worker. A newer request takes over from an older one, and settles its promises too. */
interface Request<T> {
  value: T;
  done: { resolve(): void; reject(error: Error): void }[];
}

export class Transport {
  /** The frame that is showing. */
  index = 0;
  /** Whether the viewer wants it to play. */
  playing = false;
  /** Whether a presentation is waiting at one of its stops. */
  waiting = false;
  params: Param[];

  private isReady = false;
  private isResting = false;
  private isWorking = false;
  /** The time of the browser's latest frame, and that at which frame 0 would have shown, in milliseconds. */
  private now = 0;
  private origin: number | null = null;
  private animation = 0;
  private events: (InputEvent & { t: number })[] = [];
  private seeking: Request<number> | null = null;
  private setting: Request<Record<string, unknown>> | null = null;
  private scale: number | null = null;
  private mustRestart = false;

  constructor(
    readonly piece: Description,
    private readonly runtime: Runtime,
    private readonly listener: Listener,
  ) {
    this.params = piece.params;
  }

  /** Whether frames are passing. */
  get running(): boolean {
    return this.playing && this.isReady && !this.isResting && !this.seeking;
  }

  /** The time of the frame that is showing, or that is being sought. */
  get time(): number {
    return (this.seeking?.value ?? this.index) / this.piece.fps;
  }

  /** The time that is due now, which the picture may trail. */
  get clock(): number {
    return this.origin === null ? this.time : (performance.now() - this.origin) / 1000;
  }

  get ended(): boolean {
    return this.piece.is_film && !this.seeking && this.index >= this.last;
  }

  private get last(): number {
    return (this.piece.frames ?? Infinity) - 1;
  }

  start(first: Reply): void {
    this.isReady = true;
    this.take(first);
    this.changed();
  }

  play(): void {
    if (this.playing) return;
    this.mustRestart ||= this.ended;
    [this.playing, this.waiting] = [true, false];
    this.changed();
  }

  pause(): void {
    this.playing = this.waiting = false;
    this.changed();
  }

  rest(isResting: boolean): void {
    this.isResting = isResting;
    this.changed();
  }

  restart(): void {
    this.mustRestart = true;
    this.changed();
  }

  seek(seconds: number): Promise<void> {
    const value = Math.max(0, Math.min(Math.round(seconds * this.piece.fps) || 0, this.last));
    const done = (this.seeking = { value, done: this.seeking?.done ?? [] }).done;
    this.waiting = !this.playing && this.piece.stops.includes(value);
    const finished = new Promise<void>((resolve, reject) => done.push({ resolve, reject }));
    this.changed();
    return finished;
  }

  setParams(values: Record<string, unknown>): Promise<void> {
    const { value = {}, done = [] } = this.setting ?? {};
    this.setting = { value: { ...value, ...values }, done };
    const finished = new Promise<void>((resolve, reject) => done.push({ resolve, reject }));
    void this.work();
    return finished;
  }

  rescale(scale: number): void {
    this.scale = scale;
    void this.work();
  }

  send(event: InputEvent): void {
    if (this.isReady) this.events.push({ ...event, t: Math.max(0, this.clock) });
  }

  /** Restarts the clock from the frame that is showing. */
  private changed(): void {
    this.origin = null;
    cancelAnimationFrame(this.animation);
    if (this.running) this.animation = requestAnimationFrame(this.tick);
    this.listener.onChange();
    void this.work();
  }

  private readonly tick = (now: number): void => {
    this.animation = requestAnimationFrame(this.tick);
    this.now = now;
    this.origin ??= now - 1000 * this.time;
    void this.work();
  };

  private async work(): Promise<void> {
    if (this.isWorking || !this.isReady) return;
    this.isWorking = true;
    try {
      for (let job; (job = this.nextJob());) await job;
    } catch (error) {
      this.seeking?.done.forEach(({ reject }) => reject(error as Error));
      this.seeking = null;
      this.pause();
      this.listener.onError(error as Error);
    } finally {
      this.isWorking = false;
    }
  }

  private nextJob(): Promise<void> | null {
    if (this.mustRestart) return this.fromTheStart();
    if (this.setting) return this.applyParams(this.setting);
    if (this.scale) return this.applyScale(this.scale);
    if (this.seeking) return this.towards(this.seeking);
    if (!this.running || this.origin === null) return null;
    const due = Math.round(((this.now - this.origin) / 1000) * this.piece.fps);
    return due <= this.index ? null : this.index >= this.last ? this.loop(this.origin) : this.advance(due);
  }

  private async fromTheStart(): Promise<void> {
    [this.mustRestart, this.events] = [false, []];
    this.take(await this.runtime.call("restart", {}));
    this.changed();
  }

  private async loop(origin: number): Promise<void> {
    this.origin = origin + (1000 * (this.last + 1)) / this.piece.fps;
    this.events = [];
    this.take(await this.runtime.call("restart", {}));
  }

  private async applyParams({ value, done }: Request<Record<string, unknown>>): Promise<void> {
    this.setting = null;
    try {
      this.take(await this.runtime.call("set", { values: value }));
      done.forEach(({ resolve }) => resolve());
    } catch (error) {
      done.forEach(({ reject }) => reject(error as Error)); // The piece goes on with its old values.
    }
  }

  private async applyScale(scale: number): Promise<void> {
    this.scale = null;
    this.take(await this.runtime.call("rescale", { scale }));
  }

  private async towards(request: Request<number>): Promise<void> {
    const index = request.value;
    if (index !== this.index) {
      this.events = [];
      this.take(await this.runtime.call("advance", { index, events: [], seconds: SEEK_SECONDS, is_seek: true }));
    }
    if (this.seeking !== request || this.index !== index) return;
    this.seeking = null;
    if (this.ended) this.playing = false;
    this.changed();
    request.done.forEach(({ resolve }) => resolve());
  }

  private async advance(due: number): Promise<void> {
    const { fps, stops } = this.piece;
    const stop = stops.find((frame) => frame > this.index) ?? Infinity;
    const index = Math.min(due, stop, this.last);
    const lead = Math.max(0, index - this.index - MOST_INPUT_DELAY) / fps;
    const events = this.events.splice(0).map((event) => {
      return { ...event, t: Math.max(0, Math.min(event.t, index / fps) - lead) };
    });
    this.take(await this.runtime.call("advance", { index, events, seconds: CATCH_UP_SECONDS, is_seek: false }));
    if (this.ended || (this.index === stop && !this.seeking)) {
      [this.playing, this.waiting] = [false, !this.ended];
      this.changed();
      if (this.ended) this.listener.onEnd();
    } else if (index - this.index > MOST_LAG_SECONDS * fps) this.origin = null;
  }

  private take(reply: Reply): void {
    this.index = reply.index ?? this.index;
    this.params = reply.params ?? this.params;
    this.listener.onReply(reply);
  }
}
