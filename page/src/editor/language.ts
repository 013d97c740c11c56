/** Highlighting and indentation. Only the keywords come from the server, so that colours never lag behind typing. */
import { HighlightStyle, StreamLanguage, syntaxHighlighting, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import type { Hello } from "../protocol";

const NUMBER = /^(?:0x[\da-f]+|(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)/i;
const NAME = /^[\p{ID_Start}_]\p{ID_Continue}*/u;
/** A word such as `state` or `step` is a keyword unless what follows it shows that it is a name. */
const USED_AS_NAME = /^\s*(?:[-+*/%=<>!&|^?.,:;)\]}[]|$)/;
/** After this, a name and a block are a call, and not the end of an `if` or a loop's head. */
const BEFORE_STATEMENT = /(?:^|[{};]|\bdraw)\s*$/;

interface State {
  /** What is open, innermost last: brackets, a quote with any `r`, the `\(` of an interpolation, or a comment. */
  open: string[];
  /** The indentation of the line on which each of those opened. */
  indents: number[];
}

function enter(state: State, stream: StringStream, opener: string): void {
  state.open.push(opener);
  state.indents.push(stream.indentation());
}

function leave(state: State): string | undefined {
  state.indents.pop();
  return state.open.pop();
}

function readComment(stream: StringStream, state: State): string {
  if (stream.match(/^.*?\*\//)) leave(state);
  else stream.skipToEnd();
  return "comment";
}

function readString(stream: StringStream, state: State): string {
  if (stream.current() === "" && stream.match("\\(")) {
    enter(state, stream, "\\(");
    return "escape";
  }
  stream.match(/^(?:[^"\\]|\\(?!\().?)*/);
  if (stream.eat('"')) leave(state);
  return "string";
}

function readRawString(stream: StringStream, state: State): string {
  if (stream.match(state.open.at(-1) === 'r"' ? /^[^"]*"/ : /^.*?"{3,}/)) leave(state);
  else stream.skipToEnd();
  return "string";
}

function readWord(stream: StringStream, state: State, keywords: Hello["keywords"]): string {
  const word = stream.current();
  if (stream.match("::")) return "namespace";
  if (stream.string.endsWith("::", stream.start)) return "variableName.function";
  if (word === "true" || word === "false") return "bool";
  if (stream.string[stream.start - 1] === "." && stream.string[stream.start - 2] !== ".") return "variableName";
  if (keywords.reserved.includes(word) || word === "default") return "keyword";
  if (stream.match(":", false) && state.open.length > 0) return "propertyName";
  if (stream.match("(", false)) return "variableName.function";
  const contextual = keywords.contextual.includes(word);
  if (contextual && !stream.match(USED_AS_NAME, false)) return "keyword";
  const opensStatement = BEFORE_STATEMENT.test(stream.string.slice(0, stream.start));
  return opensStatement && stream.match(/^\s*\{/, false) ? "variableName.function" : "variableName";
}

function readToken(stream: StringStream, state: State, keywords: Hello["keywords"]): string | null {
  const inside = state.open.at(-1);
  if (inside === "/*") return readComment(stream, state);
  if (inside === '"') return readString(stream, state);
  if (inside?.startsWith('r"')) return readRawString(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match(/^r"(?:"")?/)) {
    enter(state, stream, stream.current());
    return "string";
  }
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^(?:\/\*|")/)) {
    enter(state, stream, stream.current());
    return stream.current() === '"' ? readString(stream, state) : readComment(stream, state);
  }
  if (stream.match("..")) return "operator";
  if (stream.match(NUMBER)) return "number";
  if (stream.match(NAME)) return readWord(stream, state, keywords);
  if (stream.eat(/[$@#]/)) {
    stream.match(NAME);
    return "atom";
  }
  const character = stream.next() ?? "";
  if ("([{".includes(character)) enter(state, stream, character);
  else if (")]}".includes(character) && leave(state) === "\\(") return "escape";
  return "operator";
}

const colors = HighlightStyle.define([
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: tags.comment, class: "syntax-comment" },
  { tag: tags.string, class: "syntax-string" },
  { tag: [tags.number, tags.bool], class: "syntax-number" },
  { tag: [tags.atom, tags.escape], class: "syntax-special" },
  { tag: [tags.namespace, tags.function(tags.variableName)], class: "syntax-call" },
  { tag: tags.propertyName, class: "syntax-label" },
  { tag: tags.operator, class: "syntax-operator" },
]);

export function kinescript(keywords: Hello["keywords"]): Extension {
  const language = StreamLanguage.define<State>({
    name: "kinescript",
    startState: () => ({ open: [], indents: [] }),
    token: (stream, state) => readToken(stream, state, keywords),
    indent({ open, indents }, textAfter, { unit }) {
      if (open.at(-1)?.endsWith('"') || open.at(-1) === "/*") return null;
      const outer = indents.at(-1);
      return outer === undefined ? 0 : outer + (/^[)\]}]/.test(textAfter) ? 0 : unit);
    },
    languageData: {
      commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
      closeBrackets: { brackets: ["(", "[", "{", '"'] },
      indentOnInput: /^\s*[)\]}]$/,
    },
  });
  return [language, syntaxHighlighting(colors)];
}
