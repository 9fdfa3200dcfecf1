import { type Grammar, grammarOf, grammarOfScript } from "../../../catalog/syntax.js";
import { type Change, compare } from "./change.js";
import type { Context } from "./context.js";
import { isRestored } from "./edits.js";

/** Code that the agent offers as its solution: a file that it changed, or a code block in a reply. */
export interface Submission {
  /** The event that wrote it, or the message that holds it. */
  id: string;
  at: number;
  name: string;
  path?: string;
  given: boolean;
  grammar?: Grammar;
  change: Change;
}

const CODE_BLOCK = /^[ \t]*```[ \t]*(\w*)[^\n]*\n([\s\S]*?)^[ \t]*```/gm;
const FENCES: Record<string, string> = {
  javascript: "js",
  typescript: "ts",
  rust: "rs",
  ruby: "rb",
  python: "py",
};

export function submissionsOf(context: Context): Submission[] {
  if (context.steps.length === 0) return inReplies(context);
  return context.solution
    .filter((edit) => !edit.last.deleted && !isRestored(edit))
    .flatMap(({ name, path, given, revisions, last }) => {
      // Where the whole file is unknown, each edit shows a part of it.
      const parts = last.change().whole ? [last] : revisions;
      return parts.map(({ id, at, change }) => {
        const grammar = grammarOf(name) ?? grammarOfScript(change().after);
        return { id, at, name, path, given, grammar, change: change() };
      });
    });
}

/** Some harnesses give no tools, and run the last code block of each reply. */
function inReplies({ reader }: Context): Submission[] {
  return reader.messages().flatMap(({ id, role, text }) => {
    const blocks = role === "assistant" ? [...text.matchAll(CODE_BLOCK)] : [];
    const [, fence = "", code] =
      blocks.findLast((block) => /\b(def|function|fn|func|class|return)\b/.test(block[2] ?? "")) ?? [];
    if (code === undefined) return [];
    const grammar = grammarOf(`reply.${FENCES[fence] ?? fence}`) ?? "python";
    return [{ id, at: 0, name: "the reply", given: false, grammar, change: compare("", code, true) }];
  });
}
