/** The code editor, kept in step with the active draft in both directions. */
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type StateEffect } from "@codemirror/state";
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
import { effect, signal, untracked } from "@preact/signals";
import { active, draftOf, showDraft, type Draft } from "../draft";
import type { Hello, Place } from "../protocol";
import { colorPicking } from "./colors";
import { curveTracking } from "./curves";
import { help } from "./help";
import { kinescript } from "./language";
import { numberDragging } from "./numbers";
import { toUnits } from "./offsets";
import { problems } from "./problems";
import { wrapping } from "./wrapping";

export const view = new EditorView();
/** The cursor's line, while the editor has the focus. */
export const cursor = signal<{ file: string; line: number } | null>(null);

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
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) shown!.edit(state.doc.toString());
      noteCursor();
    }),
  ];
  // A tab that is not shown keeps its history, its cursor and its place.
  const hidden = new Map<Draft, { state: EditorState; scroll: StateEffect<unknown> }>();
  let shown: Draft | undefined;

  function switchTo(draft: Draft): void {
    if (shown) hidden.set(shown, { state: view.state, scroll: view.scrollSnapshot() });
    shown = draft;
    const fresh = { doc: draft.text.value, extensions: [extensions, EditorState.readOnly.of(!draft.editable)] };
    view.setState(hidden.get(draft)?.state ?? EditorState.create(fresh));
    view.dispatch({ effects: hidden.get(draft)?.scroll, selection: view.state.selection });
  }

  effect(() => {
    const [draft, text] = [active.value, active.value.text.value];
    untracked(() => (draft !== shown && switchTo(draft), show(text)));
  });
}

function noteCursor(): void {
  const { doc, selection } = view.state;
  const now = view.hasFocus ? { file: active.peek().name, line: doc.lineAt(selection.main.head).number } : null;
  if (now?.line !== cursor.peek()?.line || now?.file !== cursor.peek()?.file) cursor.value = now;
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

/** Shows a place in its file's tab. The keys stay where they are, unless the place is to get the focus or be selected. */
export function goTo({ file, from, to, line }: Place, how?: "focus" | "select"): void {
  const draft = draftOf(file);
  if (!draft) return;
  showDraft(draft);
  const { doc } = view.state;
  // The compiler reads only a part of the kit's text, so only a line's number holds there.
  const anchor = draft.editable ? toUnits(draft.text.value, from) : doc.line(Math.min(line, doc.lines)).from;
  const end = draft.editable ? toUnits(draft.text.value, to) : anchor;
  const effects = isOnScreen(anchor) ? [] : EditorView.scrollIntoView(anchor, { y: "center" });
  view.dispatch({ selection: { anchor, head: how === "select" ? end : anchor }, effects });
  if (how) view.focus();
}

function isOnScreen(position: number): boolean {
  const { top, bottom } = view.lineBlockAt(position);
  const box = view.scrollDOM.getBoundingClientRect();
  return view.documentTop + top >= box.top && view.documentTop + bottom <= box.bottom;
}
