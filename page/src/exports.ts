/** Starts exports and follows them. An export goes on while its dialog is closed. */
import { effect, signal } from "@preact/signals";
import { askToReplace, confirmations } from "./confirmation";
import { link, on, request } from "./connection";
import { dialog } from "./layout";
import type { ExportRequest, ExportStatus } from "./protocol";
import { notice, notifyFailure, piece, sentence } from "./store";

export const exportStatus = signal<ExportStatus | null>(null);

on("export", (status) => {
  // With the dialog closed, nothing else would tell how an export ended.
  if (exportStatus.value?.phase === "running" && dialog.value !== "export") {
    if (status.phase === "done") notice.value = [`Saved ${status.name}`, ...status.warnings.map(sentence)].join(". ");
    if (status.phase === "failed") notice.value = `Could not export ${status.name}: ${status.message}`;
  }
  exportStatus.value = status;
});

// A page without a connection knows nothing of the export. The server sends the status again when it is back.
effect(() => void (link.value !== "open" && (exportStatus.value = null)));

/** The dialog opens now or not at all, so that it never appears later in the middle of typing. */
export function openExportDialog(): void {
  if (!piece.value) notice.value = "There is nothing to export until the script runs.";
  else if (confirmations.value.length === 0) dialog.value = "export";
}

export function startExport(job: Omit<ExportRequest, "replace">, replace = false): void {
  const { name } = job;
  exportStatus.value = { phase: "running", name, done: 0, total: 0 };
  request("export", { ...job, replace }).then(
    (outcome) => {
      if (outcome === "written") return;
      exportStatus.value = null;
      askToReplace(name, () => startExport(job, true));
    },
    ({ message }) => (exportStatus.value = { phase: "failed", name, message }),
  );
}

export function cancelExport(): void {
  request("cancel_export", {}).catch(notifyFailure);
}
