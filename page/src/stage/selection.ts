/** Pointing at the picture: selecting what is drawn, and dragging it to rewrite the numbers that placed it. */
import { computed, effect, signal } from "@preact/signals";
import { acknowledged, command, link, send } from "../connection";
import { draftOf } from "../draft";
import { cursor, goTo } from "../editor/editor";
import { rewriting } from "../editor/literals";
import { panel, playerView } from "../layout";
import type { Box, Change, OutlineRow, Selection } from "../protocol";
import { isInteractive, latest, piece } from "../store";
import { drag } from "../ui/controls";
import { canvas, focusStage } from "./pictures";

/** These are in the screen's pixels. */
const PICK_REACH = 4;
const DRAG_THRESHOLD = 3;
const SNAP_REACH = 6;

const CURSOR_REST_MS = 120;

export type Point = [number, number];

const answer = latest("selection");
export const selection = computed(() => answer.value?.selection ?? null);
/** The boxes of what the cursor's line draws. */
export const cursorBoxes = computed(() => answer.value?.boxes ?? []);
export const outline = latest("outline");

/** The user's choice for an interactive piece, whose presses otherwise go to the script. */
export const prefersPointing = signal(false);
const isPointing = computed(() => !playerView.value && (prefersPointing.value || !isInteractive.value));

export interface Gesture {
  /** The selection's box if it is being moved, or else the handle's point as a box with no size. */
  box: Box;
  /** The x and the y of the lines that it has snapped to. */
  guides: [number | null, number | null];
}

export const gesture = signal<Gesture | null>(null);

export function togglePointing(): void {
  prefersPointing.value = !prefersPointing.value;
  if (!isPointing.value) deselect();
}

export function select(row: OutlineRow): void {
  command("play", { on: false });
  command("select", { key: row.key });
  goTo(row.place);
}

export function deselect(): void {
  if (selection.value) command("select", { key: null });
}

effect(() => {
  if (link.value !== "open") return;
  const question = { cursor: cursor.value, outline: panel.value === "Outline" };
  const timer = setTimeout(() => send("inspect", question), CURSOR_REST_MS);
  return () => clearTimeout(timer);
});

function unitsPerPixel(): number {
  return (piece.value?.width ?? 1) / canvas.getBoundingClientRect().width;
}

/** Returns the point of the canvas, in the script's units, that is under the pointer. */
export function pointOf({ clientX, clientY }: MouseEvent): Point {
  const { left, top } = canvas.getBoundingClientRect();
  return [(clientX - left) * unitsPerPixel(), (clientY - top) * unitsPerPixel()];
}

let isPressOurs = false;

/** Whether the script saw the latest press, and so must see its release. */
export function gaveLastPress(): boolean {
  return !isPressOurs;
}

/** A press selects, and may go on as a drag before the worker has said what it hit. */
export function pressPicture(press: PointerEvent): void {
  isPressOurs = press.button === 0 && !playerView.value && (isPointing.value || press.altKey);
  if (!isPressOurs) return;
  press.stopImmediatePropagation(); // The script must not see it.
  const [x, y] = pointOf(press);
  if (!command("pick", { x, y, tolerance: PICK_REACH * unitsPerPixel() })) return;
  const picked = new Promise<Selection | null>((resolve) => {
    const stop = effect(() => void (acknowledged.value && queueMicrotask(() => (stop(), resolve(selection.value)))));
  });
  picked.then((found) => found && goTo(found.place));
  follow(
    press,
    picked.then((found) => found && { selected: found, box: found.box, changes: found.move }),
  );
}

export function pressHandle(press: PointerEvent, { at: [x, y], changes }: Selection["handles"][number]): void {
  press.preventDefault();
  press.stopPropagation();
  focusStage();
  follow(press, Promise.resolve({ selected: selection.value!, box: [x, y, x, y], changes }));
}

interface Grip {
  selected: Selection;
  box: Box;
  changes: Change[];
}

function follow(press: PointerEvent, gripped: Promise<Grip | null>): void {
  let mover: ReturnType<typeof moving> | undefined;
  let isOver = false;
  const move = async (event: PointerEvent) => {
    const grip = await gripped;
    const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (!grip || isOver || (mover === undefined && distance < DRAG_THRESHOLD)) return;
    if (mover === undefined) mover = moving(grip, press);
    mover?.(event);
  };
  const end = async (isCancelled: boolean) => {
    await gripped;
    if (isCancelled) mover?.(null);
    isOver = true;
    gesture.value = null;
  };
  drag(press, move, end);
}

/** Returns the function that takes the grip to the pointer or, given null, back to where it was. */
function moving({ selected, box, changes }: Grip, press: PointerEvent): ((event: PointerEvent | null) => void) | null {
  const rewrite = draftOf(changes[0]?.file ?? "") && rewriting(changes);
  if (!rewrite) return null;
  const { width, height } = piece.value!;
  const targets = [[0, 0, width, height] as Box, ...selected.neighbours];
  const [start, reach] = [pointOf(press), SNAP_REACH * unitsPerPixel()];
  return (event) => {
    if (!event) return rewrite(null);
    const wanted = pointOf(event).map((now, axis) => now - start[axis]!);
    const locked = event.shiftKey ? Number(Math.abs(wanted[0]!) > Math.abs(wanted[1]!)) : null;
    const [across, down] = ([0, 1] as const).map((axis) => {
      if (axis === locked || changes.every(({ rates }) => Math.abs(rates[axis]) < 1e-9)) return { by: 0, guide: null };
      const lines = targets.flatMap((target) => linesOf(target, axis));
      return snapped(wanted[axis]!, linesOf(box, axis), event.ctrlKey || event.metaKey ? [] : lines, reach);
    }) as [Snap, Snap];
    const moved = box.map((side, i) => side + (i % 2 ? down : across).by) as Box;
    gesture.value = { box: moved, guides: [across.guide, down.guide] };
    rewrite(changes.map((change) => changed(change, across.by, down.by)));
  };
}

/** A number gets enough decimals to place it within one unit of the canvas. A size stops short of flipping. */
function changed({ value, rates, is_size }: Change, across: number, down: number): { value: number; decimals: number } {
  const decimals = Math.max(0, Math.ceil(-Math.log10(Math.hypot(...rates) * (is_size ? 10 : 1)) - 1e-9));
  const next = value + rates[0] * across + rates[1] * down;
  return { value: is_size && value >= 0 ? Math.max(10 ** -decimals, next) : next, decimals };
}

/** Returns a box's two sides and its middle along an axis. */
function linesOf(box: Box, axis: 0 | 1): number[] {
  const [low, high] = [box[axis], box[axis + 2]!];
  return [(low + high) / 2, low, high];
}

interface Snap {
  by: number;
  guide: number | null;
}

function snapped(by: number, own: number[], lines: number[], reach: number): Snap {
  let best: Snap = { by, guide: null };
  for (const side of own) {
    for (const line of lines) {
      const miss = Math.abs(line - side - by);
      if (miss < reach) [best, reach] = [{ by: line - side, guide: line }, miss];
    }
  }
  return best;
}
