/**
 * The web player's shell. All that a script means is decided in Python, by `kinescript.browser`, in a worker.
 *
 * `element` is `<kine-player>`. It loads `packs`, starts a `runtime`, and gives the clock to a `transport`, which the
 * `bar`, the `params` and the `sound` follow.
 */
import { KinePlayer } from "./element";

if (!customElements.get("kine-player")) customElements.define("kine-player", KinePlayer);
