/** Copies dropped files beside the script, and inserts a line that uses each. */
import { isolateHistory } from "@codemirror/commands";
import { signal } from "@preact/signals";
import { post, request, retired } from "./connection";
import { active, isStaged, script, showDraft } from "./draft";
import { view } from "./editor/editor";
import { toCharacters, toUnits } from "./editor/offsets";
import { canvas } from "./stage/pictures";
import { pointOf, type Point } from "./stage/selection";
import { notice, notifyFailure, piece } from "./store";
import { currentScene } from "./timeline/film";

export const isDropping = signal(false);

export function listenForDrops(): void {
  const listen = (type: "dragover" | "drop", handle: (event: DragEvent) => void) =>
    addEventListener(
      type,
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        // The browser would open the file in place of the page, and the editor would paste its bytes.
        event.preventDefault();
        event.stopPropagation();
        isDropping.value = type === "dragover";
        if (!retired.value) handle(event);
      },
      true,
    );
  listen("dragover", (event) => (event.dataTransfer!.dropEffect = "copy"));
  listen("drop", drop);
  addEventListener("dragleave", ({ relatedTarget }) => (isDropping.value &&= relatedTarget !== null));
}

async function drop(event: DragEvent): Promise<void> {
  const files = [...event.dataTransfer!.files];
  const { width = 1280, height = 720 } = piece.value ?? {};
  const point: Point = event.target === canvas ? pointOf(event) : [width / 2, height / 2];
  const isOnScript = active.value === script.value && view.dom.contains(event.target as Node);
  const dropped = isOnScript ? view.posAtCoords(event, false) : null;
  showDraft(script.value);
  view.dispatch({ selection: { anchor: dropped ?? endOfPicture() } }); // The cursor keeps the place through edits.
  for (const file of files) {
    try {
      notice.value = `Copying ${file.name}…`;
      const name = await post("upload", { name: file.name }, file);
      await insertLine(name, point, [width, height]);
      notice.value = name === file.name ? `Added ${name}` : `${file.name} is another file's name, so this is ${name}`;
    } catch (error) {
      notifyFailure(error as Error);
    }
  }
}

/** Returns the end of the scene that is on the stage, or else of the script. */
function endOfPicture(): number {
  const place = isStaged.value ? currentScene.value?.place : undefined;
  const text = script.value.text.value;
  return place?.file === script.value.name ? toUnits(text, place.to - 1) : text.length;
}

async function insertLine(file: string, point: Point, canvas: Point): Promise<void> {
  showDraft(script.value);
  const text = view.state.doc.toString();
  const offset = toCharacters(text, view.state.selection.main.head);
  const insertion = await request("insertion", { text, offset, file, point, canvas });
  if (view.state.doc.toString() !== text) return insertLine(file, point, canvas);
  const from = toUnits(text, insertion.offset);
  view.dispatch({
    changes: { from, insert: insertion.text },
    selection: { anchor: from + insertion.text.trimEnd().length },
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
}
