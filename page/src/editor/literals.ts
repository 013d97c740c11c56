/** Rewrites the numbers that the worker has found in a script, for a drag on the stage or the timeline. */
import { draftOf, isStaged, showDraft } from "../draft";
import type { Literal } from "../protocol";
import { notice } from "../store";
import { view } from "./editor";
import { toUnits } from "./offsets";
import { Rewriter } from "./rewriter";

/** Writes each literal's new value, with at least so many decimals. Null puts back what the script had. */
export type Rewrite = (values: { value: number; decimals: number }[] | null) => void;

/** All of the literals must be in one file. Every use of the result belongs to one step to undo. */
export function rewriting(literals: Literal[]): Rewrite | null {
  const draft = draftOf(literals[0]?.file ?? "");
  if (!draft?.editable) return null;
  if (!isStaged.value) {
    notice.value = "This can be dragged once the stage runs the script as it now is.";
    return null;
  }
  showDraft(draft);
  const text = draft.text.value;
  const pieces = literals
    .map((literal, index) => ({ ...literal, index, from: toUnits(text, literal.from), to: toUnits(text, literal.to) }))
    .sort((a, b) => a.from - b.from);
  const [from, to] = [pieces[0]!.from, pieces.at(-1)!.to];
  const rewriter = new Rewriter(view, from, to);
  return (values) => {
    let [result, done] = ["", from];
    for (const piece of pieces) {
      const old = text.slice(piece.from, piece.to);
      const next = values?.[piece.index];
      const number = next && next.value !== piece.value ? spelled(next.value, next.decimals, old) : null;
      const isSame = number === null || Number(number) === piece.value;
      result += text.slice(done, piece.from) + (isSame ? old : piece.before + number + piece.after);
      done = piece.to;
    }
    rewriter.write(result);
  };
}

/** Drops needless zeros, but keeps as many decimals as the old number had, so that a float stays a float. */
function spelled(value: number, decimals: number, old: string): string {
  const kept = old.split(".")[1]?.length ?? 0;
  const rounded = Number(value.toFixed(Math.min(decimals, 12)));
  const needed = rounded.toFixed(12).replace(/0+$/, "").split(".")[1]?.length ?? 0;
  return rounded.toFixed(Math.max(kept, Math.min(needed, decimals)));
}
