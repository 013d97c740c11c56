/** Plays the soundtrack in step with the clock, and the sounds that handlers and timers start. */
import { fromBase64 } from "./packs";
import type { Clip } from "./protocol";
import type { Transport } from "./transport";

/** Less drift than the first is left alone, and more than the second is skipped. Between them the sound is hurried. */
const [LEAST_DRIFT, MOST_DRIFT] = [0.02, 0.25];
const HURRY = 0.04;

export class Sound {
  private readonly audio = new Audio();
  private readonly samples = new Map<string, Promise<AudioBuffer>>();
  private speakers: AudioContext | null = null;
  /** Browsers keep a page silent until the viewer has pressed something. */
  private isBlocked = false;

  constructor(
    private readonly transport: Transport,
    private readonly onChange: () => void,
  ) {
    const { sound, samples } = transport.piece;
    if (sound)
      void fromBase64(sound).then(
        (bytes) => (this.audio.src = URL.createObjectURL(new Blob([bytes], { type: "audio/webm" }))),
      );
    for (const [file, sample] of Object.entries(samples)) {
      const decoder = new OfflineAudioContext(2, 1, 48000);
      this.samples.set(
        file,
        fromBase64(sample).then((bytes) => decoder.decodeAudioData(bytes.buffer)),
      );
    }
  }

  get isSilent(): boolean {
    return this.audio.muted || this.isBlocked;
  }

  /** This and `unblock` are called in answer to a press, which is when a browser allows sound to start. */
  toggle(): void {
    this.audio.muted = !this.isSilent;
    this.unblock();
  }

  unblock(): void {
    this.isBlocked = false;
    if (this.audio.muted) this.silenceClips();
    else if (this.samples.size) void (this.speakers ??= new AudioContext()).resume();
    this.onChange();
  }

  async start({ file, length, offset, gain, fade_in, fade_out }: Clip): Promise<void> {
    const buffer = await this.samples.get(file);
    if (!buffer || this.isSilent || navigator.userActivation?.hasBeenActive === false) return;
    const speakers = (this.speakers ??= new AudioContext());
    const [source, fader] = [new AudioBufferSourceNode(speakers, { buffer }), new GainNode(speakers)];
    const [now, level] = [speakers.currentTime, 10 ** (gain / 20)];
    fader.gain.setValueAtTime(fade_in ? 0 : level, now).linearRampToValueAtTime(level, now + fade_in);
    if (fade_out)
      fader.gain
        .setValueAtTime(level, now + Math.max(length - fade_out, fade_in))
        .linearRampToValueAtTime(0, now + length);
    source.connect(fader).connect(speakers.destination);
    source.start(now, offset, length);
  }

  private silenceClips(): void {
    void this.speakers?.close();
    this.speakers = null;
  }

  update(): void {
    const { audio, transport } = this;
    if (!transport.running || this.isBlocked || !audio.src) return audio.pause();
    if (audio.seeking || transport.clock >= audio.duration) return;
    const drift = transport.clock - audio.currentTime;
    if (Math.abs(drift) > (audio.paused ? LEAST_DRIFT : MOST_DRIFT)) audio.currentTime = transport.clock;
    else audio.playbackRate = Math.abs(drift) < LEAST_DRIFT ? 1 : 1 + HURRY * Math.sign(drift);
    if (!audio.paused) return;
    audio.play().catch((error: Error) => {
      this.isBlocked = error.name !== "AbortError";
      this.onChange();
    });
  }

  stop(): void {
    this.silenceClips();
    this.audio.pause();
    URL.revokeObjectURL(this.audio.src);
  }
}
