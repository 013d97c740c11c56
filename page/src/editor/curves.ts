/** Finds the `fcurve("…")` that the cursor is in. */
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";

const CALL = /\be?fcurve\(\s*(?:\w+:\s*)?(?:r"""|r?")((?:[^"\\]|\\.)*)"(?:"")?\s*(\))?/dg;
const REACH = 20_000;

interface CurveText {
  /** The text between the quotes, and the position at which it starts. */
  text: string;
  from: number;
  /** Whether the text alone defines the curve, with no interpolation and no further argument. */
  isSelfContained: boolean;
}

export const curveAtCursor = signal<CurveText | null>(null);

function findCurve(state: EditorState): CurveText | null {
  const { head } = state.selection.main;
  const start = Math.max(0, head - REACH);
  for (const match of state.sliceDoc(start, head + REACH).matchAll(CALL)) {
    const cursor = head - start - match.index;
    if (cursor < 0 || cursor > match[0].length) continue;
    const text = match[1]!;
    return { text, from: start + match.indices![1]![0], isSelfContained: !!match[2] && !text.includes("\\(") };
  }
  return null;
}

export const curveTracking: Extension = EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
  if (!docChanged && !selectionSet) return;
  const found = findCurve(state);
  if (JSON.stringify(found) !== JSON.stringify(curveAtCursor.value)) curveAtCursor.value = found;
});
