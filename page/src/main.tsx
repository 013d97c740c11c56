/** Connects to the server, and builds the page once the server has sent the script. */
import { effect } from "@preact/signals";
import { render } from "preact";
import { connect } from "./connection";
import { unsaved } from "./draft";
import { openEditor } from "./editor/editor";
import { listenForShortcuts } from "./shortcuts";
import { hello } from "./store";
import { App } from "./ui/App";

const stopWaiting = effect(() => {
  if (!hello.value) return;
  const { name, keywords } = hello.value;
  // By then every other listener has handled `hello`, so the draft is known.
  queueMicrotask(() => {
    stopWaiting();
    openEditor(keywords);
    listenForShortcuts();
    effect(() => void (document.title = `${unsaved.value ? "• " : ""}${name} · Kinescript`));
    render(<App />, document.body.appendChild(document.createElement("div")));
  });
});

connect();
