import { escapeRegExp } from "../../util/text.js";

/** A regular expression as people write one in YAML: bare, as `/…/flags`, or after `(?i)`. */
export function toRegExp(pattern: string): RegExp {
  const slashed = /^\/(?<source>.+)\/(?<flags>[imsu]*)$/s.exec(pattern);
  const inline = /^\(\?(?<flags>[ims]+)\)(?<source>.+)$/s.exec(pattern);
  const { source = pattern, flags = "" } = (slashed ?? inline)?.groups ?? {};
  try {
    return new RegExp(source, `${flags.replace("u", "")}u`);
  } catch {
    // Unicode mode refuses harmless escapes such as `\-`.
    return new RegExp(source, flags);
  }
}

/** Matches a whole name against patterns in which `*` stands for anything. */
export function wildcards(patterns: string[], flags = ""): RegExp {
  let groups = 0;
  // Each part between two wildcards matches at its first occurrence. The look-ahead prevents backtracking.
  const joined = (part: string, at: number, { length }: string[]) => {
    if (at === 0) return part;
    return at === length - 1 ? `.*${part}` : `(?=(.*?${part}))\\${++groups}`;
  };
  const sources = patterns.map((pattern) => pattern.split(/\*+/).map(escapeRegExp).map(joined).join(""));
  return new RegExp(`^(?:${sources.join("|")})$`, `s${flags}`);
}

/** Whether `word` stands in `text` on its own: `npm` is in "cd a && npm ci" but not in "pnpm ci". */
export function mentions(text: string, word: string): boolean {
  for (let at = text.indexOf(word); word && at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[\w-]/.test(text[at - 1] ?? "") && !/[\w-]/.test(text[at + word.length] ?? "")) return true;
  }
  return false;
}
