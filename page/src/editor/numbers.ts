/** Alt-drag on a number, or Alt-Up and Alt-Down at one, changes it by units of its last digit. */
import { Prec, type EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { Rewriter } from "./rewriter";

const PIXELS_PER_STEP = 3;
const COARSE = 10;

const DECIMAL = /(?<digits>\d+(?:_\d+)*(?:\.\d+)?|(?<!\.)\.\d+)(?<exponent>e[-+]?\d+)?/.source;
/** Names, tags and hex colours are matched only so that the digits in them are skipped. */
const IN_CODE = new RegExp(`(?<hex>0x[\\da-f]+)|${DECIMAL}|[\\p{L}_#][\\p{L}\\w]*`, "giu");
/** In a curve's text, a single letter is a command, as in `M0`. */
const IN_CURVE = new RegExp(`${DECIMAL}|[\\p{L}_]{2}[\\p{L}\\w]*`, "giu");
const IS_IN_CURVE = /fcurve\(\s*(?:\w+:\s*)?(?:r"""|r?")[^"]*$/;
const CURVE_REACH = 2000;
const ENDS_IN_VALUE = /[\p{L}\w)\]}"]\s*$/u;
/** `step` and `case` can also be names, which a minus with no space before it subtracts from. */
const ENDS_IN_KEYWORD = /(?<![\p{L}\w.])(?:(?:in|return|if|else|while)\s*|(?:step|case|key|switch)\s+)$/u;

interface Literal {
  from: number;
  to: number;
  /** Returns the text that replaces the literal when it is moved by so many units of its last digit. */
  shifted(steps: number): string;
}

function numberAt(state: EditorState, position: number): Literal | null {
  const line = state.doc.lineAt(position);
  const inCurve = IS_IN_CURVE.test(state.sliceDoc(Math.max(0, position - CURVE_REACH), position));
  for (const match of line.text.matchAll(inCurve ? IN_CURVE : IN_CODE)) {
    const { hex, digits = hex, exponent = "" } = match.groups!;
    // `**` binds tighter than a minus, so a base has no sign of its own, and needs brackets to get one.
    const isBase = !inCurve && /^\s*\*\*/.test(line.text.slice(match.index + match[0].length));
    const sign = isBase ? "" : (/[-+]$/.exec(line.text.slice(0, match.index))?.[0] ?? "");
    const [from, to] = [line.from + match.index - sign.length, line.from + match.index + match[0].length];
    if (digits === undefined || position < from || position > to) continue;
    const before = line.text.slice(0, match.index - sign.length);
    const isOperator = !inCurve && sign !== "" && ENDS_IN_VALUE.test(before) && !ENDS_IN_KEYWORD.test(before);
    // In a curve, `5-1` is two numbers, which must not fuse when the second turns positive.
    const plus = sign === "+" || (inCurve && /[\d.]$/.test(before)) ? "+" : "";
    const shifted = (steps: number) => {
      const units = unitsOf(digits) * (sign === "-" && !isOperator ? -1n : 1n) + BigInt(steps);
      // An operator is flipped when its operand passes zero, since `x--1` would be a decrement.
      const prefix = isOperator ? (units < 0n === (sign === "-") ? "+" : "-") : units < 0n ? "-" : plus;
      const text = prefix + spelledLike(digits, units < 0n ? -units : units) + exponent;
      return isBase && units < 0n ? `(${text})` : text;
    };
    return { from, to, shifted };
  }
  return null;
}

function unitsOf(digits: string): bigint {
  return BigInt(digits.replace(/[._]/g, ""));
}

/** Keeps the notation, so an int stays an int and a float a float. Loops and indices take only ints. */
function spelledLike(digits: string, units: bigint): string {
  if (/^0x/i.test(digits)) {
    const hex = units.toString(16).padStart(digits.length - 2, "0");
    return `0x${/[A-F]/.test(digits) ? hex.toUpperCase() : hex}`;
  }
  const decimals = digits.split(".")[1]?.length ?? 0;
  const all = units.toString().padStart(decimals + 1, "0");
  const whole = all.slice(0, all.length - decimals);
  const grouped = digits.includes("_") ? whole.replace(/\B(?=(?:\d{3})+$)/g, "_") : whole;
  return decimals ? `${grouped}.${all.slice(-decimals)}` : grouped;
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
    rewriter.write(literal.shifted(Math.round(steps)));
  };
  addEventListener("mousemove", drag, released);
  addEventListener("mouseup", () => released.abort(), released);
  return true;
}

function nudge(steps: number) {
  return (view: EditorView): boolean => {
    const literal = numberAt(view.state, view.state.selection.main.head);
    if (literal) new Rewriter(view, literal.from, literal.to).write(literal.shifted(steps));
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
