/** Chooses what to export, and follows the export. Closing the dialog leaves it running. */
import { signal, useSignal } from "@preact/signals";
import { request } from "../connection";
import { dialog } from "../layout";
import type { ExportStatus, Piece } from "../protocol";
import { exportStatus, inputLog, notifyFailure, sentence, stem } from "../store";
import { clock, frame, span } from "../transport";
import { Dialog, Prose } from "./controls";

const FORMATS = {
  mp4: { label: "MP4", note: "H.264 video that plays everywhere", alpha: false, still: false },
  webm: { label: "WebM", note: "VP9 video for the web", alpha: true, still: false },
  mov: { label: "MOV", note: "ProRes video for editing", alpha: true, still: false },
  gif: { label: "GIF", note: "A silent loop in 256 colours", alpha: false, still: false },
  webp: { label: "WebP", note: "A silent loop in full colour", alpha: true, still: false },
  png: { label: "PNG", note: "The current frame", alpha: true, still: true },
  svg: { label: "SVG", note: "The current frame, as vectors", alpha: true, still: true },
};
type Format = keyof typeof FORMATS;
const SCALES = [0.5, 1, 1.5, 2, 3];

const format = signal<Format>("mp4");
const scale = signal(1);
const transparent = signal(false);
const chosenName = signal<string | null>(null);

export function ExportDialog({ piece }: { piece: Piece }) {
  const { note, alpha, still } = FORMATS[format.value];
  const name = `${chosenName.value ?? stem.value}.${format.value}`;
  const seconds = useSignal(span.peek() === piece.frames ? piece.duration : span.peek() / piece.fps);
  const withInput = useSignal(clock.peek().input !== "live");
  const taken = useSignal<string | null>(null);
  const status = exportStatus.value;

  async function start(): Promise<void> {
    exportStatus.value = null;
    const outcome = await request("export", {
      name,
      replace: taken.value === name,
      with_input: withInput.value,
      options: {
        scale: scale.value,
        transparent: alpha && transparent.value,
        ...(still ? { at: frame.value / piece.fps } : { duration: seconds.value }),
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
            {(Object.keys(FORMATS) as Format[]).map((key) => (
              <label>
                <input
                  type="radio"
                  name="format"
                  checked={key === format.value}
                  onChange={() => (format.value = key)}
                />
                {FORMATS[key].label}
              </label>
            ))}
          </div>
          <p class="note">{note}</p>
          <label class="field">
            <span>Name</span>
            <input
              type="text"
              required
              value={chosenName.value ?? stem.value}
              onInput={(e) => (chosenName.value = e.currentTarget.value)}
            />
            <span class="unit">.{format.value}</span>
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
                checked={withInput.value}
                onChange={(e) => (withInput.value = e.currentTarget.checked)}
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
