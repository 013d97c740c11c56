/** Alt-drag on a number, or Alt-Up and Alt-Down at one, changes it by units of its last digit. */
import { Prec, type EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { Rewriter } from "./gesture";

const PIXELS_PER_STEP = 3;
const COARSE = 10;
/** A minus belongs to the number unless a value stands before it. Names and hex colours are matched only to be skipped. */
const NUMBER_OR_WORD = /(?<number>(?:(?<![\w)\]]\s*)-)?(?:\d+\.\d+|(?<!\.)\.\d+|\d+))|#\w+|[\p{L}_]{2}[\p{L}\w]*/gu;

interface Literal {
  from: number;
  to: number;
  text: string;
}

function numberAt(state: EditorState, position: number): Literal | null {
  const line = state.doc.lineAt(position);
  for (const match of line.text.matchAll(NUMBER_OR_WORD)) {
    const from = line.from + match.index;
    const to = from + match[0].length;
    if (match.groups?.number && from <= position && position <= to && !endsName(state, from)) {
      return { from, to, text: match[0] };
    }
  }
  return null;
}

/** Whether a digit here is part of a name such as `x1`. In a curve's text, `M0` is a command and a number. */
function endsName(state: EditorState, position: number): boolean {
  const before = state.sliceDoc(state.doc.lineAt(position).from, position);
  return /[\p{L}_]$/u.test(before) && !/fcurve\(\s*"[^"]*$/.test(before);
}

/** An int stays an int and a float a float, since loops and indices take only ints. */
function shifted(literal: string, steps: number): string {
  const decimals = literal.split(".")[1]?.length ?? 0;
  const units = Math.round(Number(literal) * 10 ** decimals) + steps;
  return (units / 10 ** decimals).toFixed(decimals);
}

function numberUnder(view: EditorView, event: MouseEvent): Literal | null {
  const position = event.altKey ? view.posAtCoords(event) : null;
  return position === null ? null : numberAt(view.state, position);
}

function startDrag(press: MouseEvent, view: EditorView): boolean {
  const literal = press.button === 0 && numberUnder(view, press);
  if (!literal) return false;
  view.focus();
  const rewriter = new Rewriter(view, literal.from, literal.to);
  const released = new AbortController();
  let lastX = press.clientX;
  let steps = 0;
  const drag = ({ clientX, shiftKey }: MouseEvent) => {
    steps += ((clientX - lastX) / PIXELS_PER_STEP) * (shiftKey ? COARSE : 1);
    lastX = clientX;
    rewriter.write(shifted(literal.text, Math.round(steps)));
  };
  addEventListener("mousemove", drag, released);
  addEventListener("mouseup", () => released.abort(), released);
  return true;
}

function nudge(steps: number) {
  return (view: EditorView): boolean => {
    const literal = numberAt(view.state, view.state.selection.main.head);
    if (literal) new Rewriter(view, literal.from, literal.to).write(shifted(literal.text, steps));
    return literal !== null;
  };
}

export const numberDragging: Extension = Prec.high([
  EditorView.domEventHandlers({
    mousedown: startDrag,
    mousemove(event, view) {
      const dragging = event.buttons !== 0 && view.scrollDOM.style.cursor !== "";
      view.scrollDOM.style.cursor = dragging || numberUnder(view, event) ? "ew-resize" : "";
    },
  }),
  keymap.of([
    { key: "Alt-ArrowUp", run: nudge(1), shift: nudge(COARSE) },
    { key: "Alt-ArrowDown", run: nudge(-1), shift: nudge(-COARSE) },
  ]),
]);
