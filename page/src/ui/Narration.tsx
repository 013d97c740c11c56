/** The panel that lists what a film says, and the dialog in which each line is read into the microphone. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { goTo } from "../editor/editor";
import { failure, recorder, saveVoiceTake, speaking, startSpeaking, stopSpeaking, unsavedTakes } from "../narration";
import { firstFrame, speeches } from "../timeline/film";
import { seek, timecode } from "../transport";
import { Dialog, Prose } from "./controls";

const METER_MS = 50;
const QUIETEST_DB = -60;

export function Narration() {
  if (speeches.value.length === 0)
    return (
      <p class="empty">
        <Prose text={'Write `say("…")` in a timeline, and record it here.'} />
      </p>
    );
  return (
    <ol class="speeches">
      {speeches.value.map((beat) => (
        <li class={beat.voice}>
          <span>{timecode(firstFrame(beat.start))}</span>
          <p onClick={() => (seek(firstFrame(beat.start)), goTo(beat.place))}>{beat.name}</p>
          {beat.voice !== "file" && (
            <button onClick={() => (speaking.value = beat)}>{beat.voice === "silent" ? "Record…" : "Retake…"}</button>
          )}
        </li>
      ))}
    </ol>
  );
}

export function NarrationDialog({ words }: { words: string }) {
  const index = speeches.value.findIndex(({ name }) => name === words);
  const isRecorded = speeches.value[index]?.voice === "recorded";
  const next = speeches.value.slice(index + 1).find(({ name, voice }) => voice !== "file" && name !== words);
  const isRecording = recorder.value !== null;
  const advice = isRecorded ? "This is recorded. A new take keeps the old one in `narration/earlier`." : "";
  return (
    <Dialog title="Record narration" onClose={() => (stopSpeaking(), (speaking.value = null))}>
      <div class="narration">
        <blockquote>{words}</blockquote>
        <footer>
          <div role="status" class={failure.value ? "failure" : ""}>
            {isRecording ? <Level /> : <Prose text={failure.value || advice} />}
          </div>
          {next && (
            <button disabled={isRecording} onClick={() => (speaking.value = next)}>
              Next line
            </button>
          )}
          <button class="primary" autofocus onClick={() => (isRecording ? stopSpeaking() : startSpeaking(words))}>
            {isRecording ? "Stop and save" : "Record"}
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

function Level() {
  const decibels = useSignal(QUIETEST_DB);
  useSignalEffect(() => {
    if (!recorder.value) return;
    const context = new AudioContext();
    const analyser = context.createAnalyser();
    const samples = new Float32Array(analyser.fftSize);
    context.createMediaStreamSource(recorder.value.stream).connect(analyser);
    const timer = setInterval(() => {
      analyser.getFloatTimeDomainData(samples);
      decibels.value = Math.max(QUIETEST_DB, 20 * Math.log10(Math.max(...samples.map(Math.abs))));
    }, METER_MS);
    return () => (clearInterval(timer), void context.close());
  });
  return <meter aria-label="Level" min={QUIETEST_DB} max={0} high={-2} optimum={-12} value={decibels.value} />;
}

/** A take that could not be saved stays in the page until it can be, or until the browser has downloaded it. */
export function UnsavedVoiceTakes() {
  if (!failure.value) return null;
  return unsavedTakes.value.map((take) => {
    const download = () => {
      const link = { href: URL.createObjectURL(take.sound), download: `take${take.suffix}` };
      Object.assign(document.createElement("a"), link).click();
    };
    return (
      <div class="banner" role="alert">
        <p>A recording is not saved. {failure.value}.</p>
        <button onClick={() => saveVoiceTake(take)}>Try again</button>
        <button onClick={download}>Download it</button>
      </div>
    );
  });
}
