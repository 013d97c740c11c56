/** The panels under the stage. */
import type { TargetedKeyboardEvent } from "preact";
import { panel as chosen, PANELS as NAMES } from "../layout";
import { isInteractive, KEPT_OUTPUTS, KEPT_TIMINGS, liveState, outputs, timings } from "../store";
import { resetState, takeIsUnsaved } from "../takes";
import { fps, timecode } from "../transport";
import { Narration } from "./Narration";
import { Outline } from "./Outline";
import { Params } from "./Params";
import { Recording } from "./Recording";
import { Prose } from "./controls";

const PANELS = { Params, Outline, Output, State, Input: Recording, Narration };

function chooseByArrows(event: TargetedKeyboardEvent<HTMLElement>): void {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move) return;
  event.preventDefault();
  const index = (NAMES.indexOf(chosen.value) + move + NAMES.length) % NAMES.length;
  chosen.value = NAMES[index]!;
  (event.currentTarget.children[index] as HTMLElement).focus();
}

export function Inspector() {
  const Panel = PANELS[chosen.value];
  return (
    <section class="inspector" aria-label="Inspector">
      <header>
        <div role="tablist" onKeyDown={chooseByArrows}>
          {NAMES.map((name) => (
            <button
              role="tab"
              aria-selected={name === chosen.value}
              tabIndex={name === chosen.value ? 0 : -1}
              class={name === "Input" && takeIsUnsaved.value ? "unsaved" : ""}
              title={name === "Input" && takeIsUnsaved.value ? "The take is not saved" : undefined}
              onClick={() => (chosen.value = name)}
            >
              {name}
            </button>
          ))}
        </div>
        <FrameTime />
      </header>
      <div class="panel" role="tabpanel" aria-label={chosen.value}>
        <Panel />
      </div>
    </section>
  );
}

function Output() {
  const shown = outputs.value.filter(({ lines }) => lines.length > 0);
  if (shown.length === 0)
    return (
      <p class="empty">
        <Prose text="Whatever the script passes to `show(…)` appears here." />
      </p>
    );
  return (
    <ol class="output">
      {shown.map((entry) => (
        <li key={entry.frame} class={entry === outputs.value[0] ? "current" : ""}>
          <span>{timecode(entry.frame)}</span>
          <pre>{entry.lines.join("\n")}</pre>
        </li>
      ))}
      {outputs.value.length === KEPT_OUTPUTS && <li>Earlier output is not kept.</li>}
    </ol>
  );
}

function State() {
  const { rows, omitted } = liveState.value;
  if (rows.length === 0 && !isInteractive.value)
    return (
      <p class="empty">
        <Prose text="Each `state` and `prop` appears here with its live value." />
      </p>
    );
  return (
    <div class="state">
      <table>
        <tbody>
          {rows.map(({ name, kind, value }) => (
            <tr>
              <th>
                <span>{kind}</span> {name}
              </th>
              <td>{value}</td>
            </tr>
          ))}
        </tbody>
        {omitted > 0 && <caption>and {omitted.toLocaleString("en")} more</caption>}
      </table>
      <button onClick={resetState}>Reset state</button>
    </div>
  );
}

/** Shows recent pictures' times as bars, whose full height is the time that one frame may take. */
function FrameTime() {
  const recent = timings.value.slice(-10);
  if (recent.length === 0) return null;
  const median = (part: 0 | 1) => recent.map((timing) => timing[part]).sort((a, b) => a - b)[(recent.length - 1) >> 1]!;
  const [script, drawing] = [median(0), median(1)];
  const budget = 1000 / fps.value;
  const bars = timings.value.map(
    ([a, b], i) =>
      `M${KEPT_TIMINGS - timings.value.length + i + 0.5} 16v${-Math.max(1, Math.min(16, ((a + b) / budget) * 16))}`,
  );
  return (
    <p
      class={`frame-time ${script + drawing > budget ? "slow" : ""}`}
      title={`A frame takes ${script.toFixed(1)} ms in the script and ${drawing.toFixed(1)} ms to draw, of the ${budget.toFixed(1)} ms that it has`}
    >
      <svg width={KEPT_TIMINGS} height={16} aria-hidden="true">
        <path d={bars.join("")} />
      </svg>
      {(script + drawing).toFixed(1)} ms
    </p>
  );
}
