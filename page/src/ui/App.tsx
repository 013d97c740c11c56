/** The whole page. */
import { retired } from "../connection";
import { active, saveAll, script, showDraft, tabs, unsaved } from "../draft";
import { curveAtCursor } from "../editor/curves";
import { view } from "../editor/editor";
import { exportStatus, openExportDialog } from "../exports";
import { dialog, editorShare, playerView, toggleTheme } from "../layout";
import { speaking } from "../narration";
import { MOD, SHORTCUTS } from "../shortcuts";
import { piece } from "../store";
import { isFilm } from "../timeline/film";
import { Timeline } from "../timeline/Timeline";
import { isDropping } from "../uploads";
import { Confirmations } from "./Confirmation";
import { Dialog, drag, IconButton, Mount } from "./controls";
import { CurveEditor } from "./CurveEditor";
import { ExportDialog } from "./ExportDialog";
import { Inspector } from "./Inspector";
import { NarrationDialog, UnsavedVoiceTakes } from "./Narration";
import { Banner, ProblemBar, Toast } from "./Notices";
import { Stage } from "./Stage";

export function App() {
  return (
    <div class={`studio ${playerView.value ? "player-view" : ""}`} style={{ "--editor-share": editorShare.value }}>
      <Header />
      <Banner />
      <UnsavedVoiceTakes />
      <main class={isFilm.value ? "film" : ""} inert={retired.value}>
        <Script />
        <Splitter />
        <Stage />
        <Timeline />
        <Inspector />
      </main>
      {dialog.value === "export" && piece.value && <ExportDialog piece={piece.value} />}
      {dialog.value === "shortcuts" && <ShortcutsDialog />}
      {speaking.value && <NarrationDialog words={speaking.value.name} />}
      {isDropping.value && <p class="drop-target">Drop an image, SVG, video, font, sound or table to add it</p>}
      <Confirmations />
      <Toast />
    </div>
  );
}

function Header() {
  const draft = active.value;
  const status = exportStatus.value;
  const progress = status?.phase === "running" && `Exporting ${Math.floor((100 * status.done) / (status.total || 1))}%`;
  return (
    <header class="top">
      <img src="icon.svg" alt="Kinescript" />
      <h1 title={script.value.path}>{script.value.name}</h1>
      {unsaved.value ? (
        <button class="save" title={`Save (${MOD}+S)`} onClick={saveAll}>
          Save
        </button>
      ) : (
        <span class="saved">Saved</span>
      )}
      {draft.unsaved.value && draft.disk.value.text !== null && (
        <button class="revert" title="Go back to the file's text" onClick={() => draft.revert()}>
          Revert
        </button>
      )}
      {draft.deleted.value && <span class="deleted">The file has gone</span>}
      <p class="format">
        {piece.value && `${piece.value.width} × ${piece.value.height} · ${+piece.value.fps.toFixed(3)} fps`}
      </p>
      <IconButton icon="keys" label="Keyboard shortcuts" shortcut="?" onClick={() => (dialog.value = "shortcuts")} />
      <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
      <button class="primary" title={`Export (${MOD}+E)`} disabled={!piece.value} onClick={openExportDialog}>
        {progress || "Export…"}
      </button>
    </header>
  );
}

function Script() {
  return (
    <section class="script">
      {tabs.value.length > 1 && <FileTabs />}
      <Mount node={view.dom} class="code" />
      {curveAtCursor.value && <CurveEditor />}
      <ProblemBar />
    </section>
  );
}

function FileTabs() {
  return (
    <nav class="files" aria-label="Files">
      {tabs.value.map((draft) => (
        <button
          class={draft.unsaved.value ? "unsaved" : ""}
          aria-current={draft === active.value}
          title={draft.path}
          onClick={() => (showDraft(draft), view.focus())}
        >
          {draft.name}
          {!draft.editable && <small>read-only</small>}
        </button>
      ))}
    </nav>
  );
}

function Splitter() {
  const resize = (share: number) => (editorShare.value = Math.max(0.2, Math.min(share, 0.65)));
  function nudge(event: KeyboardEvent): void {
    const move = { ArrowLeft: -0.02, ArrowRight: 0.02 }[event.key];
    if (!move) return;
    event.preventDefault();
    resize(editorShare.value + move);
  }
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the script"
      aria-orientation="vertical"
      aria-valuenow={Math.round(editorShare.value * 100)}
      onPointerDown={(press) => drag(press, ({ clientX }) => resize(clientX / innerWidth))}
      onKeyDown={nudge}
    />
  );
}

function ShortcutsDialog() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={() => (dialog.value = null)}>
      <div class="shortcuts">
        {Object.entries(SHORTCUTS).map(([place, shortcuts]) => (
          <section>
            <h3>{place}</h3>
            {shortcuts.map(({ keys, does }) => (
              <p>
                <span>{does}</span>
                {keys
                  .replace("Mod", MOD)
                  .split("+")
                  .map((key) => (
                    <kbd>{key}</kbd>
                  ))}
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
