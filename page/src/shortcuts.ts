/** The page's keys. One table both dispatches them and is shown as their help. */
import { redo, undo } from "@codemirror/commands";
import { saveAll } from "./draft";
import { view } from "./editor/editor";
import { openExportDialog } from "./exports";
import { dialog, playerView, togglePlayerView } from "./layout";
import { canvas, focusStage } from "./stage/pictures";
import { deselect, selection, togglePointing } from "./stage/selection";
import { toggleSound } from "./stage/sound";
import { toggleRecording } from "./takes";
import { isPresenting, jump, nextSlide, previousSlide, toggleSceneLoop } from "./timeline/film";
import { zoomIn, zoomOut, zoomToFit } from "./timeline/zoom";
import { fps, play, seek, span, step, toggleLoop } from "./transport";

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

interface Shortcut {
  keys: string;
  does: string;
  /** A key that the editor handles itself has no `run`. */
  run?(): void;
}

export const SHORTCUTS: Record<string, Shortcut[]> = {
  Anywhere: [
    { keys: "Mod+S", does: "Save", run: saveAll },
    { keys: "Mod+Enter", does: "Play or pause", run: () => play() },
    { keys: "Mod+E", does: "Export", run: openExportDialog },
    { keys: "Mod+Z", does: "Undo in the script", run: () => undo(view) },
    { keys: "Mod+Shift+Z", does: "Redo", run: () => redo(view) },
    { keys: "Mod+.", does: "Go between script and stage", run: () => (view.hasFocus ? canvas : view).focus() },
  ],
  "In the script": [
    { keys: "Alt+drag", does: "Change a number" },
    { keys: "Alt+↑", does: "Raise a number (↓ lowers it)" },
    { keys: "Ctrl+Space", does: "Complete" },
    { keys: "Mod+F", does: "Find and replace" },
    { keys: "Mod+/", does: "Comment out" },
    { keys: "F8", does: "Next error" },
    { keys: "Esc+Tab", does: "Leave the script" },
  ],
  "Outside the script": [
    { keys: "Space", does: "Play or pause", run: () => play() },
    { keys: "←", does: "Previous frame", run: () => step(-1) },
    { keys: "→", does: "Next frame", run: () => step(1) },
    { keys: "Shift+←", does: "Back a second", run: () => step(-fps.value) },
    { keys: "Shift+→", does: "Forward a second", run: () => step(fps.value) },
    { keys: "Home", does: "Go to start", run: () => seek(0) },
    { keys: "End", does: "Go to end", run: () => step(span.value) },
    { keys: "L", does: "Loop", run: toggleLoop },
    { keys: "R", does: "Record input", run: toggleRecording },
    { keys: "M", does: "Mute", run: toggleSound },
    { keys: "F", does: "Full screen, or present", run: togglePlayerView },
    { keys: "?", does: "Show these keys", run: () => (dialog.value = "shortcuts") },
  ],
  "On the timeline": [
    { keys: "[", does: "Previous scene or mark", run: () => jump(-1) },
    { keys: "]", does: "Next scene or mark", run: () => jump(1) },
    { keys: "Shift+L", does: "Loop this scene", run: () => toggleSceneLoop() },
    { keys: "Shift+drag", does: "Loop a range" },
    { keys: "=", does: "Zoom in (also Ctrl and the wheel)", run: zoomIn },
    { keys: "-", does: "Zoom out", run: zoomOut },
    { keys: "0", does: "Show it all", run: zoomToFit },
  ],
  "On the picture": [
    { keys: "P", does: "Point, or play with it", run: togglePointing },
    { keys: "Alt+click", does: "Point once" },
    { keys: "Shift+drag", does: "Move along one axis" },
    { keys: "Mod+drag", does: "Move without snapping" },
    { keys: "Esc", does: "Cancel a drag, or deselect" },
  ],
};

/** These take the place of the usual keys in a presentation. A clicker sends the page keys. */
const PRESENTING: Record<string, () => void> = {
  ...Object.fromEntries(["Space", "→", "ArrowDown", "PageDown", "Enter"].map((keys) => [keys, nextSlide])),
  ...Object.fromEntries(["←", "ArrowUp", "PageUp"].map((keys) => [keys, previousSlide])),
};

const KEY_NAMES: Record<string, string> = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

/** On a layout whose letters are not Latin, such as Russian, a key is known by its position. */
function keyName({ key, code }: KeyboardEvent): string {
  if (/^(?!\p{Script=Latin})\p{L}$/u.test(key)) return code === "Period" ? "." : code.replace("Key", "");
  return KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

function chord(event: KeyboardEvent): string {
  const { ctrlKey, metaKey, altKey, shiftKey } = event;
  const name = keyName(event);
  const held = [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && name !== "?" && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

/** Whether the focused control has a use of its own for these keys. */
function wantsKey(target: Element, keys: string): boolean {
  const inDialog = document.querySelector("dialog[open]") !== null;
  if (/^Mod.*\+Z$/.test(keys)) return inDialog || target.matches("input:is([type=text], [type=number], .cm-textfield)");
  if (keys.startsWith("Mod")) return false;
  if (inDialog || target.closest(".cm-editor")) return true;
  return keys === "Space" ? target.matches("button, select, input:not([type=range])") : target.matches("select, input");
}

/**
 * Ignores the second click of a double click on a button, and a held Enter or Space. Either would press whatever the
 * first press has brought up in its place. An icon button, such as Next frame, is meant to be pressed again and again.
 */
function ignoreRepeatedPress(event: MouseEvent | KeyboardEvent): void {
  const isRepeat =
    event instanceof KeyboardEvent ? event.repeat && ["Enter", " "].includes(event.key) : event.detail > 1;
  const pressable = event instanceof KeyboardEvent ? "button:not(.icon), form" : "button:not(.icon), button.close";
  if (!isRepeat || !(event.target as Element).closest?.(pressable)) return;
  event.preventDefault();
  event.stopPropagation();
}

export function listenForShortcuts(): void {
  for (const type of ["mousedown", "click", "keydown"] as const) addEventListener(type, ignoreRepeatedPress, true);
  // After a click on a button, keys belong to the stage: Space must not press that button again.
  addEventListener("click", ({ target, detail }) => {
    if (
      detail > 0 &&
      !view.hasFocus &&
      !document.querySelector("dialog[open]") &&
      (target as Element).closest(".timeline button, .inspector button, .stage button")
    )
      focusStage();
  });
  addEventListener("keydown", (event) => {
    const keys = chord(event);
    if (keys === "Escape" && event.target === canvas && selection.value && !playerView.value) return deselect();
    if (keys === "Escape" && event.target === canvas) return playerView.value ? togglePlayerView() : canvas.blur();
    if (event.defaultPrevented || wantsKey(event.target as Element, keys)) return;
    const run =
      (isPresenting.value && PRESENTING[keys]) ||
      Object.values(SHORTCUTS)
        .flat()
        .find((shortcut) => shortcut.keys === keys)?.run;
    if (!run) return;
    event.preventDefault();
    run();
  });
}
