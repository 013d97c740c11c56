/** The row of controls under the picture. */
import { iconButton, make, setIcon, setText } from "./dom";
import { clockText, Scrubber } from "./scrubber";
import type { Sound } from "./sound";
import type { Transport } from "./transport";

export interface Actions {
  togglePlaying(): void;
  toggleSound(): void;
  toggleSubtitles(): void;
  toggleFullScreen(): void;
}

export class Bar {
  readonly element = make("div", { class: "bar", part: "bar" });
  private readonly buttons: Record<"play" | "sound" | "subtitles" | "fullScreen", HTMLButtonElement>;
  private readonly time = make("span", { class: "time" });
  private readonly scrubber: Scrubber | null;

  constructor(
    private readonly transport: Transport,
    private readonly sound: Sound | null,
    actions: Actions,
  ) {
    const { frames, fps, cues } = transport.piece;
    const { play, subtitles, fullScreen, ...rest } = (this.buttons = {
      play: iconButton("play", "Play", actions.togglePlaying),
      subtitles: iconButton("subtitles", "Subtitles", actions.toggleSubtitles),
      sound: iconButton("sound", "Mute", actions.toggleSound),
      fullScreen: iconButton("expand", "Full screen", actions.toggleFullScreen),
    });
    this.scrubber = frames ? new Scrubber(transport, frames / fps) : null;
    const middle = this.scrubber
      ? [this.scrubber.element, this.time]
      : [iconButton("reset", "Start again", () => transport.restart()), make("span", { class: "gap" })];
    subtitles.hidden = cues.length === 0;
    rest.sound.hidden = !sound;
    fullScreen.hidden = !document.fullscreenEnabled;
    this.element.append(play, ...middle, subtitles, rest.sound, fullScreen);
  }

  update(showsCues: boolean, isFullScreen: boolean): void {
    const { playing, waiting, ended, time, piece } = this.transport;
    const { play, sound, subtitles, fullScreen } = this.buttons;
    if (playing) setIcon(play, "pause", "Pause");
    else if (ended) setIcon(play, "reset", "Play again");
    else setIcon(play, "play", waiting ? "Continue" : "Play");
    play.classList.toggle("waiting", waiting);
    if (this.sound?.isSilent) setIcon(sound, "muted", "Unmute");
    else setIcon(sound, "sound", "Mute");
    if (isFullScreen) setIcon(fullScreen, "shrink", "Leave full screen");
    else setIcon(fullScreen, "expand", "Full screen");
    subtitles.ariaPressed = String(showsCues);
    this.scrubber?.update();
    const duration = (piece.frames ?? 0) / piece.fps;
    setText(this.time, `${clockText(ended ? duration : time)} / ${clockText(duration)}`);
  }
}
