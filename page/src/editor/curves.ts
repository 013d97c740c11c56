/** Finds the `fcurve("…")` that the cursor is in. */
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";

const CALL = /\be?fcurve\(\s*(?:\w+:\s*)?"((?:[^"\\]|\\.)*)"\s*\)?/dg;
const REACH = 20_000;

/** The text between the quotes, and where it starts. */
export const curveAtCursor = signal<{ from: number; text: string } | null>(null);

function findCurve(state: EditorState): { from: number; text: string } | null {
  const { head } = state.selection.main;
  const start = Math.max(0, head - REACH);
  for (const match of state.sliceDoc(start, head + REACH).matchAll(CALL)) {
    const cursor = head - start - match.index;
    if (cursor >= 0 && cursor <= match[0].length) return { from: start + match.indices![1]![0], text: match[1]! };
  }
  return null;
}

export const curveTracking: Extension = EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
  if (!docChanged && !selectionSet) return;
  const found = findCurve(state);
  const known = curveAtCursor.value;
  if (found?.from !== known?.from || found?.text !== known?.text) curveAtCursor.value = found;
});
