/** Holds the server's latest notifications as signals. */
import { computed, effect, signal, type Signal } from "@preact/signals";
import { on } from "./connection";
import type { Hello, Notifications, Piece, Problems, Report, Shown } from "./protocol";

export const KEPT_OUTPUTS = 200;
export const KEPT_TIMINGS = 60;
const NOTICE_MS = 5000;

export function latest<K extends keyof Notifications>(type: K): Signal<Notifications[K] | null> {
  const last = signal<Notifications[K] | null>(null);
  on(type, (message) => (last.value = message));
  return last;
}

export const hello: Signal<Hello | null> = latest("hello");
export const piece: Signal<Piece | null> = latest("piece");
export const params = latest("params");
export const runProblems: Signal<Problems | null> = latest("problems");

export const isInteractive = computed(() => Object.values(piece.value?.listens ?? {}).includes(true));

/** The script's name without its extension, from which the names of exports and recordings are made. */
export const stem = computed(() => hello.value?.files[0].file.replace(/\.[^.]*$/, "") ?? "");

/** The frames that have shown something, newest first. Only the newest may have no lines. */
export const outputs = signal<Shown[]>([]);
export const liveState = signal<Report["state"]>({ rows: [], omitted: 0 });
export const timings = signal<Report["timings"]>([]);

on("report", (report) => {
  if (report.shown.length > 0) {
    // What was shown at or after a frame that comes round again is out of date.
    const merged = report.shown.reduce(
      (log, next) => [next, ...log.filter((old) => old.frame < next.frame && old.lines.length > 0)],
      outputs.value,
    );
    outputs.value = merged.slice(0, KEPT_OUTPUTS);
  }
  if (JSON.stringify(report.state) !== JSON.stringify(liveState.value)) liveState.value = report.state;
  timings.value = [...timings.value, ...report.timings].slice(-KEPT_TIMINGS);
});

export const inputLog = signal<Notifications["input"]["events"]>([]);
on("input", ({ keep, events }) => (inputLog.value = inputLog.value.slice(0, keep).concat(events)));

export const notice = signal("");
on("notice", ({ text }) => (notice.value = sentence(text)));
effect(() => {
  if (!notice.value) return;
  const timer = setTimeout(() => (notice.value = ""), NOTICE_MS);
  return () => clearTimeout(timer);
});

export function notifyFailure(error: Error): void {
  notice.value = sentence(error.message);
}

/** Gives the first word a capital, unless it is a file's name or other code. */
export function sentence(message: string): string {
  return message.replace(/^[a-z](?=[a-z'-]*[,:]?(?: |$))/, (letter) => letter.toUpperCase());
}

/** Returns a setting that this browser remembers. */
export function preference<T>(name: string, initial: T): Signal<T> {
  const value = signal<T>(JSON.parse(localStorage.getItem(name) ?? "null") ?? initial);
  effect(() => localStorage.setItem(name, JSON.stringify(value.value)));
  return value;
}
