/** Makes elements. Text is only ever set as text. */
import { ICONS } from "../src/ui/icons";

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function iconButton(icon: keyof typeof ICONS, label: string, action: () => void): HTMLButtonElement {
  const button = make("button", { type: "button" });
  button.onclick = action;
  setIcon(button, icon, label);
  return button;
}

export function setIcon(button: HTMLButtonElement, icon: keyof typeof ICONS, label: string): void {
  if (button.title === label) return;
  button.title = button.ariaLabel = label;
  button.innerHTML = `<svg class="${icon}" viewBox="0 0 20 20" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
}

export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
