/**
 * The text being edited, and how it stands to the file.
 *
 * Unsaved text is copied to the browser's storage at each change, so it outlives the tab and the server.
 */
import { batch, computed, effect, signal } from "@preact/signals";
import { on, request, retired, send } from "./connection";
import { notifyFailure } from "./store";

export const text = signal("");
/** Counts changes to `text`, to tell which text an error is about. */
export const revision = signal(0);
/** What the file held when `text` last agreed with it; null if there never was one. */
const base = signal<string | null>(null);
/** The file's new text, while the user has to choose between it and their own. */
export const conflict = signal<string | null>(null);
/** A file that has gone may be back in a moment, as when a branch is switched, so `base` is not forgotten. */
export const deleted = signal(false);
export const unsaved = computed(() => deleted.value || text.value !== base.value);

const storageKey = signal("");
/** The text on its way to the file. Typing on before it gets there is no conflict. */
let saving: string | null = null;
/** A save that is asked for meanwhile waits its turn, since it needs the new `base`. */
let saveAgain = false;

export function edit(next: string): void {
  if (next === text.value) return;
  batch(() => {
    text.value = next;
    revision.value++;
  });
  publish();
}

function publish(): void {
  send("edit", { text: text.value, revision: revision.value });
}

on("hello", ({ path, disk }) => {
  if (!storageKey.value) {
    const key = `draft:${path}`;
    const kept = JSON.parse(localStorage.getItem(key) ?? "null") ?? { text: disk ?? "", base: disk };
    batch(() => {
      text.value = kept.text;
      base.value = kept.base;
      storageKey.value = key;
    });
  }
  reconcile(disk);
  publish();
});

on("disk", (disk) => reconcile(disk.text));

function reconcile(disk: string | null): void {
  batch(() => {
    conflict.value = null;
    deleted.value = disk === null;
    if (disk === null || disk === base.value) return;
    if (disk === text.value || disk === saving) base.value = disk;
    else if (unsaved.value) conflict.value = disk;
    else adopt(disk);
  });
}

function adopt(disk: string): void {
  base.value = disk;
  edit(disk);
}

export function resolveConflict(keep: "mine" | "disk"): void {
  const disk = conflict.value;
  if (disk === null) return;
  conflict.value = null;
  if (keep === "disk") return adopt(disk);
  base.value = disk;
  save();
}

export function save(): void {
  saveAgain = saving !== null;
  if (saveAgain || conflict.value !== null) return;
  saving = text.value;
  request("save", { text: saving, base: base.value })
    .catch(notifyFailure)
    .finally(() => {
      saving = null;
      if (saveAgain) save();
    });
}

let stored = true;

effect(() => {
  if (!storageKey.value || retired.value) return;
  try {
    if (unsaved.value) localStorage.setItem(storageKey.value, JSON.stringify({ text: text.value, base: base.value }));
    else localStorage.removeItem(storageKey.value);
    stored = true;
  } catch {
    stored = false; // The browser's storage is full, so closing the tab must ask first.
  }
});

addEventListener("beforeunload", (event) => {
  if (unsaved.value && !stored) event.preventDefault();
});
