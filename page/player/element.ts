/** `<kine-player src="piece.js">`. Its children, such as a picture of the first frame, show until it has started. */
import { make } from "./dom";
import { loadPack } from "./packs";
import { View } from "./view";

declare const STYLE: string;

export class KinePlayer extends HTMLElement {
  static readonly observedAttributes = ["src"];

  private readonly root = this.attachShadow({ mode: "open" });
  private readonly sightings = new IntersectionObserver((entries) => this.onSight(entries.at(-1)!.isIntersecting));
  private view: View | null = null;
  private started: Promise<View> | null = null;
  private isOnScreen = false;
  /** Whether `play` or `pause` has been called, which overrides the choice to start by itself. */
  private wantsToPlay: boolean | null = null;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.root.adoptedStyleSheets = [sheet];
    this.root.append(make("slot"));
  }

  connectedCallback(): void {
    this.sightings.observe(this);
    document.addEventListener("visibilitychange", this.rest);
  }

  disconnectedCallback(): void {
    this.sightings.disconnect();
    document.removeEventListener("visibilitychange", this.rest);
    this.isOnScreen = false;
    this.unload();
  }

  attributeChangedCallback(): void {
    this.unload();
    this.onSight(this.isOnScreen);
  }

  /** Resolves once the piece takes input. Asking for it starts a player that is still off screen. */
  get ready(): Promise<void> {
    return this.load().then(() => {});
  }

  get paused(): boolean {
    return !(this.view?.transport.playing ?? this.wantsToPlay);
  }

  get currentTime(): number {
    return this.view?.transport.time ?? 0;
  }

  /** The piece's length in seconds: infinite if it has none, and NaN until it has loaded. */
  get duration(): number {
    const piece = this.view?.transport.piece;
    return piece ? (piece.frames ?? Infinity) / piece.fps : NaN;
  }

  /** The params by name. Assigning to one of them, or assigning an object of some, sets those. */
  get params(): Record<string, unknown> {
    const values = Object.fromEntries(this.view?.transport.params.map(({ name, value }) => [name, value]) ?? []);
    return new Proxy(values, { set: (_, name, value) => ((this.params = { [name]: value }), true) });
  }

  set params(values: Record<string, unknown>) {
    void this.setParams(values);
  }

  /** Resolves once the picture shows the new values, and rejects if the script refuses one. */
  async setParams(values: Record<string, unknown>): Promise<void> {
    return (await this.load()).transport.setParams(values);
  }

  play(): Promise<void> {
    this.wantsToPlay = true;
    this.view?.transport.play();
    return this.ready;
  }

  pause(): void {
    this.wantsToPlay = false;
    this.view?.transport.pause();
  }

  /** Goes to a time in seconds, or to a scene or a mark by its name, and resolves once that is showing. */
  async seek(to: number | string): Promise<void> {
    const { transport } = await this.load();
    const { marks } = transport.piece;
    if (typeof to === "string" && !Object.hasOwn(marks, to)) throw new Error(`There is no scene or mark "${to}".`);
    return transport.seek(typeof to === "string" ? marks[to]! : to);
  }

  /** Lists the hot loops so far, with whether each runs as compiled code and, if not, why. */
  async loops(): Promise<unknown> {
    return (await (await this.load()).runtime.call("profile", {})).loops;
  }

  private onSight(isOnScreen: boolean): void {
    this.isOnScreen = isOnScreen;
    if (isOnScreen && this.hasAttribute("src")) this.load().catch(() => {}); // `start` has shown the error.
    this.rest();
  }

  private readonly rest = (): void => this.view?.transport.rest(!this.isOnScreen || document.hidden);

  private load(): Promise<View> {
    return (this.started ??= this.start());
  }

  private unload(): void {
    this.view?.stop();
    this.view = this.started = null;
    this.root.replaceChildren(make("slot"));
  }

  private async start(): Promise<View> {
    const source = this.getAttribute("src") ?? "";
    await null; // By then, `load` has kept this call's promise.
    const attempt = this.started;
    try {
      const own = await loadPack(source);
      if (attempt !== this.started) return this.load();
      const piece = { ...own.description! };
      const view = (this.view = new View(this, piece));
      this.root.replaceChildren(view.element);
      if (this.hasAttribute("autofocus")) view.focus();
      // A browser would not let the sound start by itself, and a film should not begin without it.
      const waits =
        matchMedia("(prefers-reduced-motion: reduce)").matches || this.hasAttribute("paused") || piece.sound;
      if (this.wantsToPlay ?? !waits) view.transport.play();
      this.rest();
      await view.start([own, ...(await Promise.all(piece.packs.map((path) => loadPack(path, source))))]);
      return view;
    } catch (error) {
      if (this.view) this.view.onError(error as Error);
      else this.root.append(make("pre", { class: "problem", role: "alert" }, (error as Error).message));
      throw error;
    }
  }
}
