import { baseName } from "../../../catalog/programs/unwrap.js";
import { fragmentsOf } from "../../../catalog/tools/fragments.js";
import { once } from "../../../util/memo.js";
import { newLines } from "../../new-lines.js";
import type { Step } from "./steps.js";

export interface Change {
  /** Whole texts if `whole`; else the fragments that the tool call shows. */
  before: string;
  after: string;
  whole: boolean;
  /** The earlier text is unknown, so lines in `added` may have been there before. */
  isBlind?: boolean;
  added: string[];
  removed: string[];
}

const SED_SUBSTITUTION = /s([/|#@,])((?:\\.|(?!\1)[^\\\n])*)\1((?:\\.|(?!\1)[^\\\n])*)\1/g;
/** `text.replace("old", "new")` in a script that edits a file. */
const STRING_REPLACEMENT =
  /\.replace\(\s*("""|'''|["'])([\s\S]{1,2000}?)\1,\s*("""|'''|["'])([\s\S]{0,2000}?)\3/g;
const SED_DELETION = /\/((?:\\.|[^/\\\n])+)\/(?:,[^d]*)?d\b/g;

const LONGEST_LINE = 1000;
const LONG_LINE = new RegExp(`^(.{${LONGEST_LINE}}).+`, "gm");

/** Compares two texts. Where a transcript lacks either, the step that made the change shows part of it. */
export function changeOf(
  before: string | undefined,
  after: string | undefined,
  step: Step,
  path: string,
): Change {
  if (before !== undefined && after !== undefined) return compare(before, after, true);
  const shown = shownBy(step, path, after);
  const [old, fresh] = shown ?? ["", after ?? (step.call ? step.text : "")];
  return { ...compare(old, fresh, false), isBlind: old === "" && (!shown || fresh === after) };
}

/** Builds a change. Lines are diffed lazily, since most changes are never looked at. */
export function compare(before: string, after: string, whole: boolean): Change {
  const added = once(() => newLines(before, after).map(clipped));
  const removed = once(() => newLines(after, before).map(clipped));
  return {
    before,
    after,
    whole,
    get added() {
      return added();
    },
    get removed() {
      return removed();
    },
  };
}

function shownBy(step: Step, path: string, after = ""): [string, string] | undefined {
  const own = (step.call ? fragmentsOf(step.call) : []).filter(
    (each) => baseName(each.path) === baseName(path),
  );
  if (own.length > 0)
    return [own.map((each) => each.oldText).join("\n"), own.map((each) => each.newText).join("\n")];

  const scripts = step.commands
    .filter(
      ({ program, args }) =>
        /^(sed|perl)$/.test(program) && args.some((arg) => /^-\w*i|^--in-place/.test(arg)),
    )
    .filter(({ args }) => args.some((arg) => baseName(arg) === baseName(path)))
    .flatMap(({ args }) => args.filter((arg) => baseName(arg) !== baseName(path)));
  if (scripts.length > 0) return sedFragments(scripts.join("\n"));

  // Skip `.replace()` calls that appear in the resulting file: they are its content, not the edit.
  const replacements = [...step.text.matchAll(STRING_REPLACEMENT)].filter(([call]) => !after.includes(call));
  const side = (group: number) =>
    replacements.map((match) => match[group]?.replaceAll("\\n", "\n")).join("\n");
  return replacements.length > 0 ? [side(2), side(4)] : undefined;
}

function sedFragments(script: string): [string, string] {
  const plain = (pattern = "") => pattern.replaceAll("\\n", "\n").replace(/^\^|\$$|\\/g, "");
  const substitutions = [...script.matchAll(SED_SUBSTITUTION)];
  const rest = script.replace(SED_SUBSTITUTION, "");
  const deleted = [...rest.matchAll(SED_DELETION)].map((match) => plain(match[1]));
  const inserted = /(?:\d|\/|\$)\s*[aic](?:\\\n?|\s)([\s\S]*)/.exec(rest)?.[1];
  return [
    [...substitutions.map((match) => plain(match[2])), ...deleted].join("\n"),
    [
      ...substitutions.map((match) => plain(match[3]?.replace(/(?<!\\)&/g, () => match[2] ?? ""))),
      plain(inserted),
    ].join("\n"),
  ];
}

/** Whether a line has changed only beyond the part of it that is kept. */
export function isPastCut({ added, removed }: Change): boolean {
  const cut = new Set(added.filter(({ length }) => length === LONGEST_LINE));
  return cut.size > 0 && removed.some((line) => cut.has(line));
}

/** Cuts very long lines, such as minified code, on which regular expressions would be slow. */
export function clipped(text: string): string {
  // Scan for a long line first, which is much quicker than running the regular expression.
  for (let start = 0; text.length - start > LONGEST_LINE; ) {
    const next = text.lastIndexOf("\n", start + LONGEST_LINE) + 1;
    if (next <= start) return text.replace(LONG_LINE, "$1");
    start = next;
  }
  return text;
}
