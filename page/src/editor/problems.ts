/** Underlines the compiler's errors and remarks, asked for as the text changes, and the error that stopped the script. */
import { linter, type Diagnostic } from "@codemirror/lint";
import { StateEffect, type Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { computed, effect } from "@preact/signals";
import { request } from "../connection";
import { revision } from "../draft";
import type { Finding } from "../protocol";
import { runProblems } from "../store";
import { toUnits } from "./offsets";
import { element, prose } from "./prose";

const TYPING_PAUSE_MS = 200;

const rerun = StateEffect.define();
const lastProblem = computed(() => runProblems.value?.problem ?? null);

async function findProblems(text: string): Promise<Diagnostic[]> {
  const isCurrent = runProblems.value?.revision === revision.value;
  const running = isCurrent ? lastProblem.value : null;
  const found = await request("diagnostics", { text }).catch(() => []);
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
