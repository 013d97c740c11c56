/** Draws the selection, its handles and the cursor's outline over the picture, and says what cannot be dragged. */
import { goTo } from "../editor/editor";
import { playerView } from "../layout";
import type { Box } from "../protocol";
import { cursorBoxes, gesture, pressHandle, selection } from "../stage/selection";
import { piece } from "../store";
import { running } from "../transport";

export function SelectionOverlay() {
  if (!piece.value || playerView.value || running.value) return null;
  const { width, height } = piece.value;
  const [x, y] = [(units: number) => `${(100 * units) / width}%`, (units: number) => `${(100 * units) / height}%`];
  const frame = ([left, top, right, bottom]: Box) => ({
    left: x(left),
    top: y(top),
    width: x(right - left),
    height: y(bottom - top),
  });
  const [selected, moving] = [selection.value, gesture.value];
  const [across = null, down = null] = moving?.guides ?? [];
  return (
    <div class={`overlay ${moving ? "moving" : ""}`}>
      {!moving && cursorBoxes.value.map((box) => <div class="cursor-box" style={frame(box)} />)}
      {selected && <div class="selected-box" style={frame(moving?.box ?? selected.box)} />}
      {selected?.handles.map((handle) => (
        <div
          class="handle"
          style={{ left: x(handle.at[0]), top: y(handle.at[1]), cursor: cursorAt(handle.at, selected.box) }}
          onPointerDown={(press) => pressHandle(press, handle)}
        />
      ))}
      {across !== null && <div class="guide" style={frame([across, 0, across, height])} />}
      {down !== null && <div class="guide" style={frame([0, down, width, down])} />}
    </div>
  );
}

function cursorAt([x, y]: [number, number], [left, top, right, bottom]: Box): string {
  const angle = Math.atan2(
    (y - (top + bottom) / 2) / (bottom - top || 1),
    (x - (left + right) / 2) / (right - left || 1),
  );
  return `${["ew", "nwse", "ns", "nesw"][(Math.round(angle / (Math.PI / 4)) + 8) % 4]}-resize`;
}

export function SelectionNote() {
  const selected = selection.value;
  if (!selected || playerView.value || running.value) return null;
  const { name, place, computed, move } = selected;
  return (
    <div class="selection-note" role="note">
      <button onClick={() => goTo(place, "focus")}>
        <code>{name}</code> line {place.line}
      </button>
      {computed.map(({ name, text, place }) => (
        <button
          class="computed"
          title="A drag cannot change this. Click to see it."
          onClick={() => goTo(place, "select")}
        >
          {name} is computed: <code>{text}</code>
        </button>
      ))}
      {move.length + computed.length === 0 && <span>has no position of its own to drag</span>}
    </div>
  );
}
