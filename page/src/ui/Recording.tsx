/** The input panel: record a take, save it beside the script, or replay one that was saved. */
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { inputLog, stem } from "../store";
import {
  discardTake,
  listRecordings,
  recordings,
  replaySaved,
  saveTake,
  takeIsUnsaved,
  toggleRecording,
} from "../takes";
import { clock } from "../transport";

const SUFFIX = ".jsonl";

export function Recording() {
  const { input } = clock.value;
  const count = inputLog.value.filter(({ type }) => type !== "end").length;
  const events = `${count} ${count === 1 ? "event" : "events"}`;
  useEffect(listRecordings, []);

  const status = {
    live: "The stage is live. Record a take to replay and export it.",
    recording: `Recording: ${events} so far.`,
    replay: `Replaying a take of ${events}. It is ${takeIsUnsaved.value ? "not saved" : "saved"}.`,
  };
  return (
    <div class="recording">
      <p>{status[input]}</p>
      <div class="row">
        <button onClick={toggleRecording}>
          {input === "recording" ? "Stop" : input === "replay" ? "Record again" : "Record"}
        </button>
        {input === "replay" && <button onClick={discardTake}>Discard</button>}
        {recordings.value.length > 0 && (
          <select
            aria-label="Replay a saved recording"
            value=""
            onChange={({ currentTarget }) => {
              replaySaved(currentTarget.value);
              currentTarget.value = "";
            }}
          >
            <option value="" disabled>
              Replay…
            </option>
            {recordings.value.map((name) => (
              <option value={name}>{name}</option>
            ))}
          </select>
        )}
        {count > 0 && input !== "recording" && <SaveTakeForm />}
      </div>
    </div>
  );
}

export function SaveTakeForm({ onSaved }: { onSaved?(): void }) {
  const name = useSignal(stem.value + SUFFIX);

  function submit(event: Event): void {
    event.preventDefault();
    saveTake(name.value.toLowerCase().endsWith(SUFFIX) ? name.value : name.value + SUFFIX, onSaved);
  }

  return (
    <form class="save-take" onSubmit={submit}>
      <input
        type="text"
        required
        aria-label="Name of the recording"
        value={name.value}
        onInput={(e) => (name.value = e.currentTarget.value)}
      />
      <button>Save recording</button>
    </form>
  );
}
