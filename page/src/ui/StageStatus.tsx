/** Says why the stage is not simply showing the piece at the playhead, and offers what can be done about it. */
import { piece } from "../store";
import { clock, frame, play, replay, seek, stalled, target, timecode } from "../transport";

export function StageStatus() {
  return (
    <div class="stage-status" role="status">
      <Status />
    </div>
  );
}

/** Each message has a key of its own, so that its fade-in starts afresh and a brief one is never seen. */
function Status() {
  if (stalled.value) return <p key="stalled">Waiting for the script…</p>;
  if (target.value !== null) {
    return (
      <p key="seeking">
        Seeking to {timecode(target.value)}…<button onClick={() => (play(false), seek(frame.value))}>Stop here</button>
      </p>
    );
  }
  if (piece.value?.stale) return <StaleStage key="stale" />;
  if (clock.value.input_ahead) return <p key="ahead">Earlier input lies ahead. Click the stage to take over.</p>;
  return null;
}

export function StaleStage() {
  const reasons = {
    edit: "The stage carries on from before a change, so an export may differ.",
    size: "The picture is scaled from its earlier size.",
  };
  return (
    <p class="stale">
      {reasons[piece.value!.stale!]}
      <button type="button" title="Play the piece again up to this frame, as an export does" onClick={replay}>
        Replay
      </button>
    </p>
  );
}
