/**
 * Turns the browser's pointer, key and wheel events on the stage into the script's.
 *
 * Live input replaces any earlier input that lies ahead of the playhead. So keys and the wheel reach the script only
 * while the stage is live, and only a press on the stage, or Enter, takes over at other times.
 */
import { computed } from "@preact/signals";
import { send } from "../connection";
import type { InputEvent } from "../protocol";
import { piece } from "../store";
import { clock, playing } from "../transport";

const BUTTONS = ["primary", "auxiliary", "secondary", "back", "forward"];
const PIXELS_PER_LINE = 16;
/** These always move the focus, so that the stage is no trap for the keyboard. */
const LEAVING_KEYS = ["Tab", "Escape"];

const isLive = computed(() => playing.value && clock.value.input !== "replay" && !clock.value.input_ahead);

export function forwardInput(stage: HTMLElement): void {
  const deliver = (event: InputEvent, takes_over = event.type === "down") => send("event", { event, takes_over });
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
  // A script that ignores the pointer is taken over by an event that it cannot notice.
  stage.addEventListener("pointerdown", (event) => {
    const { pointer, keys, scroll } = piece.value?.listens ?? {};
    if (!pointer && (keys || scroll) && !isLive.value) deliver({ type: "leave", ...position(event) }, true);
  });
  stage.addEventListener("contextmenu", (event) => piece.value?.listens.pointer && event.preventDefault());

  stage.addEventListener(
    "wheel",
    (event) => {
      if (!piece.value?.listens.scroll || event.ctrlKey || !isLive.value) return;
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      deliver({ type: "scroll", dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { passive: false },
  );

  stage.addEventListener("keydown", (event) => {
    const { key, code } = event;
    if (!piece.value?.listens.keys || event.ctrlKey || event.metaKey || LEAVING_KEYS.includes(key)) return;
    if (!isLive.value && key !== "Enter") return;
    event.preventDefault();
    heldKeys.set(code, key);
    deliver({ type: "key_down", key, code }, !isLive.value);
  });

  function release(code: string): void {
    const key = heldKeys.get(code);
    heldKeys.delete(code);
    if (key !== undefined) deliver({ type: "key_up", key, code });
  }
  stage.addEventListener("keyup", ({ code }) => release(code));
  stage.addEventListener("blur", () => [...heldKeys.keys()].forEach(release));
}
