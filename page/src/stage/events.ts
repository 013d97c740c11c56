/**
 * Turns the browser's pointer, key and wheel events on the stage into the script's. The web player shares this.
 *
 * Live input replaces any earlier input that lies ahead of the playhead. So keys and the wheel reach the script only
 * while the stage is live, and only a press on the stage, or Enter, takes over at other times.
 */

const BUTTONS = ["primary", "auxiliary", "secondary", "back", "forward"];
const PIXELS_PER_LINE = 16;
/** These always move the focus, so that the stage is no trap for the keyboard. */
const LEAVING_KEYS = ["Tab", "Escape"];

export type InputEvent =
  | { type: "down" | "up" | "move" | "cancel" | "leave"; x: number; y: number; button?: string }
  | { type: "key_down" | "key_up"; key: string; code: string }
  | { type: "scroll"; dx: number; dy: number };

export interface InputSink {
  /** The script's canvas, and the kinds of input that it uses. */
  piece(): { width: number; listens: Record<"pointer" | "keys" | "scroll", boolean> } | null | undefined;
  isLive(): boolean;
  deliver(event: InputEvent, takesOver: boolean): void;
}

export function translateInput(stage: HTMLElement, sink: InputSink): void {
  const { piece, isLive } = sink;
  const deliver = (event: InputEvent, takesOver = event.type === "down") => sink.deliver(event, takesOver);
  const heldKeys = new Map<string, string>();

  function position({ clientX, clientY }: MouseEvent): { x: number; y: number } {
    const box = stage.getBoundingClientRect();
    const scale = (piece()?.width ?? box.width) / box.width;
    const rounded = (pixels: number) => Math.round(pixels * scale * 100) / 100;
    return { x: rounded(clientX - box.left), y: rounded(clientY - box.top) };
  }

  for (const type of ["down", "up", "move", "cancel", "leave"] as const) {
    stage.addEventListener(`pointer${type}`, (event) => {
      if (!piece()?.listens.pointer || !event.isPrimary) return;
      if (type === "down") stage.setPointerCapture(event.pointerId);
      const button = BUTTONS[event.button];
      if (!button || type === "leave" || type === "cancel") return deliver({ type, ...position(event) });
      // Browsers report a second button, pressed or released while the first is held, as a move.
      const pressed = event.buttons & ([1, 4, 2, 8, 16][event.button] ?? 0);
      deliver({ type: type === "move" ? (pressed ? "down" : "up") : type, ...position(event), button });
    });
  }
  // A script that ignores the pointer is taken over by an event that it cannot notice.
  stage.addEventListener("pointerdown", (event) => {
    const { pointer, keys, scroll } = piece()?.listens ?? {};
    if (!pointer && (keys || scroll) && !isLive()) deliver({ type: "leave", ...position(event) }, true);
  });
  stage.addEventListener("contextmenu", (event) => piece()?.listens.pointer && event.preventDefault());

  stage.addEventListener(
    "wheel",
    (event) => {
      if (!piece()?.listens.scroll || event.ctrlKey || !isLive()) return;
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      deliver({ type: "scroll", dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { passive: false },
  );

  stage.addEventListener("keydown", (event) => {
    const { key, code } = event;
    if (!piece()?.listens.keys || event.ctrlKey || event.metaKey || LEAVING_KEYS.includes(key)) return;
    if (!isLive() && key !== "Enter") return;
    event.preventDefault();
    heldKeys.set(code, key);
    deliver({ type: "key_down", key, code }, !isLive());
  });

  function release(code: string): void {
    const key = heldKeys.get(code);
    heldKeys.delete(code);
    if (key !== undefined) deliver({ type: "key_up", key, code });
  }
  stage.addEventListener("keyup", ({ code }) => release(code));
  stage.addEventListener("blur", () => [...heldKeys.keys()].forEach(release));
}
