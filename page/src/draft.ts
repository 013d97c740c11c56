/**
 * The texts being edited, and how they relate to their files: the script's, and one for each file that it imports.
 *
 * Each has three texts: the editor's, the file's, and their common ancestor `base`. If only the file has moved on from
 * the base, the editor follows it; if both have, that is a conflict. Unsaved text is copied to the browser's storage at
 * each change, so it outlives the tab and the server.
 */
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { ask } from "./confirmation";
import { on, request, retired, send } from "./connection";
import type { Disk } from "./protocol";
import { latest, notice, notifyFailure } from "./store";

/** Counts the changes to all texts, to tell which of them an error or a place is about. */
export const revision = signal(0);
const staged = latest("staged");
/** Whether the stage runs the texts as they are now, so that the places which the worker gives are exact. */
export const isStaged = computed(() => staged.value?.revision === revision.value);

export class Draft {
  readonly name: string;
  readonly path: string;
  readonly editable: boolean;
  readonly text = signal("");
  readonly disk;
  /** What the file held when `text` last agreed with it. It outlasts a deletion, as when a branch is switched. */
  private readonly base = signal<string | null>(null);

  readonly unsaved = computed(() => this.editable && this.text.value !== this.disk.value.text);
  readonly deleted = computed(() => this.disk.value.text === null && this.disk.value.error === null);
  /** Whether saving would replace something that the editor has never held. */
  readonly conflict = computed(
    () =>
      this.disk.value.error !== null ||
      (this.unsaved.value && !this.deleted.value && this.disk.value.text !== this.base.value),
  );

  /** Whether the browser's storage has room for the text. If not, closing the tab must ask first. */
  isKept = true;
  /** The text that is on its way to the file. Typing on before it gets there is no conflict. */
  private saving: string | null = null;
  /** A save that is asked for meanwhile waits its turn, since it needs the new `base`. */
  private saveAgain = false;

  constructor(
    file: Disk,
    private readonly isImport: boolean,
  ) {
    ({ file: this.name, path: this.path, editable: this.editable } = file);
    this.disk = signal(file);
    const key = `draft:${this.path}`;
    const kept = this.editable ? JSON.parse(localStorage.getItem(key) ?? "null") : null;
    this.text.value = kept?.text ?? file.text ?? "";
    this.base.value = kept ? kept.base : file.text;
    effect(() => void (retired.value || this.keep(key)));
  }

  edit(next: string): void {
    if (next === this.text.value) return;
    batch(() => {
      this.text.value = next;
      if (next === this.disk.value.text) this.base.value = next;
      revision.value++;
    });
    this.publish();
  }

  publish(): void {
    const body = { text: this.text.value, revision: revision.value };
    if (this.isImport) send("edit_import", { ...body, file: this.name, text: this.unsaved.value ? body.text : null });
    else send("edit", body);
  }

  reconcile(file: Disk): void {
    batch(() => {
      this.disk.value = file;
      if (file.text === null) return;
      if (file.text === this.text.value || file.text === this.saving) this.base.value = file.text;
      else if (this.text.value === (this.base.value ?? "")) this.edit(file.text);
    });
  }

  /** Replaces the editor's text by the file's. The editor's history can undo it. */
  revert(): void {
    if (this.disk.value.text === null) return;
    this.edit(this.disk.value.text);
    notice.value = "This is the file's text. Undo brings yours back.";
  }

  save(): void {
    if (!this.conflict.value) return this.write(this.base.value);
    const seen = this.disk.value.text;
    ask({
      title: `${this.name} has changed on disk`,
      text: "Saving replaces what it now holds, which cannot be undone.",
      action: "Replace it",
      proceed: () => this.write(seen),
    });
  }

  saveOverConflict(): void {
    this.write(this.disk.value.text);
  }

  /** The server refuses to write unless the file still holds `expected`. */
  private write(expected: string | null): void {
    this.saveAgain = this.saving !== null;
    if (this.saveAgain) return;
    this.saving = this.text.value;
    request("save", { file: this.name, text: this.saving, base: expected })
      .catch(notifyFailure)
      .finally(() => {
        this.saving = null;
        if (this.saveAgain) this.save();
      });
  }

  private keep(key: string): void {
    try {
      if (!this.unsaved.value) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify({ text: this.text.value, base: this.base.value }));
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }
}

/** The script's draft comes first. */
export const drafts = signal<Draft[]>([]);
export const script = computed(() => drafts.value[0]!);
const chosen = signal<Draft | null>(null);
/** The draft that the editor shows. */
export const active = computed(() => chosen.value ?? script.value);

const imports = latest("imports");
/** Any other file, such as one that is no longer imported, has a tab for as long as it is shown or unsaved. */
export const tabs = computed(() =>
  drafts.value
    .toSorted((a, b) => Number(b.editable) - Number(a.editable))
    .filter((each) => [script.value, active.value].includes(each) || each.unsaved.value || isImported(each.name)),
);
export const unsaved = computed(() => drafts.value.some((each) => each.unsaved.value));

function isImported(name: string): boolean {
  const isFromKit = name.startsWith("std/") && script.value.text.value.includes(`"${name.replace(/\.kine$/, "")}"`);
  return isFromKit || (imports.value?.names.includes(name) ?? false);
}

export function draftOf(name: string): Draft | undefined {
  return drafts.value.find((each) => each.name === name);
}

export function showDraft(draft: Draft): void {
  chosen.value = draft;
}

/** The stage shows all the texts together, so they are saved together. */
export function saveAll(): void {
  for (const draft of drafts.value) if (draft.unsaved.value || (draft === active.value && draft.editable)) draft.save();
}

function receive(file: Disk): Draft {
  const draft = draftOf(file.file) ?? untracked(() => new Draft(file, drafts.value.length > 0));
  if (!drafts.value.includes(draft)) drafts.value = [...drafts.value, draft];
  draft.reconcile(file);
  return draft;
}

on("hello", ({ files }) => files.map(receive).forEach((draft) => draft.editable && draft.publish()));

on("disk", (file) => {
  const wasKnown = draftOf(file.file) !== undefined;
  const draft = receive(file);
  // An import's draft takes the place of its file only while the two differ.
  if (draft !== script.value && draft.editable && (wasKnown || draft.unsaved.value)) draft.publish();
});

addEventListener("beforeunload", (event) => {
  if (drafts.value.some((each) => each.unsaved.value && !each.isKept)) event.preventDefault();
});
