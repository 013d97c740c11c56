/** The page's keys. One table both carries them out and is shown as their help. */
import { save } from "./draft";
import { view } from "./editor/editor";
import { dialog, playerView, togglePlayerView } from "./layout";
import { canvas, focusStage } from "./pictures";
import { muted } from "./sound";
import { toggleRecording } from "./takes";
import { fps, play, seek, span, step, toggleLoop } from "./transport";

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

interface Shortcut {
  keys: string;
  does: string;
  /** Left out for those that the editor carries out itself. */
  run?(): void;
}

export const SHORTCUTS: Record<string, Shortcut[]> = {
  Anywhere: [
    { keys: "Mod+S", does: "Save", run: save },
    { keys: "Mod+Enter", does: "Play or pause", run: () => play() },
    { keys: "Mod+E", does: "Export", run: () => (dialog.value = "export") },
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
    { keys: "M", does: "Mute", run: () => (muted.value = !muted.value) },
    { keys: "F", does: "Full screen", run: togglePlayerView },
    { keys: "?", does: "Show these keys", run: () => (dialog.value = "shortcuts") },
  ],
};

const KEY_NAMES: Record<string, string> = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

function chord({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const held = [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && name !== "?" && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

/** Whether the focused control has a use of its own for a plain key. */
function wantsKey(target: Element, keys: string): boolean {
  if (target.closest(".cm-editor, dialog")) return true;
  return keys === "Space" ? target.matches("button, select, input:not([type=range])") : target.matches("select, input");
}

export function listenForShortcuts(): void {
  // After a click on a button, keys belong to the stage: Space must not press that button again.
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && (target as Element).closest(".timeline button, .inspector button")) focusStage();
  });
  addEventListener("keydown", (event) => {
    const keys = chord(event);
    if (keys === "Escape" && event.target === canvas) return playerView.value ? togglePlayerView() : canvas.blur();
    if (event.defaultPrevented || (!keys.startsWith("Mod") && wantsKey(event.target as Element, keys))) return;
    const run = Object.values(SHORTCUTS)
      .flat()
      .find((shortcut) => shortcut.keys === keys)?.run;
    if (!run) return;
    event.preventDefault();
    run();
  });
}
