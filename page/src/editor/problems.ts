/** Underlines the compiler's errors and remarks, asked for as the text changes, and the error that stopped the script. */
import { linter, type Diagnostic } from "@codemirror/lint";
import { StateEffect, type Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { computed, effect } from "@preact/signals";
import { request } from "../connection";
import { active, drafts, revision, script } from "../draft";
import type { Finding } from "../protocol";
import { runProblems } from "../store";
import { toUnits } from "./offsets";
import { element, prose } from "./prose";

const TYPING_PAUSE_MS = 200;

const rerun = StateEffect.define();
const lastProblem = computed(() => runProblems.value?.problem ?? null);

async function findProblems(text: string): Promise<Diagnostic[]> {
  const isCurrent = runProblems.value?.revision === revision.value;
  const draft = active.value;
  const running = isCurrent && draft === script.value ? lastProblem.value : null;
  // The server reads imports from their files, so it would not know what an unsaved one declares.
  const isKnown = draft.editable && drafts.value.slice(1).every((each) => each === draft || !each.unsaved.value);
  const found = isKnown ? await request("diagnostics", { file: draft.name, text }).catch(() => []) : [];
  const compiles = found.every(({ severity }) => severity === "warning");
  return (compiles && running ? [running, ...found] : found).flatMap((finding) => diagnostic(finding, text));
}

function diagnostic({ span, message, hint, elsewhere, severity = "error" }: Finding, text: string): Diagnostic[] {
  if (!span) return [];
  const renderMessage = () =>
    element(
      "div",
      "doc",
      prose(elsewhere ? `${elsewhere}: ${message}` : message),
      ...(hint ? [prose(hint, "hint")] : []),
    );
  return [{ from: toUnits(text, span[0]), to: toUnits(text, span[1]), severity, message, renderMessage }];
}

export const problems: Extension = [
  linter((view) => findProblems(view.state.doc.toString()), {
    delay: TYPING_PAUSE_MS,
    needsRefresh: ({ transactions }) => transactions.some(({ effects }) => effects.some((e) => e.is(rerun))),
  }),
  ViewPlugin.define((view) => ({
    destroy: effect(() => {
      void lastProblem.value;
      queueMicrotask(() => view.dispatch({ effects: rerun.of(null) }));
    }),
  })),
];
