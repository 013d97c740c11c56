/** The small components and helpers that the rest of the page is made of. */
import { useSignal, type Signal } from "@preact/signals";
import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { ICONS } from "./icons";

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

/** Returns the style that places an element along its parent. */
export function across(left: number, width: number): { left: string; width: string } {
  return { left: `${left}px`, width: `${width}px` };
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

/** Follows a press until it is released, wherever the pointer goes. Escape cancels it. */
export function drag(
  press: PointerEvent,
  move: (event: PointerEvent) => void,
  end?: (isCancelled: boolean) => void,
  captor = press.currentTarget as HTMLElement,
): void {
  if (press.button !== 0) return;
  const released = new AbortController();
  const release = (isCancelled: boolean) => {
    released.abort();
    end?.(isCancelled);
  };
  const cancel = (event: KeyboardEvent) => event.key === "Escape" && (event.stopPropagation(), release(true));
  captor.setPointerCapture(press.pointerId);
  addEventListener("pointermove", (event) => event.pointerId === press.pointerId && move(event), released);
  addEventListener("pointerup", () => release(false), released);
  addEventListener("pointercancel", () => release(true), released);
  addEventListener("keydown", cancel, { signal: released.signal, capture: true });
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
