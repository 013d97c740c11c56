/** Lets a drag or a colour picker edit the script. */
import { isolateHistory } from "@codemirror/commands";
import { Transaction } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";

/** Rewrites one piece of the text again and again, as a drag does. All of it is one step to undo. */
export class Rewriter {
  private current: string;
  private time: number | null = null;

  constructor(
    private readonly view: EditorView,
    private readonly from: number,
    to: number,
  ) {
    this.current = view.state.sliceDoc(from, to);
  }

  write(text: string): void {
    const { view, from, current } = this;
    // Something else, such as a change on disk, may have moved the text from under the gesture.
    if (text === current || view.state.readOnly || view.state.sliceDoc(from, from + current.length) !== current) return;
    // The history joins changes that touch and that come at the same time, so each replaces the whole piece.
    const first = this.time === null ? [isolateHistory.of("before")] : [];
    const { head } = view.state.selection.main;
    const inside = head >= from && head <= from + current.length;
    view.dispatch({
      changes: { from, to: from + current.length, insert: text },
      selection: inside ? { anchor: Math.min(head, from + text.length) } : undefined,
      annotations: [Transaction.time.of((this.time ??= Date.now())), ...first],
    });
    this.current = text;
  }
}
