/**
 * The text being edited, and how it relates to the file.
 *
 * There are three texts: the editor's, the file's, and their common ancestor `base`. If only the file has moved on from
 * the base, the editor follows it; if both have, that is a conflict. Unsaved text is copied to the browser's storage at
 * each change, so it outlives the tab and the server.
 */
import { batch, computed, effect, signal } from "@preact/signals";
import { ask } from "./confirmation";
import { on, request, retired, send } from "./connection";
import type { Disk } from "./protocol";
import { hello, notice, notifyFailure } from "./store";

export const text = signal("");
/** Counts the changes to `text`, to tell which text an error is about. */
export const revision = signal(0);
export const disk = signal<Disk>({ text: null, error: null });
/** What the file held when `text` last agreed with it. It outlasts a deletion, as when a branch is switched. */
const base = signal<string | null>(null);

export const unsaved = computed(() => text.value !== disk.value.text);
export const deleted = computed(() => disk.value.text === null && disk.value.error === null);
/** Whether saving would replace something that the editor has never held. */
export const conflict = computed(
  () => disk.value.error !== null || (unsaved.value && !deleted.value && disk.value.text !== base.value),
);

const storageKey = signal("");
/** The text that is on its way to the file. Typing on before it gets there is no conflict. */
let saving: string | null = null;
/** A save that is asked for meanwhile waits its turn, since it needs the new `base`. */
let saveAgain = false;

export function edit(next: string): void {
  if (next === text.value) return;
  batch(() => {
    text.value = next;
    if (next === disk.value.text) base.value = next;
    revision.value++;
  });
  publish();
}

function publish(): void {
  send("edit", { text: text.value, revision: revision.value });
}

on("hello", ({ path, disk }) => {
  batch(() => {
    if (!storageKey.value) {
      storageKey.value = `draft:${path}`;
      const kept = JSON.parse(localStorage.getItem(storageKey.value) ?? "null");
      text.value = kept?.text ?? disk.text ?? "";
      base.value = kept ? kept.base : disk.text;
    }
    reconcile(disk);
  });
  publish();
});

on("disk", reconcile);

function reconcile(file: Disk): void {
  batch(() => {
    disk.value = file;
    if (file.text === null) return;
    if (file.text === text.value || file.text === saving) base.value = file.text;
    else if (text.value === (base.value ?? "")) edit(file.text);
  });
}

/** Replaces the editor's text by the file's. The editor's history can undo it. */
export function revert(): void {
  if (disk.value.text === null) return;
  edit(disk.value.text);
  notice.value = "This is the file's text. Undo brings yours back.";
}

export function save(): void {
  if (!conflict.value) return write(base.value);
  const seen = disk.value.text;
  ask({
    title: `${hello.value?.name} has changed on disk`,
    text: "Saving replaces what it now holds, which cannot be undone.",
    action: "Replace it",
    proceed: () => write(seen),
  });
}

export function saveOverConflict(): void {
  write(disk.value.text);
}

/** The server refuses to write unless the file still holds `expected`. */
function write(expected: string | null): void {
  saveAgain = saving !== null;
  if (saveAgain) return;
  saving = text.value;
  request("save", { text: saving, base: expected })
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
