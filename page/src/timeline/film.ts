/** A film's scenes and steps, the stretch of it that loops, and presenting it. */
import { computed, effect, signal } from "@preact/signals";
import { command, link, on } from "../connection";
import { playerView } from "../layout";
import type { Beat } from "../protocol";
import { latest } from "../store";
import { clock, fps, play, playhead, playing, seek } from "../transport";

const schedule = latest("schedule");
export const beats = computed(() => schedule.value?.beats ?? []);
export const scenes = computed(() => beats.value.filter(({ kind }) => kind === "scene"));
export const speeches = computed(() => beats.value.filter(({ kind }) => kind === "say"));
export const isFilm = computed(() => beats.value.length > 0);

/** The pictures of the scenes, by name. */
export const thumbnails = signal<ReadonlyMap<string, string>>(new Map());
on("thumbnail", ({ scene, picture }) => (thumbnails.value = new Map(thumbnails.value).set(scene, picture)));

export function firstFrame(seconds: number): number {
  return Math.ceil(seconds * fps.value - 1e-6);
}

export const currentScene = computed(() => scenes.value.findLast(({ start }) => firstFrame(start) <= playhead.value));

/** A scene is looped by its name, so that the loop follows it through edits. */
const looped = signal<string | [number, number] | null>(null);
/** The first frame that loops, and the one after the last. */
export const loopRange = computed<[number, number] | null>(() => {
  if (typeof looped.value !== "string") return looped.value;
  const scene = scenes.value.find(({ name }) => name === looped.value);
  return scene ? [firstFrame(scene.start), firstFrame(scene.end)] : null;
});

const loopRangeText = computed(() => JSON.stringify(loopRange.value));
effect(() => {
  const range = JSON.parse(loopRangeText.value);
  if (link.value === "open") queueMicrotask(() => command("loop_range", { range }));
});

export function isLooped(scene: Beat): boolean {
  return looped.value === scene.name;
}

export function loop(what: Beat | [number, number] | null): void {
  looped.value = what === null || Array.isArray(what) ? what : what.name;
  if (!loopRange.value) return;
  const [first, end] = loopRange.value;
  if (!clock.value.loop) command("loop", { on: true });
  if (playhead.value < first || playhead.value >= end) seek(first);
}

export function toggleSceneLoop(scene = currentScene.value): void {
  loop(scene && !isLooped(scene) ? scene : null);
}

/** Goes to the start of the next scene or mark, or of the one before. */
export function jump(direction: 1 | -1): void {
  const starts = beats.value
    .filter(({ kind }) => kind === "scene" || kind === "mark")
    .map(({ start }) => firstFrame(start));
  const here = playhead.value - (direction < 0 && playing.value ? fps.value / 2 : 0);
  const frame = direction > 0 ? starts.find((each) => each > here) : starts.findLast((each) => each < here);
  if (frame !== undefined) seek(frame);
}

const pauses = computed(() => schedule.value?.pauses ?? []);
export const hasPauses = computed(() => pauses.value.length > 0);
/** In full screen, a film with a `pause` is a presentation. */
export const isPresenting = computed(() => playerView.value && hasPauses.value);

effect(() => {
  const on = isPresenting.value;
  if (link.value === "open") queueMicrotask(() => command("present", { on }));
});

/** Plays on from a pause. If the film is already playing, skips to the next one. */
export function nextSlide(): void {
  const next = pauses.value.find((frame) => frame > playhead.value);
  if (playing.value && next !== undefined) (play(false), seek(next));
  else play(true);
}

export function previousSlide(): void {
  play(false);
  seek(pauses.value.findLast((frame) => frame < playhead.value) ?? 0);
}
