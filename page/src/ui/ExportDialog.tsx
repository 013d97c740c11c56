/** Chooses what to export, and follows the export. Closing the dialog leaves it running. */
import { effect, signal, useSignal } from "@preact/signals";
import { request } from "../connection";
import { dialog } from "../layout";
import type { ExportStatus, Piece } from "../protocol";
import { exportStatus, hello, inputLog, notice, notifyFailure, sentence, stem } from "../store";
import { clock, frame, span } from "../transport";
import { Dialog, Prose } from "./controls";

const NOTES: Record<string, string> = {
  ".mp4": "H.264 video that plays everywhere",
  ".webm": "VP9 video for the web",
  ".mov": "ProRes video for editing",
  ".gif": "A silent loop in 256 colours",
  ".webp": "A silent loop in full colour",
  ".png": "The current frame",
  ".svg": "The current frame, as vectors",
};
const SCALES = [0.5, 1, 1.5, 2, 3];

const chosenFormat = signal(0);
const scale = signal(1);
const transparent = signal(false);
const chosenName = signal<string | null>(null);

// With the dialog closed, nothing else would tell how an export ended.
let wasRunning = false;
effect(() => {
  const status = exportStatus.value;
  if (wasRunning && dialog.peek() !== "export") {
    if (status?.phase === "done") notice.value = `Saved ${status.name}`;
    if (status?.phase === "failed") notice.value = `Could not export ${status.name}: ${status.message}`;
  }
  wasRunning = status?.phase === "running";
});

export function ExportDialog({ piece }: { piece: Piece }) {
  const { formats } = hello.value!;
  const { suffix, alpha, still } = formats[chosenFormat.value]!;
  const name = (chosenName.value ?? stem.value) + suffix;
  const seconds = useSignal(piece.ends || span.peek() === piece.frames ? piece.duration : span.peek() / piece.fps);
  const inputChoice = useSignal<boolean | null>(null);
  // A still is of what the stage shows, but a video takes only input that was recorded for it.
  const withInput = inputChoice.value ?? (still || clock.value.input !== "live");
  const taken = useSignal<string | null>(null);
  const status = exportStatus.value;

  async function start(): Promise<void> {
    exportStatus.value = null;
    const outcome = await request("export", {
      name,
      replace: taken.value === name,
      with_input: withInput,
      options: {
        scale: scale.value,
        transparent: alpha && transparent.value,
        ...(still ? { duration: piece.duration, at: frame.value / piece.fps } : { duration: seconds.value }),
      },
    });
    taken.value = outcome === "exists" ? name : null;
  }

  function submit(event: Event): void {
    event.preventDefault();
    start().catch(({ message }) => (exportStatus.value = { phase: "failed", name, message }));
  }

  return (
    <Dialog title="Export" onClose={() => (dialog.value = null)}>
      <form class="export" onSubmit={submit}>
        <fieldset disabled={status?.phase === "running"}>
          <div class="segments" role="radiogroup" aria-label="Format">
            {formats.map((format, index) => (
              <label>
                <input
                  type="radio"
                  name="format"
                  checked={index === chosenFormat.value}
                  onChange={() => (chosenFormat.value = index)}
                />
                {format.name}
              </label>
            ))}
          </div>
          <p class="note">{NOTES[suffix]}</p>
          <label class="field">
            <span>Name</span>
            <input
              type="text"
              required
              value={chosenName.value ?? stem.value}
              onInput={(e) => (chosenName.value = e.currentTarget.value)}
            />
            <span class="unit">{suffix}</span>
          </label>
          <label class="field">
            <span>Size</span>
            <select value={scale.value} onChange={(e) => (scale.value = Number(e.currentTarget.value))}>
              {SCALES.map((k) => (
                <option value={k}>
                  {Math.round(piece.width * k)} × {Math.round(piece.height * k)}
                </option>
              ))}
            </select>
          </label>
          <label class="field">
            <span>Length</span>
            <input
              type="number"
              required
              min={0.001}
              step="any"
              disabled={still}
              value={+seconds.value.toFixed(3)}
              onChange={(e) => (seconds.value = e.currentTarget.valueAsNumber)}
            />
            <span class="unit">seconds</span>
          </label>
          <label class="field">
            <span>Transparent</span>
            <input
              type="checkbox"
              role="switch"
              disabled={!alpha}
              checked={alpha && transparent.value}
              onChange={(e) => (transparent.value = e.currentTarget.checked)}
            />
          </label>
          {inputLog.value.length > 0 && (
            <label class="field">
              <span>With input</span>
              <input
                type="checkbox"
                role="switch"
                checked={withInput}
                onChange={(e) => (inputChoice.value = e.currentTarget.checked)}
              />
            </label>
          )}
        </fieldset>
        <footer>
          <div role="status">
            {taken.value === name ? `${name} exists already.` : status && <Status status={status} />}
          </div>
          {status?.phase === "running" ? (
            <button key="cancel" type="button" onClick={() => request("cancel_export", {}).catch(notifyFailure)}>
              Cancel
            </button>
          ) : (
            <button key="start" class="primary" autofocus>
              {taken.value === name ? "Replace it" : "Export"}
            </button>
          )}
        </footer>
      </form>
    </Dialog>
  );
}

function Status({ status }: { status: ExportStatus }) {
  switch (status.phase) {
    case "running":
      if (status.total === 0)
        return (
          <>
            <progress /> Starting…
          </>
        );
      return (
        <>
          <progress value={status.done} max={status.total} /> {status.done} of {status.total}
        </>
      );
    case "done":
      return (
        <p>
          Saved <code>{status.path}</code>
          {status.warnings.map((warning) => (
            <small>
              <Prose text={warning} />
            </small>
          ))}
        </p>
      );
    case "failed":
      return (
        <p class="failure">
          <Prose text={sentence(status.message)} />
        </p>
      );
    case "cancelled":
      return <p>Cancelled. Nothing was written.</p>;
  }
}
