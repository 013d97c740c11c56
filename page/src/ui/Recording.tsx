/** The input panel: record a take, save it beside the script, or replay one that was saved. */
import { signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { request, send } from "../connection";
import { inputLog, notice, notifyFailure, stem } from "../store";
import { replaySaved, threat, toggleRecording } from "../takes";
import { clock } from "../transport";
import { Dialog } from "./controls";

const saved = signal<string[]>([]);
const refresh = () => request("recordings", {}).then((names) => (saved.value = names), notifyFailure);

export function Recording() {
  const { input } = clock.value;
  const count = inputLog.value.length;
  const events = `${count} ${count === 1 ? "event" : "events"}`;
  useEffect(() => void refresh(), []);

  const status = {
    live: "The stage is live. Record to keep a take, which replays on every pass and can be exported.",
    recording: `Recording: ${events} so far.`,
    replay: `Replaying a take of ${events}. Discard it to make the stage live again.`,
  };
  return (
    <div class="recording">
      <p>{status[input]}</p>
      <div class="row">
        <button onClick={toggleRecording}>
          {input === "recording" ? "Stop" : input === "replay" ? "Record again" : "Record"}
        </button>
        {input === "replay" && <button onClick={() => send("discard_input", {})}>Discard</button>}
        {saved.value.length > 0 && (
          <select
            aria-label="Replay a saved recording"
            value=""
            onChange={({ currentTarget }) => {
              replaySaved(currentTarget.value);
              currentTarget.value = "";
            }}
          >
            <option value="" disabled>
              Replay a saved one…
            </option>
            {saved.value.map((name) => (
              <option value={name}>{name}</option>
            ))}
          </select>
        )}
        {count > 0 && input !== "recording" && <SaveForm />}
      </div>
    </div>
  );
}

export function UnsavedTakeDialog({ verb, go }: { verb: string; go(): void }) {
  const close = () => (threat.value = null);
  const proceed = () => (close(), go());
  return (
    <Dialog title="This take is not saved" onClose={close}>
      <div class="recording">
        <p>It will be lost if you {verb} now.</p>
        <SaveForm onSaved={proceed} />
        <div class="row">
          <button autofocus onClick={close}>
            Keep it
          </button>
          <button onClick={proceed}>Discard and {verb}</button>
        </div>
      </div>
    </Dialog>
  );
}

function SaveForm({ onSaved }: { onSaved?(): void }) {
  const name = useSignal(`${stem.value}.jsonl`);
  const taken = useSignal<string | null>(null);
  const replace = taken.value === name.value;

  async function save(): Promise<void> {
    const outcome = await request("save_recording", { name: name.value, replace });
    taken.value = outcome === "exists" ? name.value : null;
    notice.value = outcome === "exists" ? `${name.value} exists already` : `Saved ${name.value}`;
    refresh();
    if (outcome === "written") onSaved?.();
  }

  return (
    <form class="row" onSubmit={(event) => (event.preventDefault(), save().catch(notifyFailure))}>
      <input
        type="text"
        aria-label="Name of the recording"
        value={name.value}
        onInput={(e) => (name.value = e.currentTarget.value)}
      />
      <button>{replace ? "Replace it" : "Save recording"}</button>
    </form>
  );
}
