/** Shows errors under the script, banners about the connection and the file, and toasts. */
import { link } from "../connection";
import { drafts, showDraft } from "../draft";
import { goTo } from "../editor/editor";
import { notice, sentence, runProblems } from "../store";
import { timecode } from "../transport";
import { Prose } from "./controls";

export function ProblemBar() {
  const { problem, warnings = [] } = runProblems.value ?? {};
  const place = problem?.place;
  return (
    <div class="problems" role="status">
      {problem && (
        <button class="problem" disabled={!place} onClick={() => goTo(place!, "focus")}>
          <span class="where">{problem.elsewhere ?? (place ? `Line ${place.line}` : "Error")}</span>
          <span>
            <Prose text={sentence(problem.message)} />
            {problem.frame !== null && <span class="when"> at {timecode(problem.frame)}</span>}
            {problem.hint && (
              <small>
                <Prose text={sentence(problem.hint)} />
              </small>
            )}
          </span>
        </button>
      )}
      {warnings.map((warning) => (
        <p class="warning">
          <Prose text={sentence(warning)} />
        </p>
      ))}
    </div>
  );
}

export function Banner() {
  if (link.value === "elsewhere") {
    return (
      <div class="banner" role="alert">
        <p>This script is now open in another tab.</p>
        <button onClick={() => location.reload()}>Work here instead</button>
      </div>
    );
  }
  if (link.value === "replaced") {
    return (
      <div class="banner" role="alert">
        <p>
          <Prose text="This studio has ended. Your unsaved text will be at the address that `kine studio` prints." />
        </p>
      </div>
    );
  }
  if (link.value === "lost") {
    return (
      <div class="banner" role="alert">
        <p>The studio is not answering. Trying again; your text is kept in this browser.</p>
      </div>
    );
  }
  const draft = drafts.value.find((each) => each.editable && each.conflict.value);
  if (!draft) return null;
  const { error } = draft.disk.value;
  return (
    <div class="banner" role="alert">
      <p>
        {draft.name} changed on disk, and {error ? `cannot be read: ${error}` : "you have unsaved edits"}.
      </p>
      {!error && <button onClick={() => (showDraft(draft), draft.revert())}>Use the file</button>}
      <button onClick={() => draft.saveOverConflict()}>Save mine over it</button>
    </div>
  );
}

export function Toast() {
  return (
    <div class="toast" role="status">
      {notice.value && (
        <p>
          <Prose text={notice.value} />
        </p>
      )}
    </div>
  );
}
