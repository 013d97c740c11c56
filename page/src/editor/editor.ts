/** The code editor, kept in step with the draft in both directions. */
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  tooltips,
} from "@codemirror/view";
import { effect } from "@preact/signals";
import { edit, text } from "../draft";
import type { Hello } from "../protocol";
import { colorPicking } from "./colors";
import { curveTracking } from "./curves";
import { help } from "./help";
import { kinescript } from "./language";
import { numberDragging } from "./numbers";
import { toUnits } from "./offsets";
import { problems } from "./problems";
import { wrapping } from "./wrapping";

export const view = new EditorView();

export function openEditor(keywords: Hello["keywords"]): void {
  const extensions = [
    kinescript(keywords),
    lineNumbers(),
    history(),
    drawSelection({ cursorBlinkRate: 0 }),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    highlightSelectionMatches({ minSelectionLength: 2 }),
    bracketMatching(),
    closeBrackets(),
    indentOnInput(),
    indentUnit.of("    "),
    search({ top: true }),
    tooltips({ parent: document.body }),
    EditorState.allowMultipleSelections.of(true),
    EditorView.contentAttributes.of({ "aria-label": "Script" }),
    wrapping,
    problems,
    help,
    numberDragging,
    colorPicking,
    curveTracking,
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "F8", run: nextDiagnostic },
      ...closeBracketsKeymap,
      ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
      ...searchKeymap,
      ...historyKeymap,
      indentWithTab,
    ]),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && edit(state.doc.toString())),
  ];
  view.setState(EditorState.create({ doc: text.peek(), extensions }));
  effect(() => show(text.value));
}

/** Replaces only what differs, so the cursor and the scroll position survive a change on disk, and it can be undone. */
function show(next: string): void {
  const current = view.state.doc.toString();
  if (current === next) return;
  const shortest = Math.min(current.length, next.length);
  let head = 0;
  while (head < shortest && current[head] === next[head]) head++;
  let tail = 0;
  while (tail < shortest - head && current.at(-1 - tail) === next.at(-1 - tail)) tail++;
  view.dispatch({
    changes: { from: head, to: current.length - tail, insert: next.slice(head, next.length - tail) },
    annotations: isolateHistory.of("full"),
  });
}

export function reveal(offset: number): void {
  view.dispatch({ selection: { anchor: toUnits(text.value, offset) }, scrollIntoView: true });
  view.focus();
}

export function lineOf(offset: number): number {
  return view.state.doc.lineAt(toUnits(view.state.doc.toString(), offset)).number;
}
