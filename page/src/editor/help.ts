/** Completion, hover and the signature of the call being typed, all answered by the server. */
import {
  autocompletion,
  closeCompletion,
  completionStatus,
  selectedCompletion,
  type CompletionContext,
} from "@codemirror/autocomplete";
import { Prec, StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, showTooltip, type Tooltip, type ViewUpdate } from "@codemirror/view";
import { request } from "../connection";
import { active } from "../draft";
import type { Signature } from "../protocol";
import { toCharacters, toUnits } from "./offsets";
import { element, prose } from "./prose";

/** The start of a name, of a field, or of a string that is an argument. */
const WORTH_COMPLETING =
  /(?:[\p{ID_Start}_$@#]\p{ID_Continue}*|::|[\p{ID_Start}\])]\.|(?:[(,:[]|import)\s*"(?:[^"]*\/)?)$/u;
const LIKELY_KINDS: Record<string, number> = { parameter: 3, choice: 3, variable: 2, keyword: 1 };

function at(state: EditorState, position: number): { file: string; text: string; offset: number } {
  const text = state.doc.toString();
  return { file: active.value.name, text, offset: toCharacters(text, position) };
}

async function complete(context: CompletionContext) {
  if (!context.explicit && !context.matchBefore(WORTH_COMPLETING)) return null;
  const place = at(context.state, context.pos);
  const found = await request("complete", place).catch(() => null);
  return (
    found && {
      from: toUnits(place.text, found.start),
      options: found.options.map(({ label, kind, detail, doc, insert }) => ({
        label,
        detail,
        type: kind,
        apply: insert,
        boost: LIKELY_KINDS[kind] ?? 0,
        info: doc ? () => element("div", "doc", prose(doc)) : undefined,
      })),
      validFor: /^[$@#]?\p{ID_Continue}+$/u,
    }
  );
}

async function hover(view: EditorView, position: number): Promise<Tooltip | null> {
  const place = at(view.state, position);
  const found = await request("hover", place).catch(() => null);
  if (!found) return null;
  const dom = element("div", "doc", element("pre", "title", found.title));
  dom.append(...found.doc.split("\n\n").flatMap((paragraph) => (paragraph ? prose(paragraph) : [])));
  if (found.example) dom.append(element("pre", "example", found.example));
  const [pos, end] = found.span.map((offset) => toUnits(place.text, offset)) as [number, number];
  return { pos, end, create: () => ({ dom }) };
}

const setSignature = StateEffect.define<Signature | null>();

const signatureField = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, transaction) {
    const pos = transaction.newSelection.main.head;
    const signature = transaction.effects.find((effect) => effect.is(setSignature))?.value;
    if (signature !== undefined) return signature && { pos, above: true, create: () => ({ dom: render(signature) }) };
    if (!transaction.docChanged) return transaction.selection ? null : tooltip;
    return tooltip && { ...tooltip, pos };
  },
  provide: (field) => showTooltip.from(field),
});

function render({ name, parameters, active: current }: Signature): HTMLElement {
  const labels = parameters.flatMap(({ label }, i) => [i ? ", " : "", i === current ? element("b", "", label) : label]);
  const doc = parameters[current ?? -1]?.doc;
  return element("div", "doc signature", element("pre", "title", name, "(", ...labels, ")"), doc ? prose(doc) : "");
}

/** The signature appears on `(` and `,`, and follows the typing until the call ends or the cursor moves. */
async function followCall({ view, state, transactions, focusChanged }: ViewUpdate): Promise<void> {
  const shown = state.field(signatureField) !== null;
  if (focusChanged && shown) return view.dispatch({ effects: setSignature.of(null) });
  if (!transactions.some((t) => t.isUserEvent("input.type") || t.isUserEvent("delete"))) return;
  const { head } = state.selection.main;
  if (!shown && !/[(,]/.test(state.sliceDoc(head - 1, head))) return;
  const signature = await request("signature", at(state, head)).catch(() => null);
  if (view.state.doc === state.doc) view.dispatch({ effects: setSignature.of(signature) });
}

function closeSignature(view: EditorView): boolean {
  if (!view.state.field(signatureField) || completionStatus(view.state)) return false;
  view.dispatch({ effects: setSignature.of(null) });
  return true;
}

/** Enter after a whole word starts a new line, rather than accept a completion that would change nothing. */
function closeIfTyped(view: EditorView): boolean {
  const { state } = view;
  const { head } = state.selection.main;
  const typed = /[\p{ID_Continue}$@#:]+$/u.exec(state.sliceDoc(state.doc.lineAt(head).from, head))?.[0];
  const insert = selectedCompletion(state)?.apply;
  if (typeof insert === "string" && (typed === insert || typed?.endsWith(`:${insert}`))) closeCompletion(view);
  return false;
}

export const help: Extension = [
  Prec.highest(keymap.of([{ key: "Enter", run: closeIfTyped }])),
  autocompletion({ override: [complete], icons: false }),
  hoverTooltip(hover, { hideOnChange: true, hoverTime: 400 }),
  signatureField,
  EditorView.updateListener.of(followCall),
  keymap.of([{ key: "Escape", run: closeSignature }]),
];
