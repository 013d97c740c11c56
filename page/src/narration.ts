/** Records a `say` from the microphone. A take is saved as soon as it ends, however it ends. */
import { signal } from "@preact/signals";
import { post } from "./connection";
import type { Beat } from "./protocol";
import { notice, sentence } from "./store";
import { play } from "./transport";

/** A voice is wanted as it is, and not as a call would filter it. */
const MICROPHONE = { channelCount: 1, echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const BITS_PER_SECOND = 160_000;
const SUFFIXES = { "audio/webm": ".webm", "audio/ogg": ".ogg", "audio/mp4": ".m4a" };

export interface VoiceTake {
  words: string;
  suffix: string;
  sound: Blob;
}

/** The `say` whose dialog is open. */
export const speaking = signal<Beat | null>(null);
export const recorder = signal<MediaRecorder | null>(null);
/** The takes that no file holds yet. */
export const unsavedTakes = signal<VoiceTake[]>([]);
export const failure = signal("");

export async function startSpeaking(words: string): Promise<void> {
  play(false);
  failure.value = "";
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: MICROPHONE });
    const release = () => stream.getTracks().forEach((track) => track.stop());
    if (speaking.value?.name !== words || recorder.value) return release();
    const [mimeType, suffix] = Object.entries(SUFFIXES).find(([type]) => MediaRecorder.isTypeSupported(type))!;
    const started = new MediaRecorder(stream, { mimeType, audioBitsPerSecond: BITS_PER_SECOND });
    started.ondataavailable = ({ data }) => {
      release();
      recorder.value = null;
      if (data.size > 0) saveVoiceTake({ words, suffix, sound: data });
    };
    started.start();
    recorder.value = started;
  } catch (error) {
    failure.value = `The microphone cannot be used: ${(error as Error).message}`;
  }
}

export function stopSpeaking(): void {
  if (recorder.value?.state === "recording") recorder.value.stop();
}

export async function saveVoiceTake(take: VoiceTake): Promise<void> {
  const others = () => unsavedTakes.value.filter((each) => each !== take);
  unsavedTakes.value = [...others(), take];
  failure.value = "";
  try {
    notice.value = `Saved ${await post("narration", { words: take.words, suffix: take.suffix }, take.sound)}`;
    unsavedTakes.value = others();
  } catch (error) {
    failure.value = sentence((error as Error).message);
  }
}

addEventListener("beforeunload", (event) => {
  if (recorder.value || unsavedTakes.value.length > 0) event.preventDefault();
});
