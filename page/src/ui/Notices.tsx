/** Shows errors under the script, banners about the connection and the file, and toasts. */
import { link } from "../connection";
import { conflict, disk, revert, revision, saveOverConflict } from "../draft";
import { lineOf, reveal } from "../editor/editor";
import { hello, notice, sentence, runProblems } from "../store";
import { timecode } from "../transport";
import { Prose } from "./controls";

export function ProblemBar() {
  const { problem, warnings = [] } = runProblems.value ?? {};
  const offset = problem?.span?.[0];
  void revision.value; // The line that an offset is on depends on the text.
  return (
    <div class="problems" role="status">
      {problem && (
        <button class="problem" disabled={offset === undefined} onClick={() => reveal(offset!)}>
          <span class="where">{problem.elsewhere ?? (offset === undefined ? "Error" : `Line ${lineOf(offset)}`)}</span>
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
  if (!conflict.value) return null;
  const { error } = disk.value;
  return (
    <div class="banner" role="alert">
      <p>
        {hello.value?.name} changed on disk, and {error ? `cannot be read: ${error}` : "you have unsaved edits"}.
      </p>
      {!error && <button onClick={revert}>Use the file</button>}
      <button onClick={saveOverConflict}>Save mine over it</button>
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
