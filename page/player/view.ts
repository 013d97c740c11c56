/** One piece on screen: its picture, its controls and its keys. */
import { translateInput } from "../src/stage/events";
import { Bar, type Actions } from "./bar";
import { iconButton, make, setText } from "./dom";
import { ParamControls } from "./params";
import type { Description, Pack, Reply, Timeline } from "./protocol";
import { Resolution } from "./resolution";
import { Runtime } from "./runtime";
import { Sound } from "./sound";
import { Transport, type Listener } from "./transport";

const SKIP_SECONDS = 5;
const IDLE_MS = 2500;
const RESIZE_MS = 150;

export class View implements Listener, Actions {
  readonly transport: Transport;
  readonly element = make("div", { class: "player loading" });
  private readonly stage = make("div", { class: "stage", part: "stage", tabindex: 0 }, make("slot"));
  private readonly canvas = make("canvas");
  private readonly cue = make("p", { class: "cue" });
  private readonly problem = make("pre", { class: "problem", role: "alert" });
  readonly runtime = new Runtime();
  private readonly resolution: Resolution;
  private readonly sound: Sound | null;
  private bar: Bar;
  private readonly params: ParamControls;
  private readonly resizes = new ResizeObserver(debounced(() => this.rescale(this.resolution.update()), RESIZE_MS));
  private showsCues: boolean;
  private wasPlaying = false;

  constructor(
    private readonly host: HTMLElement,
    private readonly piece: Description,
  ) {
    const { stage, element } = this;
    const transport = (this.transport = new Transport(piece, this.runtime, this));
    this.resolution = new Resolution(piece, stage);
    this.sound = piece.sound || Object.keys(piece.samples).length ? new Sound(transport, () => this.onChange()) : null;
    this.bar = new Bar(transport, this.sound, this);
    this.params = new ParamControls(transport);
    this.showsCues = piece.shows_cues;

    const invitation = iconButton("play", "Play", () => (transport.play(), this.focus()));
    invitation.className = "invitation";
    stage.append(this.canvas, this.cue, this.problem);
    element.append(make("div", { class: "screen" }, stage, invitation), this.bar.element, this.params.element);
    element.style.setProperty("--ratio", String(piece.width / piece.height));
    element.classList.toggle("interactive", piece.listens.pointer);
    this.listen();
    this.onChange();
  }

  async start(packs: Pack[]): Promise<void> {
    const scale = this.resolution.update() ?? 1;
    const first = await this.runtime.call("start", {
      packs: packs.map(({ sizes, data }) => ({ sizes, data })),
      images: this.piece.images,
      images_are_data: this.piece.images_are_data,
      scale,
    });
    this.element.classList.remove("loading");
    this.transport.start(first);
    this.resizes.observe(this.stage);
  }

  /** Gives the stage the keys, without the ring that marks a viewer's own move there. */
  focus(): void {
    this.stage.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
  }

  stop(): void {
    this.transport.pause();
    this.resizes.disconnect();
    this.runtime.stop();
    this.sound?.stop();
  }

  onReply({ picture, paint_seconds, shown, params, index, timeline, sounds }: Reply): void {
    if (picture) {
      const { canvas } = this;
      if (canvas.width !== picture.width || canvas.height !== picture.height)
        [canvas.width, canvas.height] = [picture.width, picture.height];
      canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(picture);
      this.element.classList.add("painted");
      this.problem.textContent = "";
    }
    if (paint_seconds && this.transport.running) this.rescale(this.resolution.afterFrame(paint_seconds));
    if (params) this.params.update();
    if (timeline) this.replaceTimeline(timeline);
    for (const clip of sounds ?? []) void this.sound?.start(clip);
    this.onChange();
    if (picture) this.announce("frame", index);
    if (shown?.length) this.announce("show", shown);
  }

  onChange(): void {
    const { playing, time } = this.transport;
    this.sound?.update();
    this.bar.update(this.showsCues, this.host.matches(":fullscreen"));
    const cue = this.showsCues ? this.piece.cues.findLast(({ start, end }) => start <= time && time < end) : null;
    setText(this.cue, cue?.text ?? "");
    if (playing || time > 0) this.element.classList.add("begun");
    if (playing !== this.wasPlaying) this.announce((this.wasPlaying = playing) ? "play" : "pause");
  }

  onEnd(): void {
    this.announce("ended");
  }

  onError({ message }: Error): void {
    this.element.classList.remove("loading");
    this.problem.textContent = message;
    this.announce("error", message);
  }

  togglePlaying = (): void => (this.transport.playing ? this.transport.pause() : this.transport.play());

  toggleSound = (): void => this.sound?.toggle();

  toggleSubtitles = (): void => {
    this.showsCues = !this.showsCues;
    this.onChange();
  };

  toggleFullScreen = (): void => {
    void (this.host.matches(":fullscreen") ? document.exitFullscreen() : this.host.requestFullscreen?.());
    this.focus();
  };

  private replaceTimeline(timeline: Timeline): void {
    Object.assign(this.piece, timeline);
    this.bar.element.replaceWith((this.bar = new Bar(this.transport, this.sound, this)).element);
  }

  private announce(type: string, detail?: unknown): void {
    this.host.dispatchEvent(new CustomEvent(type, { detail }));
  }

  private rescale(scale: number | null): void {
    if (scale) this.transport.rescale(scale);
  }

  private listen(): void {
    const { stage, element, transport, piece } = this;
    translateInput(stage, {
      piece: () => piece,
      isLive: () => transport.running,
      deliver(event, takesOver) {
        if (takesOver && !transport.ended) transport.play();
        if (transport.playing || ["up", "key_up", "cancel"].includes(event.type)) transport.send(event);
      },
    });
    if (!piece.listens.pointer) stage.onclick = this.togglePlaying;
    element.onclick = () => this.sound?.unblock();
    element.onkeydown = (event) => this.onKey(event);
    this.host.addEventListener("fullscreenchange", () => this.onChange());
    const fallIdle = debounced(() => element.classList.add("idle"), IDLE_MS);
    element.onpointermove = element.onpointerdown = () => (element.classList.remove("idle"), fallIdle());
    fallIdle();
  }

  /** Handles the keys that neither the script nor a control has taken. */
  private onKey(event: KeyboardEvent): void {
    const { key, target, defaultPrevented, ctrlKey, metaKey, altKey } = event;
    const isTaken =
      target instanceof HTMLInputElement || (target instanceof HTMLButtonElement && /^( |Enter)$/.test(key));
    if (defaultPrevented || isTaken || ctrlKey || metaKey || altKey) return;
    const actions: Record<string, () => void> = {
      " ": this.togglePlaying,
      Enter: this.togglePlaying,
      f: this.toggleFullScreen,
      m: this.toggleSound,
      c: this.toggleSubtitles,
    };
    if (this.piece.frames) {
      actions.ArrowRight = actions.PageDown = () => this.step(1);
      actions.ArrowLeft = actions.PageUp = () => this.step(-1);
      actions.Home = () => this.jump(0);
      actions.End = () => this.jump(Infinity);
    }
    const action = Object.hasOwn(actions, key) ? actions[key] : undefined;
    if (!action) return;
    event.preventDefault();
    action();
    this.sound?.unblock();
  }

  /** Moves as a presenter's remote does if the piece has stops, and otherwise by a few seconds. */
  private step(direction: 1 | -1): void {
    const { transport } = this;
    const stops = this.piece.stops.map((frame) => frame / this.piece.fps);
    if (stops.length === 0) return this.jump(transport.time + direction * SKIP_SECONDS);
    if (direction > 0 && !transport.playing) return transport.ended ? undefined : transport.play();
    const next = stops.find((stop) => stop > transport.time) ?? Infinity;
    const previous = stops.findLast((stop) => stop < transport.time) ?? 0;
    transport.pause();
    this.jump(direction > 0 ? next : previous);
  }

  private jump(seconds: number): void {
    this.transport.seek(seconds).catch(() => {}); // `onError` has shown it.
  }
}

function debounced(action: () => void, milliseconds: number): () => void {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
