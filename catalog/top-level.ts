// Cuts source code between its top-level definitions, without parsing it. An edit leaves most of them as they
// were, and those need not be parsed again.
import type { Grammar } from "./syntax.js";

// A string. Here and below the closing mark is optional, so that unclosed text is scanned only once.
const QUOTED = String.raw`"(?:[^"\\\n]+|\\[^])*"?|'(?:[^'\\\n]+|\\[^])*'?`;
const C_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const TRIPLE_QUOTED = String.raw`"""(?:\\[^]|[^])*?(?:"""|$)|'''(?:\\[^]|[^])*?(?:'''|$)`;
const CONTINUATION = String.raw`(?:else|elif|except|finally|catch|while)\b`;

/**
 * Matches strings and comments (to skip them), brackets, and a newline before a blank line and a statement.
 */
const tokens = (hidden: string, comment: string) =>
  new RegExp(
    String.raw`${hidden}|${QUOTED}|[(){}[\]]|\n(?=\r?\n(?:${comment}.*\r?\n)*(?!${CONTINUATION})[A-Za-z@])`,
    "g",
  );

const SCRIPT = tokens(`${C_COMMENT}|\`(?:[^\`\\\\]+|\\\\[^])*\`?`, "//");
const TOKENS: Partial<Record<Grammar, RegExp>> = {
  go: tokens(`${C_COMMENT}|\`[^\`]*\`?`, "//"),
  python: tokens(`#.*|${TRIPLE_QUOTED}`, "#"),
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
};

/**
 * The parts, which joined give the source. It stays whole in other languages, and if its brackets do not match.
 * A cut can still be wrong, as in a regular expression, which shows when a part does not parse by itself.
 */
export function topLevelParts(grammar: Grammar, source: string): string[] {
  const token = TOKENS[grammar];
  if (!token) return [source];
  const parts: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: text, index } of source.matchAll(token)) {
    if (text.length > 1) continue;
    if ("([{".includes(text)) depth++;
    else if (")]}".includes(text) && --depth < 0) break;
    else if (text === "\n" && depth === 0) {
      parts.push(source.slice(start, index + 1));
      start = index + 1;
    }
  }
  return depth === 0 ? [...parts, source.slice(start)] : [source];
}
