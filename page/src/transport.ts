/**
 * The transport's state, and the commands that change it.
 *
 * The worker keeps the true clock. `frame` is what it has reached, and is only extrapolated while it says that it is
 * running. What the user has asked for is laid over its state until it acknowledges the command, so that the buttons
 * and the playhead answer at once however busy the worker is.
 */
import { batch, computed, effect, signal } from "@preact/signals";
import { acknowledged, command, link, on } from "./connection";
import type { Clock } from "./protocol";
import { notice, piece } from "./store";

const GROWTH_SECONDS = 5;
/** `frame` is updated this often during play. Nobody reads faster, and the playhead glides by itself. */
const READOUT_MS = 80;

export const clock = signal<Clock & { since: number }>({
  frame: 0,
  elapsed: 0,
  target: null,
  playing: false,
  running: false,
  loop: true,
  input: "live",
  input_ahead: false,
  since: 0,
});

const requested = signal<{ playing?: boolean; target?: number }>({});
effect(() => void (acknowledged.value && (requested.value = {})));

/** Whether the worker is stuck in one frame, or is being restarted. */
export const stalled = signal(false);
/** The frame that the worker has reached. */
export const frame = signal(0);
/** The frame that a seek is on its way to. */
export const target = computed(() => requested.value.target ?? clock.value.target);
export const playhead = computed(() => target.value ?? frame.value);
/** Whether the user wants the piece to play. An error, a seek or a stall still keeps it from `running`. */
export const playing = computed(() => requested.value.playing ?? clock.value.playing);
export const running = computed(
  () => clock.value.running && playing.value && target.value === null && !stalled.value && link.value === "open",
);
export const fps = computed(() => piece.value?.fps ?? 60);

const furthest = signal(0);
/** The frames that the timeline spans: the piece's, or more if play has run past its end or an edit has cut it short. */
export const span = computed(() => {
  const frames = piece.value?.frames ?? 1;
  const growth = Math.round(GROWTH_SECONDS * fps.value);
  const reach = Math.max(playhead.value, piece.value?.ends ? 0 : furthest.value);
  return reach < frames ? frames : (Math.floor(reach / growth) + 1) * growth;
});

on("clock", (message) =>
  batch(() => {
    clock.value = { ...message, since: performance.now() - message.elapsed * 1000 };
    stalled.value = false;
    if (running.value) follow();
    else place(message.frame);
  }),
);

on("stall", (message) =>
  batch(() => {
    stalled.value = message.frame !== null;
    if (message.frame !== null) place(message.frame);
  }),
);

function place(index: number): void {
  frame.value = index;
  furthest.value = piece.value?.ends ? index : Math.max(furthest.value, index);
}

/** Returns the piece's time at this instant, for the sound and the playhead's animation. */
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

export function play(on = !playing.value): void {
  if (running.value) follow();
  if (command("play", { on })) requested.value = { ...requested.value, playing: on };
}

export function seek(index: number): void {
  const target = Math.max(0, Math.min(Math.round(index), span.value - 1));
  if (command("seek", { frame: target })) requested.value = { ...requested.value, target };
}

export function step(frames: number): void {
  play(false);
  seek(playhead.value + frames);
}

export function toggleLoop(): void {
  if (clock.value.loop !== null) command("loop", { on: !clock.value.loop });
  else notice.value = "An interactive piece loops once it has a `duration` or a take.";
}

/** Plays the script again from frame 0 up to the current frame, as an export would. */
export function replay(): void {
  command("replay", {});
}

export function record(on: boolean): void {
  if (on) furthest.value = 0;
  command("record", { on });
}

export function timecode(index: number): string {
  const hundredths = Math.floor((index / fps.value) * 100 + 1e-6);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}
