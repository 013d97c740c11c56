/** Turns the browser's pointer, key and wheel events on the stage into the script's. */
import { send } from "./connection";
import type { InputEvent } from "./protocol";
import { piece } from "./store";

const BUTTONS = ["primary", "auxiliary", "secondary", "back", "forward"];
const PIXELS_PER_LINE = 16;
/** These always move the focus, so that the stage is no trap for the keyboard. */
const LEAVING_KEYS = ["Tab", "Escape"];

export function forwardInput(stage: HTMLElement): void {
  const deliver = (event: InputEvent) => send("event", { event });
  const heldKeys = new Map<string, string>();

  function position({ clientX, clientY }: MouseEvent): { x: number; y: number } {
    const box = stage.getBoundingClientRect();
    const scale = (piece.value?.width ?? box.width) / box.width;
    const rounded = (pixels: number) => Math.round(pixels * scale * 100) / 100;
    return { x: rounded(clientX - box.left), y: rounded(clientY - box.top) };
  }

  for (const type of ["down", "up", "move", "cancel", "leave"] as const) {
    stage.addEventListener(`pointer${type}`, (event) => {
      if (!piece.value?.listens.pointer || !event.isPrimary) return;
      if (type === "down") stage.setPointerCapture(event.pointerId);
      const button = BUTTONS[event.button];
      if (!button || type === "leave" || type === "cancel") return deliver({ type, ...position(event) });
      // Browsers report a second button, pressed or released while the first is held, as a move.
      const pressed = event.buttons & ([1, 4, 2, 8, 16][event.button] ?? 0);
      deliver({ type: type === "move" ? (pressed ? "down" : "up") : type, ...position(event), button });
    });
  }
  stage.addEventListener("contextmenu", (event) => piece.value?.listens.pointer && event.preventDefault());

  stage.addEventListener(
    "wheel",
    (event) => {
      if (!piece.value?.listens.scroll || event.ctrlKey) return;
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      deliver({ type: "scroll", dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { passive: false },
  );

  stage.addEventListener("keydown", (event) => {
    const { key, code } = event;
    if (!piece.value?.listens.keys || event.ctrlKey || event.metaKey || LEAVING_KEYS.includes(key)) return;
    event.preventDefault();
    heldKeys.set(code, key);
    deliver({ type: "key_down", key, code });
  });

  function release(code: string): void {
    const key = heldKeys.get(code);
    heldKeys.delete(code);
    if (key !== undefined) deliver({ type: "key_up", key, code });
  }
  stage.addEventListener("keyup", ({ code }) => release(code));
  stage.addEventListener("blur", () => [...heldKeys.keys()].forEach(release));
}
