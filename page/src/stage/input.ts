/** Sends the stage's input to the worker. */
import { send } from "../connection";
import { piece } from "../store";
import { clock, playing } from "../transport";
import { translateInput } from "./events";

export function forwardInput(stage: HTMLElement): void {
  translateInput(stage, {
    piece: () => piece.value,
    isLive: () => playing.value && clock.value.input !== "replay" && !clock.value.input_ahead,
    deliver: (event, takes_over) => send("event", { event, takes_over }),
  });
}
