/** Connects to the server, and builds the page once the server has sent the script. */
import { effect } from "@preact/signals";
import { render } from "preact";
import { connect, on } from "./connection";
import { unsaved } from "./draft";
import { openEditor } from "./editor/editor";
import { listenForShortcuts } from "./shortcuts";
import { hello } from "./store";
import { App } from "./ui/App";
import { StartPage } from "./ui/StartPage";
import { listenForDrops } from "./uploads";

const root = document.body.appendChild(document.createElement("div"));

on("welcome", (welcome) => render(<StartPage {...welcome} />, root));

const stopWaiting = effect(() => {
  if (!hello.value) return;
  const { files, keywords } = hello.value;
  // By then every other listener has handled `hello`, so the draft is known.
  queueMicrotask(() => {
    stopWaiting();
    openEditor(keywords);
    listenForShortcuts();
    listenForDrops();
    effect(() => void (document.title = `${unsaved.value ? "• " : ""}${files[0].file} · Kinescript`));
    render(<App />, root);
  });
});

connect();
