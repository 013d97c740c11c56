/** The commands that save or replace the take. Each that would lose it asks first, unless a file holds it. */
import { computed, signal } from "@preact/signals";
import { ask, askToReplace } from "./confirmation";
import { command, on, request } from "./connection";
import { notice, notifyFailure } from "./store";
import { clock, record } from "./transport";

const inputIsSaved = signal(true);
on("take", ({ saved }) => (inputIsSaved.value = saved));

/** Live input is no take, so it never counts as unsaved. */
export const takeIsUnsaved = computed(() => clock.value.input !== "live" && !inputIsSaved.value);

/** The names of the recordings beside the script. */
export const recordings = signal<string[]>([]);

export function listRecordings(): void {
  request("recordings", {}).then((names) => (recordings.value = names), notifyFailure);
}

function unlessUnsaved(action: string, proceed: () => void): void {
  if (!takeIsUnsaved.value) return proceed();
  ask({
    title: "This take is not saved",
    text: "Save it, or it will be lost.",
    action,
    proceed,
    offersSavingTake: true,
  });
}

export function saveTake(name: string, onSaved?: () => void, replace = false): void {
  request("save_recording", { name, replace }).then((outcome) => {
    if (outcome === "exists") return askToReplace(name, () => saveTake(name, onSaved, true));
    notice.value = `Saved ${name}`;
    listRecordings();
    onSaved?.();
  }, notifyFailure);
}

export function toggleRecording(): void {
  if (clock.value.input === "recording") record(false);
  else unlessUnsaved("Discard and record", () => record(true));
}

export function discardTake(): void {
  unlessUnsaved("Discard it", () => command("discard_take", {}));
}

export function replaySaved(name: string): void {
  unlessUnsaved(`Discard and replay ${name}`, () => request("load_recording", { name }).catch(notifyFailure));
}

/** A finished take survives a reset, but one that is being recorded does not. */
export function resetState(): void {
  const reset = () => command("reset", {});
  if (clock.value.input === "recording") unlessUnsaved("Discard and reset", reset);
  else reset();
}
