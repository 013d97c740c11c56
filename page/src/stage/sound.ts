/** Plays the soundtrack in step with the clock. */
import { computed, effect, signal } from "@preact/signals";
import { on, request } from "../connection";
import type { Requests } from "../protocol";
import { notifyFailure, piece, preference } from "../store";
import { clock, running, seconds } from "../transport";

const DRIFT_SECONDS = 0.03;
const DRIFT_CHECK_MS = 250;
/** Each keystroke in a timeline may change the mix, which the server would otherwise make anew. */
const REMIX_DELAY_MS = 300;
const MOST_STARTED_SOUNDS = 100;

export const muted = preference("muted", false);
export const waveform = signal<Requests["waveform"][1] | null>(null);
/** Browsers keep a page silent until the user has pressed something. */
export const blocked = signal(false);

export const silent = computed(() => muted.value || blocked.value);

export function toggleSound(): void {
  muted.value = !silent.value;
}

const track = computed(() => piece.value?.audio ?? null);
const samples = signal<AudioBuffer | null>(null);
let speakers: AudioContext | undefined;

effect(() => {
  waveform.value = samples.value = null;
  if (track.value === null) return;
  const abort = new AbortController();
  const start = () => load(abort.signal).catch((error) => abort.signal.aborted || notifyFailure(error));
  const timer = setTimeout(start, speakers ? REMIX_DELAY_MS : 0);
  return () => {
    clearTimeout(timer);
    abort.abort();
  };
});

async function load(signal: AbortSignal): Promise<void> {
  const peaks = await request("waveform", {});
  const decoded = await download("sound", signal);
  signal.throwIfAborted();
  waveform.value = peaks;
  samples.value = decoded;
}

async function download(address: string, signal: AbortSignal | null = null): Promise<AudioBuffer> {
  const response = await fetch(address, { signal });
  return (speakers ??= openSpeakers()).decodeAudioData(await response.arrayBuffer());
}

const startedSounds = new Map<string, Promise<AudioBuffer>>();

async function playStarted(name: string): Promise<void> {
  if (startedSounds.size > MOST_STARTED_SOUNDS) startedSounds.clear();
  if (!startedSounds.has(name)) startedSounds.set(name, download(`sound?name=${name}`));
  const buffer = await startedSounds.get(name)!;
  if (!speakers || !running.value || silent.value) return;
  const source = new AudioBufferSourceNode(speakers, { buffer });
  source.connect(speakers.destination);
  source.start();
  source.onended = effect(() => {
    if (!running.value || silent.value) source.stop();
  });
}

on("sound", ({ name }) => muted.value || playStarted(name).catch(notifyFailure));

function openSpeakers(): AudioContext {
  const context = new AudioContext();
  context.onstatechange = () => (blocked.value = context.state !== "running");
  blocked.value = context.state !== "running";
  for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => context.resume());
  return context;
}

effect(() => {
  const buffer = samples.value;
  const context = speakers;
  if (!buffer || !context || !running.value || silent.value) return;
  void clock.value; // Every jump of the clock starts the sound afresh.

  let source: AudioBufferSourceNode | undefined;
  let lead = Infinity;
  // The sound card has a clock of its own, which drifts from the worker's.
  const keepInStep = () => {
    const due = seconds() + (context.outputLatency || 0);
    if (Math.abs(context.currentTime + lead - due) < DRIFT_SECONDS) return;
    source?.stop();
    source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(0, due);
    lead = due - context.currentTime;
  };
  keepInStep();
  const timer = setInterval(keepInStep, DRIFT_CHECK_MS);
  return () => {
    clearInterval(timer);
    source?.stop();
  };
});
