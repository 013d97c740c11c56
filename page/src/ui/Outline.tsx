/** The panel that lists what the frame draws, nested as it was drawn. */
import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { script } from "../draft";
import type { OutlineRow } from "../protocol";
import { outline, select, selection } from "../stage/selection";

const folded = signal<ReadonlySet<string>>(new Set());

function fold(key: string, on: boolean): void {
  folded.value = new Set(on ? [...folded.value, key] : [...folded.value].filter((each) => each !== key));
}

function unfolded(rows: OutlineRow[]): { row: OutlineRow; isParent: boolean }[] {
  let hiddenBelow = Infinity;
  return rows.flatMap((row, index) => {
    if (row.depth > hiddenBelow) return [];
    hiddenBelow = folded.value.has(row.key) ? row.depth : Infinity;
    return { row, isParent: (rows[index + 1]?.depth ?? 0) > row.depth };
  });
}

function navigate(event: KeyboardEvent, row: OutlineRow): void {
  const item = event.currentTarget as HTMLElement;
  const actions: Record<string, () => void> = {
    ArrowUp: () => (item.previousElementSibling as HTMLElement | null)?.focus(),
    ArrowDown: () => (item.nextElementSibling as HTMLElement | null)?.focus(),
    ArrowLeft: () => fold(row.key, true),
    ArrowRight: () => fold(row.key, false),
    Enter: () => select(row),
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]!();
}

export function Outline() {
  const tree = useRef<HTMLDivElement>(null);
  const selected = selection.value?.key;
  useEffect(
    () => void tree.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" }),
    [selected],
  );
  if (!outline.value) return null;
  const { rows, omitted } = outline.value;
  if (!rows?.length) return <p class="empty">This frame draws {rows ? "nothing" : "too much to list"}.</p>;
  return (
    <div class="outline" role="tree" aria-label="What the frame draws" ref={tree}>
      {unfolded(rows).map(({ row, isParent }, index) => (
        <div
          key={row.key}
          role="treeitem"
          tabIndex={index === 0 ? 0 : -1}
          aria-level={row.depth + 1}
          aria-selected={row.key === selected}
          aria-expanded={isParent ? !folded.value.has(row.key) : undefined}
          style={{ "--depth": row.depth }}
          onClick={() => select(row)}
          onKeyDown={(event) => navigate(event, row)}
        >
          <i onClick={(event) => isParent && (event.stopPropagation(), fold(row.key, !folded.value.has(row.key)))} />
          <b>{row.name}</b>
          <code>{row.detail}</code>
          <span>
            {row.place.file !== script.value.name && `${row.place.file}:`}
            {row.place.line}
          </span>
        </div>
      ))}
      {omitted > 0 && <p class="empty">and {omitted.toLocaleString("en")} more</p>}
    </div>
  );
}
