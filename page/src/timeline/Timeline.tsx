/** The transport's buttons, over the tracks. */
import { computed } from "@preact/signals";
import { acknowledged } from "../connection";
import { playerView, togglePlayerView } from "../layout";
import { prefersPointing, togglePointing } from "../stage/selection";
import { silent, toggleSound } from "../stage/sound";
import { isInteractive, piece } from "../store";
import { toggleRecording } from "../takes";
import { clock, frame, play, playing, seek, span, step, target, timecode, toggleLoop } from "../transport";
import { IconButton } from "../ui/controls";
import { currentScene, hasPauses, isFilm, isPresenting } from "./film";
import { Tracks } from "./Tracks";
import { isZoomed, zoomIn, zoomOut } from "./zoom";

const isBusy = computed(() => !acknowledged.value || target.value !== null);
const time = computed(() => timecode(frame.value));
const sceneName = computed(() => currentScene.value?.name ?? "");

export function Timeline() {
  const { loop, input } = clock.value;
  return (
    <section
      class={`timeline ${piece.value?.listens.pointer ? "over-controls" : ""} ${isPresenting.value ? "presenting" : ""}`}
      aria-label="Timeline"
      aria-busy={isBusy}
    >
      <div class="transport">
        <p class="time">
          <b>{time}</b> <span>/ {timecode(span.value)}</span> <span class="frame">frame {frame}</span>
          <span class="scene-name">{sceneName}</span>
        </p>
        <div class="buttons">
          <IconButton icon="start" label="Go to start" shortcut="Home" onClick={() => seek(0)} />
          <IconButton icon="back" label="Previous frame" shortcut="←" onClick={() => step(-1)} />
          <IconButton
            icon={playing.value ? "pause" : "play"}
            label={playing.value ? "Pause" : "Play"}
            shortcut="Space"
            onClick={() => play()}
          />
          <IconButton icon="forward" label="Next frame" shortcut="→" onClick={() => step(1)} />
          <IconButton icon="loop" label="Loop" shortcut="L" pressed={loop === true} onClick={toggleLoop} />
        </div>
        <div class="buttons extras">
          {(isFilm.value || isZoomed.value) && (
            <>
              <IconButton icon="zoom-out" label="Zoom out" shortcut="-" disabled={!isZoomed.value} onClick={zoomOut} />
              <IconButton icon="zoom-in" label="Zoom in" shortcut="=" onClick={zoomIn} />
            </>
          )}
          {isInteractive.value && !playerView.value && (
            <IconButton
              icon="pointer"
              label="Point at the picture"
              shortcut="P"
              pressed={prefersPointing.value}
              onClick={togglePointing}
            />
          )}
          {(isInteractive.value || input === "recording") && (
            <IconButton
              icon="record"
              label="Record input"
              shortcut="R"
              pressed={input === "recording"}
              onClick={toggleRecording}
            />
          )}
          {(piece.value?.audio || piece.value?.starts_sounds) && (
            <IconButton
              icon={silent.value ? "muted" : "sound"}
              label={silent.value ? "Turn sound on" : "Mute"}
              shortcut="M"
              onClick={toggleSound}
            />
          )}
          <IconButton
            icon={playerView.value ? "shrink" : hasPauses.value ? "present" : "expand"}
            label={playerView.value ? "Leave full screen" : hasPauses.value ? "Present" : "Full screen"}
            shortcut="F"
            onClick={togglePlayerView}
          />
        </div>
      </div>
      <Tracks />
    </section>
  );
}
