/** The small components and helpers that the rest of the page is made of. */
import { useSignal, type Signal } from "@preact/signals";
import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

const ICONS = {
  play: "M6.5 4.2v11.6L16 10z",
  pause: "M6 4.5h1.6v11H6zM12.4 4.5H14v11h-1.6z",
  start: "M5 5v10M15 5.2v9.6L8 10z",
  back: "M12 5.5 7.5 10l4.5 4.5",
  forward: "M8 5.5l4.5 4.5L8 14.5",
  loop: "M4 9.5V9a3 3 0 0 1 3-3h9l-2.5-2.5M16 10.5v.5a3 3 0 0 1-3 3H4l2.5 2.5",
  record: "M10 5.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
  sound: "M3.5 8v4h3l4 3.5v-11L6.5 8zM13.5 7.5a3.5 3.5 0 0 1 0 5M15.5 5.2a6.8 6.8 0 0 1 0 9.6",
  muted: "M3.5 8v4h3l4 3.5v-11L6.5 8zM13.5 8l4 4M17.5 8l-4 4",
  expand: "M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4",
  shrink: "M8 4v4H4M16 8h-4V4M12 16v-4h4M4 12h4v4",
  theme: "M16.2 11.8A6.5 6.5 0 1 1 8.2 3.8a5.8 5.8 0 0 0 8 8z",
  keys: "M4 5h12a1.5 1.5 0 0 1 1.5 1.5v7A1.5 1.5 0 0 1 16 15H4a1.5 1.5 0 0 1-1.5-1.5v-7A1.5 1.5 0 0 1 4 5zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 12h6",
  reset: "M4.5 4v3.5H8M4.8 7.5A5.8 5.8 0 1 1 4.3 11",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
};

interface IconButtonProps {
  icon: keyof typeof ICONS;
  label: string;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, shortcut, pressed, ...rest }: IconButtonProps) {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return (
    <button type="button" class={`icon ${icon}`} aria-label={label} title={title} aria-pressed={pressed} {...rest}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** Text in which `backticks` mark code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>;
}

/** The second press of the double click that opened a dialog must not take the focus from its default button. */
function keepFocus(event: MouseEvent): void {
  if (event.detail > 1 && !(event.target as Element).closest("input, code")) event.preventDefault();
}

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    // A dialog that is unmounted, rather than closed, would leave the focus nowhere.
    return () => queueMicrotask(() => document.activeElement === document.body && opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} onMouseDown={keepFocus}>
      <h2>{title}</h2>
      {children}
      <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
    </dialog>
  );
}

interface TextBoxProps {
  type: "text" | "number";
  value: string;
  onCommit(typed: string): void;
  id?: string;
  class?: string;
  title?: string;
  step?: number | "any";
  "aria-label"?: string;
}

/** An input that is committed by Enter or by leaving it. Until then, no new `value` replaces what is being typed. */
export function TextBox({ type, value, onCommit, ...rest }: TextBoxProps) {
  const typed = useSignal<string | null>(null);
  const shown = typed.value ?? value;
  return (
    <input
      {...rest}
      type={type as "text"}
      value={shown}
      style={{ "--length": shown.length }}
      onInput={(e) => (typed.value = e.currentTarget.value)}
      onChange={(e) => (onCommit(e.currentTarget.value), (typed.value = null))}
      onBlur={() => (typed.value = null)}
    />
  );
}

/** Puts an element that lives outside Preact into the tree. */
export function Mount({ node, class: className }: { node: HTMLElement; class: string }) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => parent.current?.append(node), [node]);
  return <div ref={parent} class={className} />;
}

export function useSize(element: RefObject<Element | null>): Signal<{ width: number; height: number }> {
  const size = useSignal({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width, height } = entry!.contentRect;
      if (width > 0 && height > 0) size.value = { width, height };
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Follows a press until it is released, wherever the pointer goes. */
export function drag(press: PointerEvent, move: (event: PointerEvent) => void, end?: () => void): void {
  if (press.button !== 0) return;
  const target = press.currentTarget as HTMLElement;
  const released = new AbortController();
  target.setPointerCapture(press.pointerId);
  target.addEventListener("pointermove", move, released);
  const release = () => {
    released.abort();
    end?.();
  };
  addEventListener("pointerup", release, released);
  addEventListener("pointercancel", release, released);
}

/** Returns the smallest of 1, 2, 5, 10, 20, … (or their tenths, and so on) that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

export function ticks(from: number, to: number, step: number): number[] {
  const first = Math.ceil(from / step);
  const count = Math.max(0, Math.floor(to / step) - first + 1);
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}
