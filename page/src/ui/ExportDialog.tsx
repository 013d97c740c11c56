/** The dialog that chooses what to export, and shows the export's progress. */
import { signal, useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { cancelExport, exportStatus, startExport } from "../exports";
import { dialog } from "../layout";
import type { ExportStatus, Piece } from "../protocol";
import { hello, inputLog, sentence, stem } from "../store";
import { clock, frame, span } from "../transport";
import { Dialog, Prose } from "./controls";
import { StaleStage } from "./StageStatus";

const NOTES: Record<string, string> = {
  ".mp4": "H.264 video that plays everywhere",
  ".webm": "VP9 video for the web",
  ".mov": "ProRes video for editing",
  ".gif": "A silent loop in 256 colours",
  ".webp": "A silent loop in full colour",
  ".png": "The current frame",
  ".svg": "The current frame, as vectors",
  ".wav": "The sound alone",
  ".srt": "Subtitles for what is said",
  ".vtt": "Subtitles for what is said, for the web",
  ".html": "One web page that plays the piece live",
  "/": "A folder for a website, with a player that other pages can embed",
  ".json": "Animated vectors for apps and pages",
  ".lottie": "Animated vectors for apps and pages, zipped",
};
const SCALES = [0.5, 1, 1.5, 2, 3];

const chosenFormat = signal(0);
const scale = signal(1);
const transparent = signal(false);
const chosenName = signal<string | null>(null);

/** Rounds a half to the even neighbour, as the exporter does. */
function pixels(length: number): number {
  return Math.max(1, length % 1 === 0.5 ? 2 * Math.round(length / 2) : Math.round(length));
}

export function ExportDialog({ piece }: { piece: Piece }) {
  const { formats } = hello.value!;
  const { suffix, alpha, still, max_fps, pictures } = formats[chosenFormat.value]!;
  const typedName = chosenName.value ?? stem.value;
  const formatOf = (name: string) => formats.findIndex((format) => name.toLowerCase().endsWith(format.suffix));
  const hasSuffix = formatOf(typedName) === chosenFormat.value;
  const length = piece.ends || span.peek() === piece.frames ? piece.duration : span.peek() / piece.fps;
  const typedLength = useSignal<string | null>(null);
  const inputChoice = useSignal<boolean | null>(null);
  // A still is of what the stage shows, but a video takes only input that was recorded for it.
  const withInput = inputChoice.value ?? (still || clock.value.input !== "live");
  const status = exportStatus.value;
  const isRunning = status?.phase === "running";
  const startButton = useRef<HTMLButtonElement>(null);

  /** A name that ends in a format's suffix chooses that format. */
  function rename(name: string): void {
    chosenName.value = name;
    if (formatOf(name) >= 0) chosenFormat.value = formatOf(name);
  }

  function choose(format: number): void {
    if (hasSuffix) chosenName.value = typedName.slice(0, -suffix.length);
    chosenFormat.value = format;
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (isRunning) return;
    startButton.current!.focus(); // The fields are about to be disabled, which would drop the focus.
    const time = still
      ? { duration: piece.duration, at: frame.value / piece.fps }
      : { duration: Number(typedLength.value ?? length) };
    startExport({
      name: hasSuffix ? typedName : typedName + suffix,
      with_input: withInput,
      options: { scale: scale.value, transparent: alpha && transparent.value, ...time },
    });
  }

  function cancel(): void {
    startButton.current!.focus();
    cancelExport();
  }

  return (
    <Dialog title="Export" onClose={() => (dialog.value = null)}>
      <form class="export" onSubmit={submit}>
        <fieldset disabled={isRunning}>
          <div class="segments" role="radiogroup" aria-label="Format">
            {formats.map((format, index) => (
              <label>
                <input
                  type="radio"
                  name="format"
                  checked={index === chosenFormat.value}
                  onChange={() => choose(index)}
                />
                {format.name}
              </label>
            ))}
          </div>
          <p class="note">
            {NOTES[suffix]}
            {max_fps && piece.fps > max_fps && `, at ${max_fps} frames a second, the most that it holds`}
          </p>
          <label class="field">
            <span>Name</span>
            <input type="text" required value={typedName} onInput={(e) => rename(e.currentTarget.value)} />
            <span class="unit">{!hasSuffix && suffix}</span>
          </label>
          <label class="field">
            <span>Size</span>
            <select
              disabled={!pictures}
              value={scale.value}
              onChange={(e) => (scale.value = Number(e.currentTarget.value))}
            >
              {SCALES.map((k) => (
                <option value={k}>
                  {pixels(piece.width * k)} × {pixels(piece.height * k)}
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
              value={typedLength.value ?? +length.toFixed(3)}
              onInput={(e) => (typedLength.value = e.currentTarget.value)}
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
        {piece.stale === "edit" && <StaleStage />}
        <footer>
          <div role="status">{status && <Status status={status} />}</div>
          {isRunning && (
            <button type="button" onClick={cancel}>
              Cancel
            </button>
          )}
          {/* This button stays in place and keeps the focus, so that a second press cannot land on Cancel. */}
          <button ref={startButton} class="primary" aria-disabled={isRunning} autofocus>
            Export
          </button>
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
