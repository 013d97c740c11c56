/** Asks before work is lost. The button that goes ahead never appears under the pointer, and never has the focus. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { confirmations, dismiss, type Confirmation } from "../confirmation";
import { Dialog } from "./controls";
import { SaveTakeForm } from "./Recording";

/** The button keeps at least this many pixels between itself and the pointer. */
const CLEARANCE = 24;

let pointer = { x: -Infinity, y: -Infinity };
for (const type of ["pointermove", "pointerdown"] as const)
  addEventListener(type, ({ clientX, clientY }) => (pointer = { x: clientX, y: clientY }), true);

export function Confirmations() {
  return confirmations.value.map((question) => <ConfirmationDialog key={question.title} question={question} />);
}

function ConfirmationDialog({ question }: { question: Confirmation }) {
  const button = useRef<HTMLButtonElement>(null);
  const close = () => dismiss(question);
  const proceed = () => (close(), question.proceed());
  useLayoutEffect(() => moveFromUnderPointer(button.current!), []);
  return (
    <Dialog title={question.title} onClose={close}>
      <div class="confirmation">
        <p>{question.text}</p>
        {question.offersSavingTake && <SaveTakeForm onSaved={proceed} />}
        <footer>
          <button ref={button} class="danger" onClick={proceed}>
            {question.action}
          </button>
          <button autofocus onClick={close}>
            Keep it
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

function moveFromUnderPointer(button: HTMLElement): void {
  const { left, right, top, bottom } = button.getBoundingClientRect();
  const distance = Math.max(left - pointer.x, pointer.x - right, top - pointer.y, pointer.y - bottom);
  if (distance < CLEARANCE) button.closest("dialog")!.style.translate = `0 ${pointer.y + CLEARANCE - top}px`;
}
