/** The question that is asked before anything that would lose work. `ui/Confirmation.tsx` shows it. */
import { signal } from "@preact/signals";

export interface Confirmation {
  title: string;
  text: string;
  /** The label of the button that goes ahead. */
  action: string;
  proceed(): void;
  /** Whether the dialog also offers to save the take first. */
  offersSavingTake?: boolean;
}

/** The open questions, oldest first. Answering one may raise another, as saving a take over a file does. */
export const confirmations = signal<Confirmation[]>([]);

export function ask(question: Confirmation): void {
  if (confirmations.value.every(({ title }) => title !== question.title))
    confirmations.value = [...confirmations.value, question];
}

export function dismiss(question: Confirmation): void {
  confirmations.value = confirmations.value.filter((each) => each !== question);
}

export function askToReplace(name: string, proceed: () => void): void {
  ask({ title: `${name} exists already`, text: "Replacing it cannot be undone.", action: "Replace it", proceed });
}
