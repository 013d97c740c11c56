/** A swatch before each colour literal, which opens the browser's picker and rewrites the literal in its own notation. */
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { Rewriter } from "./rewriter";
import { decorateMatches } from "./matches";

type Triple = [number, number, number];

const COLOR = /"(?:#[\da-f]{3,8}|[a-z]{3,20}|(?:rgb|hsl)a?\([^"()]*\))"|\b(?:srgb|color::rgb|color::hsl)\([^()]*\)/gi;
/** A call's first three arguments, if they are plain numbers in their usual order. */
const CHANNELS =
  /^([\w:]+\(\s*(?:[rh]:\s*)?)([\d.]+)(\s*,\s*(?:[gs]:\s*)?)([\d.]+)(\s*,\s*(?:[bl]:\s*)?)([\d.]+)(\s*[,)].*)$/;

const probe = new OffscreenCanvas(1, 1).getContext("2d")!;

/** Returns a CSS colour as `#rrggbb`, with two more digits if it is translucent, or null if it is no colour. */
export function cssToHex(css: string): string | null {
  probe.fillStyle = "rgb(1 2 3 / 0.004)";
  const unchanged = probe.fillStyle;
  probe.fillStyle = css;
  const normal = probe.fillStyle;
  if (normal === unchanged || /^(?:currentcolor|canvas|field|mark|menu|window|background|highlight)/i.test(css))
    return null;
  if (normal.startsWith("#")) return normal;
  const [r = 0, g = 0, b = 0, alpha = 1] = normal.match(/[\d.]+/g)?.map(Number) ?? [];
  return `#${[r, g, b, alpha * 255].map((byte) => Math.round(byte).toString(16).padStart(2, "0")).join("")}`;
}

/** Gives a picked `#rrggbb` the alpha of the colour that it replaces, unless that would leave it invisible. */
export function withAlphaOf(previous: string, picked: string): string {
  return picked + previous.slice(7).replace("00", "");
}

function read(literal: string): string | null {
  if (literal.startsWith('"')) return cssToHex(literal.slice(1, -1));
  const parts = CHANNELS.exec(literal);
  if (!parts) return null;
  const [a, b, c] = [parts[2], parts[4], parts[6]].map((channel) => Number(channel) * 100) as Triple;
  return cssToHex(literal.includes("hsl") ? `hsl(${a / 100}turn ${b}% ${c}%)` : `rgb(${a}% ${b}% ${c}%)`);
}

function write(literal: string, hex: string): string {
  if (literal.startsWith('"')) return `"${withAlphaOf(read(literal) ?? "", hex)}"`;
  const rgb = [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16) / 255) as Triple;
  const [a, b, c] = (literal.includes("hsl") ? toHsl(rgb) : rgb).map((channel) => Number(channel.toFixed(3)));
  return literal.replace(
    CHANNELS,
    (_, first, _a, second, _b, third, _c, rest) => first + a + second + b + third + c + rest,
  );
}

function toHsl([r, g, b]: Triple): Triple {
  const most = Math.max(r, g, b);
  const chroma = most - Math.min(r, g, b);
  const lightness = most - chroma / 2;
  if (chroma === 0) return [0, 0, lightness];
  const sixths = most === r ? (g - b) / chroma + 6 : most === g ? (b - r) / chroma + 2 : (r - g) / chroma + 4;
  return [(sixths / 6) % 1, chroma / (1 - Math.abs(2 * lightness - 1)), lightness];
}

class Swatch extends WidgetType {
  constructor(
    private readonly literal: string,
    private readonly hex: string,
  ) {
    super();
  }

  eq(other: Swatch): boolean {
    return other.literal === this.literal;
  }

  toDOM(view: EditorView): HTMLElement {
    const input = Object.assign(document.createElement("input"), { type: "color", className: "swatch", tabIndex: -1 });
    input.setAttribute("aria-label", "Pick a colour");
    let pick: { original: string; rewriter: Rewriter } | null = null;
    input.oninput = () => {
      const [from, literal] = [view.posAtDOM(input), input.dataset.literal!];
      pick ??= { original: literal, rewriter: new Rewriter(view, from, from + literal.length) };
      // Escape in the picker goes back to the first colour, which then gets its own spelling again.
      const isUnchanged = read(pick.original)?.startsWith(input.value);
      pick.rewriter.write(isUnchanged ? pick.original : write(pick.original, input.value));
    };
    input.onclick = input.onchange = () => (pick = null);
    this.updateDOM(input);
    return input;
  }

  /** The element must outlive the edits that it makes, or its picker would close. */
  updateDOM(input: HTMLInputElement): boolean {
    input.dataset.literal = this.literal;
    input.value = this.hex.slice(0, 7);
    return true;
  }
}

export const colorPicking: Extension = decorateMatches(COLOR, (add, from, _to, [literal]) => {
  const hex = read(literal);
  if (hex) add(from, from, Decoration.widget({ widget: new Swatch(literal, hex), side: -1 }));
});
