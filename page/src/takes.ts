/** The commands that replace the take. Each asks first, if no file holds it. */
import { signal } from "@preact/signals";
import { request, send } from "./connection";
import { notifyFailure } from "./store";
import { clock, record } from "./transport";

/** What is waiting for the user's word that the take may go. */
export const threat = signal<{ verb: string; go(): void } | null>(null);

function unlessUnsaved(verb: string, go: () => void): void {
  if (clock.value.input === "live") return go();
  request("is_take_saved", {}).then((saved) => (saved ? go() : (threat.value = { verb, go })), notifyFailure);
}

export function toggleRecording(): void {
  if (clock.value.input === "recording") record(false);
  else unlessUnsaved("record", () => record(true));
}

export function replaySaved(name: string): void {
  unlessUnsaved(`replay ${name}`, () => request("load_recording", { name }).catch(notifyFailure));
}

/** A finished take outlasts this, but one that is being recorded does not. */
export function resetState(): void {
  const reset = () => send("reset", {});
  if (clock.value.input === "recording") unlessUnsaved("reset", reset);
  else reset();
}
