/** Plays the soundtrack in step with the clock. */
import { fromBase64 } from "./packs";
import type { Transport } from "./transport";

/** Less drift than the first is left alone, and more than the second is skipped. Between them the sound is hurried. */
const [LEAST_DRIFT, MOST_DRIFT] = [0.02, 0.25];
const HURRY = 0.04;

export class Sound {
  private readonly audio = new Audio();
  /** Browsers keep a page silent until the viewer has pressed something. */
  private isBlocked = false;

  constructor(
    track: string,
    private readonly transport: Transport,
    private readonly onChange: () => void,
  ) {
    void fromBase64(track).then((bytes) => {
      this.audio.src = URL.createObjectURL(new Blob([bytes], { type: "audio/webm" }));
    });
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
    this.onChange();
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
    this.audio.pause();
    URL.revokeObjectURL(this.audio.src);
  }
}
