/** Holds the page's layout and theme. */
import { effect, signal } from "@preact/signals";
import { focusStage } from "./stage/pictures";
import { preference } from "./store";

export const dialog = signal<"export" | "shortcuts" | null>(null);
/** The editor's share of the width. */
export const editorShare = preference("editor-share", 0.44);
export const PANELS = ["Params", "Outline", "Output", "State", "Input", "Narration"] as const;
export const panel = preference<(typeof PANELS)[number]>("panel", "Params");
export const playerView = signal(false);

const theme = preference<"light" | "dark" | "">("theme", "");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});

/** Switching back to the system's theme goes on following the system. */
export function toggleTheme(): void {
  const system = systemIsDark.matches ? "dark" : "light";
  const next = (theme.value || system) === "dark" ? "light" : "dark";
  theme.value = next === system ? "" : next;
}

export function togglePlayerView(): void {
  playerView.value = !playerView.value;
  focusStage();
  // Where a browser refuses the whole screen, the player still fills its window.
  if (playerView.value) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement) playerView.value = false;
});
