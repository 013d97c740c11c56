/** Builds the contents of tooltips. Text only ever becomes text nodes. */

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** Returns a paragraph in which `backticks` mark code. */
export function prose(text: string, className = ""): HTMLElement {
  return element("p", className, ...text.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part)));
}
