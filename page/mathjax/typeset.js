// Configures MathJax for `kinescript.media.formulas.mathjax`, which calls `typeset` in QuickJS.
// QuickJS cannot call Python while it has a time limit, so `typeset` names a font file that it needs, and is
// called again with it.
import { MathJaxMhchemFontExtension } from "@mathjax/mathjax-mhchem-font-extension/mjs/svg.js";
import { MathJaxNewcmFont } from "@mathjax/mathjax-newcm-font/mjs/svg.js";
import { liteAdaptor } from "@mathjax/src/mjs/adaptors/liteAdaptor.js";
import { STATE } from "@mathjax/src/mjs/core/MathItem.js";
import { RegisterHTMLHandler } from "@mathjax/src/mjs/handlers/html.js";
import { TeX } from "@mathjax/src/mjs/input/tex.js";
import { mathjax } from "@mathjax/src/mjs/mathjax.js";
import { H, V } from "@mathjax/src/mjs/output/common/Direction.js";
import { SVG } from "@mathjax/src/mjs/output/svg.js";
import packages from "tex-packages";

// These scripts are set in MathJax's font. Any other needs shaping, which our own text engine does.
const NEEDS_SHAPING = /[^\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Common}\p{sc=Inherited}]/u;
// A document remembers macros, colours and labels, so it is used again only after a formula that cannot define any.
const MAY_DEFINE = /def|new|let|declare|set|label|tag/i;

const adaptor = liteAdaptor();
RegisterHTMLHandler(adaptor);
mathjax.asyncIsSynchronous = true;
globalThis.console = { log() {}, warn() {} };

const output = new SVG({ fontData: MathJaxNewcmFont, fontCache: "none", linebreaks: { inline: false } });
output.addExtension(MathJaxMhchemFontExtension);
let request, spare;

output.font.loadDynamicFileSync = ({ file }) => {
  if (FONT_FILES.includes(file)) throw { reply: { font: file } };
};

output.measureTextNodeWithCache = (node) => {
  const text = adaptor.textContent(node);
  const isBold = (adaptor.getAttribute(node, "font-weight") ?? adaptor.getStyle(node, "font-weight")) === "bold";
  return { w: request.widths[Number(isBold) + text] ?? 0, h: 0.75, d: 0.2 };
};

function reportMistake({ parseOptions }, { id, message }) {
  const parsers = parseOptions.parsers.map(({ string, i, currentCS }) => [
    string.slice(0, i),
    string.slice(i),
    currentCS,
  ]);
  throw { reply: { id, message, parsers: parsers.reverse() } };
}

// At the top, a table with tags would be as wide as the page. In a box, it is as wide as it needs to be.
function boxTags({ data: { root, nodeFactory, nodeLists } }) {
  if (nodeLists.mlabeledtr) root.setChildren([nodeFactory.create("node", "mpadded", root.childNodes[0].childNodes)]);
}

function annotate({ data: { root } }) {
  root.walkTree((node) => {
    if (!node.isToken) return;
    const [text, variant] = [node.getText(), node.attributes.get("mathvariant")];
    node.attributes.set("data-symbol", `${variant} ${text}`);
    if (node.isKind("mtext") && (request.ownFont || NEEDS_SHAPING.test(text))) {
      node.attributes.unset("mathvariant");
      node.attributes.setList({ fontfamily: "own", fontweight: variant.includes("bold") ? "bold" : "normal" });
    }
  });
}

function newDocument() {
  const macros = { bm: ["\\boldsymbol{#1}", 1] };
  const input = new TeX({ packages, macros, maxBuffer: 50_000, formatError: reportMistake });
  input.postFilters.add(boxTags, -100);
  input.postFilters.add(annotate);
  return mathjax.document("", { InputJax: input, OutputJax: output });
}

function addFontFile(name, source) {
  new Function("MathJaxNewcmFont", "H", "V", source)(MathJaxNewcmFont, H, V);
  MathJaxNewcmFont.dynamicFiles[name].setup(output.font);
}

// An element as [name, attributes, children] is quicker to pass on than XML, which would have to be escaped.
function plain(node) {
  return node.kind === "#text" ? node.value : [node.kind, node.attributes, node.children.map(plain)];
}

globalThis.typeset = (given) => {
  request = given;
  const document = spare ?? newDocument();
  spare = undefined;
  try {
    if (given.font) addFontFile(...given.font);
    if (given.context) document.convert(given.context, { end: STATE.COMPILED });
    const container = document.convert(given.tex, {
      display: given.display,
      em: 16,
      ex: 16 * 0.442,
      containerWidth: 0,
    });
    if (!MAY_DEFINE.test(given.context + given.tex)) spare = document;
    return { svg: plain(adaptor.firstChild(container)) };
  } catch (error) {
    if (error?.reply) return error.reply;
    throw error;
  }
};
