/** Where the playhead is, and the commands that move it. The worker keeps the true clock; this follows it. */
import { computed, effect, signal } from "@preact/signals";
import { link, on, send } from "./connection";
import type { Clock } from "./protocol";
import { piece } from "./store";

const GROWTH_SECONDS = 5;
/** How often `frame` is counted on during play. Nobody reads faster, and the playhead glides by itself. */
const READOUT_MS = 80;

export const clock = signal<Clock & { since: number }>({
  frame: 0,
  elapsed: 0,
  playing: false,
  running: false,
  loop: true,
  input: "live",
  since: 0,
});
export const frame = signal(0);
export const fps = computed(() => piece.value?.fps ?? 60);
export const running = computed(() => clock.value.running && link.value === "open");

const furthest = signal(0);
/** The frames that the timeline spans: the piece's, or more if play has run past its end or an edit has cut it short. */
export const span = computed(() => {
  const frames = piece.value?.frames ?? 1;
  const growth = Math.round(GROWTH_SECONDS * fps.value);
  const reach = piece.value?.ends ? frame.value : furthest.value;
  return reach < frames ? frames : (Math.floor(reach / growth) + 1) * growth;
});

/** The frame last asked for. Until the worker gets there, its older answers must not pull the playhead back. */
let sought: { frame: number; expires: number } | null = null;
const SEEK_PATIENCE_MS = 400;

on("clock", (message) => {
  clock.value = { ...message, since: performance.now() - message.elapsed * 1000 };
  if (sought && sought.frame !== message.frame && performance.now() < sought.expires) return;
  sought = null;
  place(message.frame);
});

function place(index: number): void {
  frame.value = index;
  furthest.value = piece.value?.ends ? index : Math.max(furthest.value, index);
}

export function seconds(): number {
  const { frame, since } = clock.peek();
  return frame / fps.peek() + (running.peek() ? (performance.now() - since) / 1000 : 0);
}

function follow(): void {
  const index = Math.floor(seconds() * fps.value + 1e-6);
  place(piece.value?.ends ? Math.min(index, piece.value.frames - 1) : index);
}

effect(() => {
  if (!running.value) return;
  const timer = setInterval(follow, READOUT_MS);
  return () => clearInterval(timer);
});

export function play(on = !clock.value.playing): void {
  sought = null;
  send("play", { on });
}

export function seek(index: number): void {
  const target = Math.max(0, Math.min(Math.round(index), span.value - 1));
  sought = { frame: target, expires: performance.now() + SEEK_PATIENCE_MS };
  frame.value = target;
  send("seek", { frame: target });
}

export function step(frames: number): void {
  if (running.value && !sought) follow();
  const from = frame.value;
  play(false);
  seek(from + frames);
}

export function toggleLoop(): void {
  send("loop", { on: !clock.value.loop });
}

export function record(on: boolean): void {
  sought = null;
  if (on) furthest.value = 0;
  send("record", { on });
}

export function timecode(index: number): string {
  const hundredths = Math.floor((index / fps.value) * 100 + 1e-6);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}
