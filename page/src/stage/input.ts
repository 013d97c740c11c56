/** Sends the stage's input to the worker. */
import { send } from "../connection";
import { playerView } from "../layout";
import { piece } from "../store";
import { clock, playing } from "../transport";
import { translateInput } from "./events";
import { gaveLastPress, prefersPointing } from "./selection";

export function forwardInput(stage: HTMLElement): void {
  translateInput(stage, {
    piece: () => (prefersPointing.value && !playerView.value ? null : piece.value),
    isLive: () => playing.value && clock.value.input !== "replay" && !clock.value.input_ahead,
    deliver: (event, takes_over) =>
      void ((event.type !== "up" || gaveLastPress()) && send("event", { event, takes_over })),
  });
}
