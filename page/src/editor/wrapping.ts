/** Makes the most of a narrow editor: long lines wrap under their own indentation, and nothing hides the cursor. */
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";
import { decorateMatches } from "./matches";

const hangingIndents = decorateMatches(/^ +/g, (add, from, to) =>
  add(from, from, Decoration.line({ attributes: { style: `--indent: ${to - from}ch` } })),
);

/** The curve editor and the error bar take their room from the bottom of the editor, where the cursor may be. */
const cursorInView = ViewPlugin.define((view) => {
  let height = 0;
  const observer = new ResizeObserver(() => {
    const { head } = view.state.selection.main;
    const top = view.lineBlockAt(head).top - view.scrollDOM.scrollTop;
    if (top > 0 && top < height) view.dispatch({ effects: EditorView.scrollIntoView(head) });
    height = view.scrollDOM.clientHeight;
  });
  observer.observe(view.scrollDOM);
  return { destroy: () => observer.disconnect() };
});

export const wrapping: Extension = [EditorView.lineWrapping, hangingIndents, cursorInView];
